"""One sitting of a tree, as a cluster sees it: its actors, its roles, its status and its end."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.status import Status, stored_status
from ch_ray.journal.tree import Cost, TreeStatus, stored_tree_status
from ch_ray.models.protocol import Reply, Request
from ch_ray.runner.crew import Crew, Post, posts_of
from ch_ray.runner.limits import FinishedError
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.sitting import Ending, Sitting
from ch_ray.runner.till import Till
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.episodes import Episodes
from ch_ray.trinity.explorer import Explorer
from ch_ray.trinity.loop import Trinity
from ch_ray.trinity.offers import Gift
from ch_ray.trinity.standings import round_status


class Growth(NamedTuple):
    """A `Job`."""

    folder: Folder
    plan: Plan
    gift: Gift | None = None
    """It is offered once the rounds are done."""

    @property
    def settings(self) -> RunSettings:
        return self.plan.explorer

    @property
    def posts(self) -> Mapping[Post, int]:
        return posts_of(self.settings, *self.plan.cast.values())

    async def run(self, crew: Crew) -> TreeStatus:
        return await _Season(self.folder, self.gift, crew).run()

    def progress(self) -> object:
        status = stored_tree_status(self.folder)
        return len(status.rounds), status.episodes, status.roles


class _Needed(NamedTuple):
    """A refusal is not journalled, and says nothing of a node or a task, so no round goes on past one."""

    role: str
    till: Till

    async def ask(self, at: str, request: Request) -> Reply:
        if (reply := await self.till.ask(at, request)) is None:
            raise RunError(
                f"The {self.role}'s request was refused. {self.till.refusal.rstrip('.')}. The same command "
                "asks again; a lower evolver.shown or evolver.steps makes the Evolver's requests shorter."
            )
        return reply


class _Season(Sitting[TreeStatus]):
    def __init__(self, folder: Folder, gift: Gift | None, crew: Crew) -> None:
        super().__init__(folder)
        self._gift, self._crew = gift, crew
        self._episodes: dict[str, Cost] = {}
        self._doing: dict[str | None, str] = {None: "starting"}

    def take_up(self) -> TreeStatus:
        self._archive = Archive.read(self.folder)
        for name in self.folder.list("runs"):
            if status := stored_status(episode := self.folder.child(name)):
                self._note(episode.name, status)
        return stored_tree_status(self.folder)

    async def work(self) -> Ending:
        archive, plan, crew = self._archive, self._archive.plan, self._crew
        async with AsyncExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="ch-worlds-")))
            # They also keep a local model loaded between its episodes.
            tills = {role: Till(role) for role in plan.cast}
            for role, named in plan.cast.items():
                base = named.model_copy(update={"adapter": None})
                await tills[role].open(self.folder, base, plan.explorer.outage, crew, stack)
            self.tills, player = tills, tills.get("explorer")
            episodes = Episodes(self.folder, plan, crew, player, self._note)
            stack.push_async_callback(episodes.close)
            explorer = Explorer(plan, episodes, crew, player, scratch)
            roles = {role: _Needed(role, till) for role, till in tills.items()}
            trinity = Trinity(archive, explorer, roles, self._doing.__setitem__)
            try:
                await trinity.grow()
                if self._gift and not self._gift.among(archive.offers):
                    await trinity.offer(self._gift)
            except FinishedError as limit:
                await episodes.drain()
                for till in tills.values():
                    await till.drain()
                return "stopped", str(limit)
        return "finished", f"trinity.rounds={plan.settings.trinity.rounds} was reached"

    @property
    def activity(self) -> str:
        return self._doing[None]

    def updated(self, status: TreeStatus) -> TreeStatus:
        rounds, roles = self._archive.rounds, self._roles() or status.roles
        shown = status.rounds[: len(rounds)]
        update = {
            "nodes": {node: news for node, news in self._doing.items() if node and news},
            "rounds": (*shown, *map(round_status, rounds[len(shown) :])),
            "episodes": len(self._episodes),
            "roles": roles,
            "usd": sum(cost.usd for cost in roles.values()),
        }
        return status.model_copy(update=update)

    def _note(self, episode: str, status: Status) -> None:
        self._episodes[episode] = Cost(calls=status.model_calls, tokens=status.tokens, usd=status.usd)

    def _roles(self) -> dict[str, Cost] | None:
        """None until every till has read its journal."""
        if self._archive.plan.cast and not self.tills:
            return None
        spent = {role: till.spent for role, till in self.tills.items()}
        roles = {
            role: Cost(calls=each.calls, tokens=each.usage, usd=each.usd) for role, each in spent.items()
        }
        return roles | {"explorer": sum(self._episodes.values(), roles.get("explorer", Cost()))}
