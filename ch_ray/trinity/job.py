"""One sitting of a tree, as a cluster sees it: its actors, its roles, its status and its end."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.tree import Cost, TreeStatus, stored_tree_status
from ch_ray.models.protocol import Model, Reply, Request
from ch_ray.runner.book import lock_seconds
from ch_ray.runner.casting import cast_model
from ch_ray.runner.crew import Crew, LostError, Post, entered, posts_of
from ch_ray.runner.limits import FinishedError
from ch_ray.runner.relay import RelayModel
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.till import Till
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.episodes import Episodes
from ch_ray.trinity.explorer import Explorer
from ch_ray.trinity.loop import Trinity
from ch_ray.trinity.offers import Gift
from ch_ray.trinity.purse import Funded, Purse
from ch_ray.trinity.standings import round_status

_TICK = 0.2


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
        folder = self.folder
        async with entered(folder, folder.lock("writer", wait=lock_seconds(folder))):
            archive = await folder.slow_io(Archive.read, folder)
            purse = await folder.slow_io(Purse, folder, self.plan.settings.trinity.usd)
            return await _Sitting(archive, self.gift, purse, Funded(crew, purse)).run()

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


class _Sitting:
    def __init__(self, archive: Archive, gift: Gift | None, purse: Purse, crew: Crew) -> None:
        self._archive, self._gift, self._purse, self._crew = archive, gift, purse, crew
        self._folder, self._plan = archive.folder, archive.plan
        self._tills = {role: Till(role) for role in archive.plan.cast}
        self._status = TreeStatus(dir=str(archive.folder))
        self._opened = False
        self._doing: dict[str | None, str] = {None: "starting"}

    async def run(self) -> TreeStatus:
        """Raises what made it fail, and `LostError` if it should be resumed at once."""
        folder, stopped = self._folder, None
        self._status = await folder.io(stored_tree_status, folder)
        growing = asyncio.create_task(self._grow())
        try:
            while not (growing.done() or (stopped := await folder.io(stop_reason, folder))):
                await self._show("running", self._activity)
                await asyncio.wait([growing], timeout=max(_TICK, folder.pace / 2))
        finally:
            growing.cancel()
            await asyncio.wait([growing])
        error = None if growing.cancelled() else growing.exception()
        if growing.cancelled() or isinstance(error, FinishedError):
            return await self._show("stopped", stopped or str(error))
        if error and not isinstance(error, LostError):
            with suppress(RunError):
                await self._show("failed", str(error) if isinstance(error, RunError) else repr(error))
        return await self._show("finished", growing.result())

    async def _grow(self) -> str:
        async with AsyncExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="ch-worlds-")))
            await self._open_tills(stack)
            player = self._tills.get("explorer")
            episodes = Episodes(self._folder, self._plan, self._crew, player, self._purse.note)
            stack.push_async_callback(episodes.close)
            explorer = Explorer(self._plan, episodes, self._crew, player, scratch)
            roles = {role: _Needed(role, till) for role, till in self._tills.items()}
            trinity = Trinity(self._archive, explorer, roles, self._doing.__setitem__)
            try:
                await trinity.grow()
                if self._gift and not self._gift.among(self._archive.offers):
                    await trinity.offer(self._gift)
            except FinishedError:
                await episodes.drain()
                for till in self._tills.values():
                    await till.drain()
                raise
        return f"trinity.rounds={self._plan.settings.trinity.rounds} was reached"

    async def _open_tills(self, stack: AsyncExitStack) -> None:
        """They also keep a local model loaded between its episodes."""
        for role, named in self._plan.cast.items():
            folder, settings = self._folder.child(f"calls/{role}"), named.model_copy(update={"adapter": None})
            if not folder.remote:
                folder.path.mkdir(parents=True, exist_ok=True)
            if settings.provider == "relay":
                model: Model = await folder.io(RelayModel, self._folder, role, settings.name)
            else:
                model = await cast_model(settings, self._crew, stack)
            opening = self._tills[role].open(
                folder, model, settings, None, self._plan.explorer.outage, self._crew
            )
            await stack.enter_async_context(opening)
        self._opened = True

    @property
    def _activity(self) -> str:
        waits = [f", the {role} is {till.outage}" for role, till in self._tills.items() if till.outage]
        return self._doing[None] + "".join(waits[:1])

    async def _show(self, state: State, reason: str) -> TreeStatus:
        status, archive, roles = self._status, self._archive, self._roles()
        shown = status.rounds[: len(archive.rounds)]
        update = {
            "state": state,
            "reason": reason,
            "nodes": {
                node: news for node, news in self._doing.items() if node and news and state == "running"
            },
            "rounds": (*shown, *map(round_status, archive.rounds[len(shown) :])),
            "episodes": len(self._purse.episodes),
            "roles": roles,
            "usd": sum(cost.usd for cost in roles.values()),
        }
        if (status := status.model_copy(update=update)) != self._status:
            await self._folder.io(status.write, self._folder)
            self._status = status
        return status

    def _roles(self) -> dict[str, Cost]:
        if not self._opened:
            return self._status.roles
        spent = {role: till.spent for role, till in self._tills.items()}
        roles = {
            role: Cost(calls=each.calls, tokens=each.usage, usd=each.usd) for role, each in spent.items()
        }
        return roles | {"explorer": sum(self._purse.episodes.values(), roles.get("explorer", Cost()))}
