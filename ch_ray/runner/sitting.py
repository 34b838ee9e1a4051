"""One sitting of a `Job`: from taking up its folder to writing down how it ended."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Generic, TypeVar

from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.training import TrainingStatus
from ch_ray.journal.tree import TreeStatus
from ch_ray.runner.book import lock_seconds
from ch_ray.runner.crew import LostError, entered
from ch_ray.runner.till import Till

S = TypeVar("S", TrainingStatus, TreeStatus)
Ending = tuple[State, str]

_TICK = 0.2


class Sitting(ABC, Generic[S]):
    """It obeys a stop, and keeps the folder's status fresh."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.tills: dict[str, Till] = {}
        """By role."""
        self.stopped: str | None = None

    @abstractmethod
    def take_up(self) -> S:
        """Read the folder, and give the status that it holds. It may block."""

    @abstractmethod
    async def work(self) -> Ending:
        """A stop cancels it."""

    @property
    @abstractmethod
    def activity(self) -> str: ...

    @abstractmethod
    def updated(self, status: S) -> S:
        """With all but its state and reason as they now stand."""

    async def run(self) -> S:
        """Raises what made it fail, and `LostError` if it should be resumed at once."""
        folder = self.folder
        async with entered(folder, folder.lock("writer", wait=lock_seconds(folder))):
            self._shown: S = await folder.slow_io(self.take_up)
            working = asyncio.create_task(self.work())
            try:
                await self._watch(working)
            finally:
                working.cancel()
                await asyncio.wait([working])
            if working.cancelled():
                return await self._show("stopped", self.stopped or "its loop ended")
            if (error := working.exception()) and not isinstance(error, LostError):
                with suppress(RunError):
                    reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
                    await self._show("failed", reason)
            return await self._show(*working.result())

    async def _watch(self, working: asyncio.Task[Ending]) -> None:
        folder = self.folder
        while not working.done():
            if reason := await folder.io(stop_reason, folder):
                self.stopped = reason
                return
            waits = (f", the {role} is {till.outage}" for role, till in self.tills.items() if till.outage)
            await self._show("running", self.activity + next(waits, ""))
            await asyncio.wait([working], timeout=max(_TICK, folder.pace / 2))

    async def _show(self, state: State, reason: str) -> S:
        status = self.updated(self._shown).model_copy(update={"state": state, "reason": reason})
        status = status if state == "running" else status.ended(state, reason)
        if status != self._shown:
            await self.folder.io(status.write, self.folder)
            self._shown = status
        return status
