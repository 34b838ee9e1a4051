"""The actors. Each is a thin shell that hosts plain objects, for any number of runs."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import cycle
from typing import Any, ClassVar, ParamSpec, TypeVar, cast
from uuid import uuid4

import ray
from ray.exceptions import RayError

from ch_ray.cluster.launcher import USER_HOME
from ch_ray.cluster.remote import Remote, plain_errors
from ch_ray.journal.folder import Folder
from ch_ray.runner.crew import Commons, Job, LostError, Part, PartT, Post, close_once_built, widen_loop
from ch_ray.runner.settings import RunSettings
from ch_ray.sandbox.sandbox import SANDBOXES, Sandbox

P = ParamSpec("P")
T = TypeVar("T")
Posts = Mapping[Post, Sequence[Any]]
"""The actors at each."""

_LOOKS = 5
_ANSWER_SECONDS = 300
"""Long, since a new node may still be installing the job, and a live actor has many runs to lose."""


def _die_with_the_raylet(raylet: int) -> None:
    """Left to Ray, an actor outlives its raylet, and the Agent keeps the run's lock from its successor."""
    while os.getppid() == raylet:
        time.sleep(0.25)
    os._exit(1)


class Host:
    preload: ClassVar[tuple[str, ...]] = ()
    """Modules that its parts need. Actors start side by side, while a run's parts are placed in turn."""

    def __init__(self) -> None:
        if home := os.environ.get(USER_HOME):
            os.environ["HOME"] = home
        threading.Thread(target=_die_with_the_raylet, args=(os.getppid(),), daemon=True).start()
        widen_loop()
        self.objects: dict[str, Any] = {}
        self._building: dict[str, asyncio.Future[Part]] = {}
        # A sandbox ends with its host.
        self._kept = ExitStack()
        self._kept.enter_context(SANDBOXES.keeping(Sandbox.close))
        for module in self.preload:
            import_module(module)

    async def node(self) -> str:
        return socket.gethostname()

    async def open(self, key: str, build: Callable[[], Part]) -> None:
        if key in self.objects:
            return
        if key not in self._building:
            self._building[key] = asyncio.ensure_future(asyncio.to_thread(build))
        building = self._building[key]
        try:
            part = await asyncio.shield(building)
            if self._building.get(key) is building:
                self.objects[key] = part
        finally:
            self._building.pop(key, None)

    async def call(self, key: str, method: str, args: tuple[object, ...]) -> object:
        if key not in self.objects:
            raise LostError("a call came after its run had ended")
        work = getattr(self.objects[key], method)
        return await work(*[await each if isinstance(each, ray.ObjectRef) else each for each in args])

    async def close(self, key: str) -> None:
        if building := self._building.pop(key, None):
            close_once_built(building)
        if part := self.objects.pop(key, None):
            await part.close()

    async def clear(self) -> None:
        """Close what a dead Agent left here."""
        for key in [*self.objects, *self._building]:
            await self.close(key)


class Emulator(Host):
    """Holds games, and runs skills beside them."""

    preload = ("ch_ray.runner.stage",)


class Refiner(Host):
    """Works through refinements."""

    preload = ("ch_ray.refiner.refiner",)


class HarnessStore(Host):
    """Rebases, checks and numbers commits."""


class Model(Host):
    """Holds a local model's weights."""


class PRM(Host):
    """Scores windows of play."""


class Teacher(Host):
    """Relabels the steps of low windows."""


class Learner(Host):
    """Trains adapters."""


class Quota(Host):
    """Holds what runs have in common: rate limits, a sweep's budget, shared harnesses."""


class Agent(Host):
    """Runs the Runners. Each is the one writer of its run's journal."""

    def __init__(self) -> None:
        super().__init__()
        self._playing: dict[str, asyncio.Future[object]] = {}

    async def sees(self, folder: Folder, name: str) -> bool:
        # A network file system may take a moment to show a new file.
        for _ in range(_LOOKS):
            if await asyncio.to_thread(folder.get, name):
                return True
            await asyncio.sleep(1)
        return False

    async def play(
        self, settings: RunSettings, folder: Folder, posts: Posts, commons: Commons | None
    ) -> object:
        # Only this actor needs the Runner's imports.
        from ch_ray.colearn.demonstrator import coaching_for
        from ch_ray.runner.session import play

        crew = ActorCrew(self, posts, commons)
        return await self._once(folder, lambda: play(settings, folder, crew, coaching_for(settings)))

    async def work(self, job: Job[object], posts: Posts, commons: Commons | None) -> object:
        return await self._once(job.folder, lambda: job.run(ActorCrew(self, posts, commons)))

    async def _once(self, folder: Folder, begin: Callable[[], Awaitable[object]]) -> object:
        # A broken connection looks to the driver like a loss, while the run goes on here.
        if (run := str(folder)) not in self._playing:
            self._playing[run] = asyncio.ensure_future(begin())
            self._playing[run].add_done_callback(lambda _: self._playing.pop(run))
        return await asyncio.shield(self._playing[run])


POSTS: Mapping[Post, type[Host]] = {
    "Emulator": Emulator,
    "Refiner": Refiner,
    "HarnessStore": HarnessStore,
    "Model": Model,
    "PRM": PRM,
    "Teacher": Teacher,
    "Learner": Learner,
}


def spawn(kind: type[Host], **options: object) -> Any:  # noqa: ANN401 - Ray's handles are not typed
    """It asks for no CPU of its own, and takes any number of calls at once."""
    actor: Any = ray.remote(kind)
    # Ray would otherwise report each call, of which a sweep makes millions, to its control service.
    return actor.options(num_cpus=0, max_concurrency=100_000, enable_task_events=False, **options).remote()


async def answers(call: Awaitable[object]) -> bool:
    """Whether the actor that was given this call is alive."""
    try:
        await asyncio.wait_for(call, _ANSWER_SECONDS)
    except (RayError, TimeoutError):
        return False
    return True


class ActorCrew:
    """A `Crew`, as the Agent actor sees it."""

    def __init__(self, home: Host, posts: Posts, commons: Commons | None) -> None:
        self.commons = commons or Commons.alone()
        self._home = home
        self._posts = {post: cycle(actors) for post, actors in posts.items()}

    @asynccontextmanager
    async def place(
        self, post: Post, build: Callable[P, PartT], *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[PartT]:
        actor, key = next(self._posts[post]), uuid4().hex
        try:
            with plain_errors():
                await actor.open.remote(key, partial(build, *args, **kwargs))
            yield cast("PartT", Remote(actor, key))
        finally:
            with suppress(LostError), plain_errors():
                await actor.close.remote(key)

    @contextmanager
    def lend(self, own: T) -> Iterator[T]:
        key = uuid4().hex
        self._home.objects[key] = own
        try:
            yield cast("T", Remote(ray.get_runtime_context().current_actor, key))
        finally:
            del self._home.objects[key]

    def hand(self, value: T) -> T:
        return cast("T", ray.put(value))
