"""What a tree's episodes and roles may spend together."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import ParamSpec, TypeVar

from ch_ray.journal.folder import Folder
from ch_ray.journal.status import Status, stored_status
from ch_ray.journal.tree import Cost
from ch_ray.runner.budget import Budget
from ch_ray.runner.crew import Crew, PartT, Post

P = ParamSpec("P")
T = TypeVar("T")


class Purse(Budget):
    """It is built from the episodes' own records. Each role reports its calls as it is opened."""

    def __init__(self, tree: Folder, limit: float | None) -> None:
        self.episodes: dict[str, Cost] = {}
        self._spent, self._most = {}, limit
        for name in tree.list("runs"):
            if status := stored_status(folder := tree.child(name)):
                self.note(folder.name, status)

    def note(self, episode: str, status: Status) -> None:
        self.episodes[episode] = Cost(calls=status.model_calls, tokens=status.tokens, usd=status.usd)
        self._spent[episode] = status.usd

    async def report(self, run: str, usd: float) -> str | None:
        self._spent[run] = max(usd, self._spent.get(run, 0))
        total = sum(self._spent.values())
        over = self._most is not None and total > 0 and total >= self._most
        return f"trinity.usd={self._most:g} was reached" if over else None


class Funded:
    """A crew whose calls are all held to one purse."""

    def __init__(self, crew: Crew, purse: Purse) -> None:
        self.commons = crew.commons._replace(budget=purse)
        self._crew = crew

    def place(
        self, post: Post, build: Callable[P, PartT], *args: P.args, **kwargs: P.kwargs
    ) -> AbstractAsyncContextManager[PartT]:
        return self._crew.place(post, build, *args, **kwargs)

    def lend(self, own: T) -> AbstractContextManager[T]:
        return self._crew.lend(own)

    def hand(self, value: T) -> T:
        return self._crew.hand(value)
