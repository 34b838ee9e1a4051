"""One of each actor, on one node, and the runs that they host."""

import asyncio
import math
import time
from collections.abc import Collection
from typing import Any
from uuid import uuid4

import ray

from ch_ray.cluster.actors import POSTS, Agent, Host, answers, spawn
from ch_ray.cluster.berth import Berth
from ch_ray.cluster.protocol import Attempt, ClusterError
from ch_ray.cluster.remote import plain_errors
from ch_ray.journal.folder import Folder
from ch_ray.runner.crew import Commons, LostError, Post, posts_of
from ch_ray.runner.settings import PoolSettings


class Troupe:
    """Starting a process is most of the cost of a restart, so actors that outlive a loss are used again."""

    def __init__(self, pool: PoolSettings, *, attached: bool) -> None:
        # On a laptop, an actor that asked for a core could wait for ever.
        self.berth = Berth(pool) if attached and (pool.cpus or pool.gpus) else None
        self.guests: list[int] = []
        """The `company` of each run that it hosts."""
        self.waiting = ""
        """What it was waiting for when `delay` last looked."""
        self.last_busy = time.monotonic()
        self.disbanded = False
        self._next_look = 0.0
        self._gpus = pool.gpus
        self._sees_folders = not attached
        self._actors: dict[tuple[type[Host], int], Any] = {}
        self._turn = asyncio.Lock()

    def has_room(self, company: int) -> bool:
        return not self.disbanded and len(self.guests) < min([company, *self.guests])

    def delay(self) -> str:
        """What keeps it from having a node, if anything does. Raises as `Berth.delay` does."""
        if self.berth and time.monotonic() >= self._next_look:
            self.waiting = self.berth.delay() or ""
            # Every run that waits for it asks, and once it has its node nobody need ask again.
            self._next_look = time.monotonic() + (0.4 if self.waiting else math.inf)
        return self.waiting

    async def play(self, attempt: Attempt, commons: Commons | None) -> object:
        job = attempt.job
        needed = job.posts if job else posts_of(attempt.settings)
        with plain_errors():
            async with self._turn:
                await self._drop_the_lost()
                agent, gpus = self._actor(Agent), _share_out(self._gpus, needed)
                posts = {
                    post: [self._actor(POSTS[post], number, gpus.get(post, 0)) for number in range(count)]
                    for post, count in needed.items()
                }
                if not self._sees_folders:
                    await _require_shared(attempt.folder, agent)
                    self._sees_folders = True
            if job:
                return await agent.work.remote(job, posts, commons)
            return await agent.play.remote(attempt.settings, attempt.folder, posts, commons)

    def disband(self) -> None:
        """Its runs are lost, and resume elsewhere."""
        while self._actors:
            ray.kill(self._actors.popitem()[1])
        if self.berth and not self.disbanded:
            self.berth.release()
        self.disbanded = True

    def _actor(self, kind: type[Host], number: int = 0, gpus: float = 0) -> Any:  # noqa: ANN401 - untyped
        if (kind, number) not in self._actors:
            place = {"scheduling_strategy": self.berth.strategy, "num_gpus": gpus} if self.berth else {}
            self._actors[kind, number] = spawn(kind, **place)
        return self._actors[kind, number]

    async def _drop_the_lost(self) -> None:
        if (agent := self._actors.get((Agent, 0))) and not await answers(agent.node.remote()):
            if self.berth:
                # Its node may have died, and another troupe may have room at once.
                self.disband()
            await self._keep_those_that_answer("clear")
        else:
            await self._keep_those_that_answer("node")
        if self.disbanded:
            raise LostError("its node or its Agent was lost")

    async def _keep_those_that_answer(self, method: str) -> None:
        for kind, call in [(kind, getattr(actor, method).remote()) for kind, actor in self._actors.items()]:
            if not await answers(call) and kind in self._actors:
                ray.kill(self._actors.pop(kind))


def _share_out(gpus: int, posts: Collection[Post]) -> dict[Post, float]:
    """The Learner has one GPU and the Model the rest. Where there is only one, they have it together."""
    if not (gpus and "Learner" in posts):
        return {"Model": gpus}
    return {"Learner": 1, "Model": gpus - 1} if gpus > 1 else {"Learner": 0.5, "Model": 0.5}


async def _require_shared(folder: Folder, agent: Any) -> None:  # noqa: ANN401 - Ray's handles are not typed
    """A node with a disk of its own would begin the run again there, and nobody would see it."""
    name = f"inbox/.probe-{uuid4().hex}"
    await asyncio.to_thread(folder.put, name, b"?")
    try:
        if not await agent.sees.remote(folder, name):
            raise ClusterError(
                f"{folder} is not shared: node {await agent.node.remote()} does not see its files. "
                "Give out= an s3:// or gs:// address, or a volume that every node mounts at the same path."
            )
    finally:
        await asyncio.to_thread(folder.delete, name)
