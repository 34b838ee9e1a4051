"""One sitting of a co-learning folder: the warm-up, and then every student's loop at once."""

import asyncio
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ch_ray.colearn.beginning import first_weights
from ch_ray.colearn.board import student_status
from ch_ray.colearn.faculty import Faculty
from ch_ray.colearn.lane import Ground, HaltedError, Lane
from ch_ray.colearn.learner import Learner
from ch_ray.colearn.records import read_iterations
from ch_ray.colearn.shelf import Shelf
from ch_ray.colearn.student import Student
from ch_ray.colearn.turns import Turns
from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.training import StudentStatus, TrainingStatus, read_training_status
from ch_ray.runner.book import lock_seconds
from ch_ray.runner.crew import Crew, LostError, entered
from ch_ray.runner.limits import FinishedError, OverBudgetError
from ch_ray.runner.together import together
from ch_ray.runner.weights import Weights

if TYPE_CHECKING:
    from ch_ray.colearn.job import Colearning

_TICK = 0.2

_Ending = tuple[State, str]


class School:
    def __init__(self, job: "Colearning", crew: Crew) -> None:
        self._job = job
        self._folder, self._settings = job.folder, job.plan.settings
        self._stopped: str | None = None
        self._ground = Ground(job.folder, self._settings, crew, lambda: self._stopped or "its loop ended")
        self._status = TrainingStatus()
        self._activity = "starting"
        self._students: list[Student] = []
        self._faculty: Faculty | None = None
        self._start: Weights | None = None

    async def run(self) -> TrainingStatus:
        """Raises what made it fail, and `LostError` if it should be resumed at once."""
        folder = self._folder
        async with entered(folder, folder.lock("writer", wait=lock_seconds(folder))):
            stored = await folder.io(read_training_status, folder, live=True)
            self._status = stored or self._status
            teaching = asyncio.create_task(self._teach())
            try:
                await self._watch(teaching)
            finally:
                teaching.cancel()
                await asyncio.wait([teaching])
            if teaching.cancelled():
                return await self._show("stopped", self._ground.cause())
            if (error := teaching.exception()) and not isinstance(error, LostError):
                with suppress(RunError):
                    reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
                    await self._show("failed", reason)
            return await self._show(*teaching.result())

    async def _teach(self) -> _Ending:
        job, loop, crew = self._job, self._settings.colearn, self._ground.crew
        async with AsyncExitStack() as stack:
            shelf = Shelf(self._folder, Path(stack.enter_context(TemporaryDirectory(prefix="ch-adapters-"))))
            # On a cluster, the Learner's actor sees only the GPU that it was given.
            device = loop.device if job.settings.cluster != "attach" else None
            model = job.settings.model.model_copy(update={"device": device or job.settings.model.device})
            learner = await stack.enter_async_context(
                crew.place("Learner", Learner, model, self._settings.lora)
            )
            await learner.check()
            try:
                self._start = await first_weights(job, self._ground, shelf, learner, self._say)
            except HaltedError as halt:
                return halt.state, halt.reason
            if not loop.iterations:
                return "finished", "the warm-up is done"
            turns = Turns(learner, job.settings.roles.get("agent"), crew, apart=loop.take_turns)
            stack.push_async_callback(turns.close)
            await self._enrol(shelf, turns, stack)
            async with together() as group:
                loops = [group.create_task(self._colearn(student)) for student in self._students]
        halts = sorted(filter(None, (each.result() for each in loops)), reverse=True)
        won = all(len(student.done) < loop.iterations for student in self._students)
        reason = "every run is at its goal" if won else f"colearn.iterations={loop.iterations} was reached"
        return halts[0] if halts else ("finished", reason)

    def _say(self, news: str) -> None:
        self._activity = news

    async def _enrol(self, shelf: Shelf, turns: Turns, stack: AsyncExitStack) -> None:
        job, folder = self._job, self._folder
        faculty = Faculty(self._ground, job.settings.outage, stack)
        judges, teachers = (
            await faculty.judges(job.posts["PRM"]),
            await faculty.teachers(job.posts["Teacher"]),
        )
        lanes = {
            name: Lane(name, run, self._ground, judges[at % len(judges)], teachers[at % len(teachers)])
            for at, (name, run) in enumerate(job.lanes.items())
        }
        self._faculty, self._students = (
            faculty,
            [
                Student(
                    name,
                    [lanes[each] for each in own],
                    self._ground,
                    shelf,
                    turns,
                    faculty.tills,
                    await folder.io(read_iterations, folder, name),
                )
                for name, own in job.plan.students.items()
            ],
        )

    async def _colearn(self, student: Student) -> _Ending | None:
        """A limit that ends one student leaves the others to go on."""
        try:
            await student.colearn(self._start)
        except HaltedError as halt:
            return halt.state, halt.reason
        except FinishedError as limit:
            return "stopped" if isinstance(limit, OverBudgetError) else "finished", str(limit)
        finally:
            student.activity = ""
        return None

    async def _watch(self, teaching: asyncio.Task[_Ending]) -> None:
        folder = self._folder
        while not teaching.done():
            if reason := await folder.io(stop_reason, folder):
                self._stopped = reason
                return
            await self._show("running", self._doing())
            await asyncio.wait([teaching], timeout=max(_TICK, folder.pace / 2))

    def _doing(self) -> str:
        if not self._faculty:
            return self._activity
        wanted = self._settings.colearn.iterations
        number = min(min(len(student.done) for student in self._students) + 1, wanted)
        waits = [f", the {who} is {till.outage}" for who, till in self._faculty.tills.items() if till.outage]
        return f"iteration {number} of {wanted}{''.join(waits[:1])}"

    async def _show(self, state: State, reason: str) -> TrainingStatus:
        update: dict[str, object] = {"state": state, "reason": reason}
        if self._faculty:
            update["usd"] = sum(till.usd for till in self._faculty.tills.values())
            update["students"] = tuple(map(self._status_of, self._students))
        status = self._status.model_copy(update=update)
        if status != self._status:
            await self._folder.io(status.write, self._folder)
            self._status = status
        return status

    def _status_of(self, student: Student) -> StudentStatus:
        lanes = [lane.name for lane in student.lanes]
        status = student_status(student.name, lanes, student.done, self._settings, student.activity)
        return status if student.done or not self._start else status.model_copy(update={"adapter_version": 0})
