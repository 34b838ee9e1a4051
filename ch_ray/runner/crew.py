"""Where a run's parts live. The Runner cannot tell one process from many."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    ExitStack,
    asynccontextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from typing import Any, Literal, NamedTuple, ParamSpec, Protocol, TypeVar

from ch_ray.journal.folder import Folder
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.budget import Budget
from ch_ray.runner.quota import Quota
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.sharing import SharedLineages

Post = Literal["Emulator", "Refiner", "HarnessStore", "Model", "PRM", "Teacher", "Learner"]


class Part(Protocol):
    """Its public methods are all async, and take positional arguments that can be pickled."""

    async def close(self) -> None: ...


P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
PartT = TypeVar("PartT", bound=Part)


class Commons(NamedTuple):
    """What a run has in common with others."""

    quota: Quota
    budget: Budget | None = None
    lineages: SharedLineages | None = None

    @classmethod
    def alone(cls) -> "Commons":
        return cls(Quota())


class Charter(NamedTuple):
    """What a sweep's `Commons` are built from, at first and after a loss."""

    folder: Folder
    usd: float | None
    shares: bool

    @property
    def parts(self) -> dict[str, Callable[[], Any]]:
        """How to build each field beside the quota."""
        budget = {} if self.usd is None else {"budget": partial(Budget, self.folder, self.usd)}
        return {**budget, **({"lineages": partial(SharedLineages, self.folder)} if self.shares else {})}


class Crew(Protocol):
    commons: Commons

    def place(
        self, post: Post, build: Callable[P, PartT], *args: P.args, **kwargs: P.kwargs
    ) -> AbstractAsyncContextManager[PartT]:
        """Build a part at that post, and close it when the block ends."""

    def lend(self, own: T) -> AbstractContextManager[T]:
        """A stand-in for one of the Runner's objects, which a part may call until the block ends."""

    def hand(self, value: T) -> T:
        """A stand-in for a large value, only to be given to parts. It is stored once, however many get it."""


class Job(Protocol[T_co]):
    """A loop above the Runner, which plays runs and places parts of its own. It can be pickled."""

    @property
    def folder(self) -> Folder:
        """It holds the `writer` lock here while it runs, and obeys a stop in the inbox."""

    @property
    def settings(self) -> RunSettings:
        """Their `pool` says what to reserve."""

    @property
    def posts(self) -> Mapping[Post, int]:
        """How many actors each needs. Parts are dealt out to those of a post in turn."""

    async def run(self, crew: Crew) -> T_co:
        """Start or continue. After a `LostError` it is called again, with new actors."""

    def progress(self) -> object:
        """From its folder. It is unequal to what it was once anything has been gained."""


def posts_of(settings: RunSettings, *others: ModelSettings) -> dict[Post, int]:
    """Those that a run needs, with these models beside its own."""
    needed: dict[Post, bool] = {
        "Emulator": True,
        "Refiner": settings.refiner.model_makes_passes,
        "HarnessStore": True,
        "Model": any(model.holds_weights for model in (*settings.models, *others)),
    }
    return {post: 1 for post, wanted in needed.items() if wanted}


class LostError(Exception):
    """A part's process has died. There is one way to recover: resume the run from its journal."""


_closing: set[asyncio.Task[None]] = set()


def close_once_built(building: Awaitable[Part]) -> None:
    """A thread cannot be cancelled, and a part that nobody wants would stay for as long as its host."""

    async def close() -> None:
        with suppress(Exception):
            await (await building).close()

    _closing.add(task := asyncio.create_task(close()))
    task.add_done_callback(_closing.discard)


@asynccontextmanager
async def entered(folder: Folder, context: AbstractContextManager[T]) -> AsyncIterator[T]:
    """How an event loop enters a block that takes one of the folder's locks."""
    stack = ExitStack()
    opening = asyncio.ensure_future(folder.slow_io(stack.enter_context, context))
    try:
        yield await asyncio.shield(opening)
    finally:
        # Cancelled or not, the thread goes on to take the lock, and a lease would be renewed for ever.
        await asyncio.wait([opening])
        await folder.io(stack.close)


def widen_loop() -> None:
    """Give the running loop threads enough that no run's wait for storage holds up another's."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256, thread_name_prefix="host"))


class InlineCrew:
    """Everything in this process."""

    def __init__(self, commons: Commons | None = None) -> None:
        self.commons = commons or Commons.alone()

    @asynccontextmanager
    async def place(
        self, post: Post, build: Callable[P, PartT], *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[PartT]:
        building = asyncio.ensure_future(asyncio.to_thread(build, *args, **kwargs))
        try:
            part = await asyncio.shield(building)
        except asyncio.CancelledError:
            close_once_built(building)
            raise
        try:
            yield part
        finally:
            await part.close()

    def lend(self, own: T) -> AbstractContextManager[T]:
        return nullcontext(own)

    def hand(self, value: T) -> T:
        return value
