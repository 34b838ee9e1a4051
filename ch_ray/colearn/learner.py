"""The Learner as the event loop sees it. torch is imported when it first has work."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TYPE_CHECKING, TypeVar

from ch_ray.colearn.learning.receipts import finished
from ch_ray.colearn.lessons import Course, Exam, Lesson, Practice, Update
from ch_ray.colearn.training import LoraSettings, TrainSettings
from ch_ray.models.protocol import Adapter
from ch_ray.models.settings import ModelSettings

if TYPE_CHECKING:
    from ch_ray.colearn.learning.school import School

T = TypeVar("T")


class Learner:
    """Does one thing at a time, on a thread of its own. It carries nothing from one call to the next.

    Work that is already done is not done again, and work that was broken off goes on to the same weights.
    """

    def __init__(self, model: ModelSettings, lora: LoraSettings) -> None:
        """`model.name` is the base, whoever serves it."""
        self._model = model
        self._lora = lora
        self._school: School | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="learner")
        self._cancellations: set[Event] = set()

    async def check(self) -> None:
        """Raises `UsageError` for what would otherwise show only after an iteration has been paid for."""
        await self._do(lambda _: self._check())

    async def train(self, course: Course) -> Update:
        return await self._do(lambda stop: finished(course) or self._open().update(course, stop))

    async def reinforce(self, practice: Practice) -> Update:
        return await self._do(lambda stop: finished(practice) or self._open().update(practice, stop))

    async def examine(
        self, lessons: Sequence[Lesson], adapter: Adapter | None, settings: TrainSettings
    ) -> Exam:
        return await self._do(lambda stop: self._open().examine(lessons, adapter, settings, stop))

    async def doing(self) -> str:
        """Such as `step 3 of 40`, at once. Empty before the first step and after the last."""
        return self._school.doing if self._school else ""

    async def rest(self) -> None:
        """Give the device's memory back. The next work loads the weights again."""
        await self._do(lambda _: self._shut())

    async def close(self) -> None:
        for cancelled in self._cancellations:
            cancelled.set()
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)
        self._shut()

    async def _do(self, work: Callable[[Event], T]) -> T:
        self._cancellations.add(cancelled := Event())
        try:
            return await asyncio.wrap_future(self._thread.submit(work, cancelled))
        finally:
            cancelled.set()
            self._cancellations.discard(cancelled)

    def _check(self) -> None:
        from ch_ray.colearn.learning.sizing import check_fit

        check_fit(self._model, self._lora)

    def _open(self) -> "School":
        from ch_ray.colearn.learning.school import School

        self._school = self._school or School(self._model, self._lora)
        return self._school

    def _shut(self) -> None:
        if self._school:
            from ch_ray.colearn.learning.school import free_device

            self._school = None
            free_device()
