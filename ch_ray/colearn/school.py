"""One sitting of a co-learning folder: the warm-up, and then every student's loop at once."""

from contextlib import AsyncExitStack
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
from ch_ray.journal.training import StudentStatus, TrainingStatus, read_training_status
from ch_ray.runner.crew import Crew
from ch_ray.runner.limits import FinishedError, OverBudgetError
from ch_ray.runner.sitting import Ending, Sitting
from ch_ray.runner.together import together
from ch_ray.runner.weights import Weights

if TYPE_CHECKING:
    from ch_ray.colearn.job import Colearning


class School(Sitting[TrainingStatus]):
    def __init__(self, job: "Colearning", crew: Crew) -> None:
        super().__init__(job.folder)
        self._job, self._settings = job, job.plan.settings
        self._ground = Ground(job.folder, self._settings, crew, lambda: self.stopped or "its loop ended")
        self._activity = "starting"
        self._students: list[Student] = []
        self._start: Weights | None = None

    def take_up(self) -> TrainingStatus:
        return read_training_status(self.folder, live=True) or TrainingStatus()

    async def work(self) -> Ending:
        job, loop, crew = self._job, self._settings.colearn, self._ground.crew
        async with AsyncExitStack() as stack:
            shelf = Shelf(self.folder, Path(stack.enter_context(TemporaryDirectory(prefix="ch-adapters-"))))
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
        job, folder = self._job, self.folder
        faculty = Faculty(self._ground, self.tills, job.settings.outage, stack)
        judges, teachers = (
            await faculty.judges(job.posts["PRM"]),
            await faculty.teachers(job.posts["Teacher"]),
        )
        lanes = {
            name: Lane(name, run, self._ground, judges[at % len(judges)], teachers[at % len(teachers)])
            for at, (name, run) in enumerate(job.lanes.items())
        }
        done = {name: await folder.io(read_iterations, folder, name) for name in job.plan.students}
        self._students = [
            Student(name, [lanes[each] for each in own], self._ground, shelf, turns, self.tills, done[name])
            for name, own in job.plan.students.items()
        ]

    async def _colearn(self, student: Student) -> Ending | None:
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

    @property
    def activity(self) -> str:
        if not self._students:
            return self._activity
        wanted = self._settings.colearn.iterations
        number = min(len(student.done) for student in self._students) + 1
        return f"iteration {min(number, wanted)} of {wanted}"

    def updated(self, status: TrainingStatus) -> TrainingStatus:
        if not self._students:
            return status
        usd = sum(till.usd for till in self.tills.values())
        return status.model_copy(update={"usd": usd, "students": tuple(map(self._status_of, self._students))})

    def _status_of(self, student: Student) -> StudentStatus:
        lanes = [lane.name for lane in student.lanes]
        status = student_status(student.name, lanes, student.done, self._settings, student.activity)
        return status if student.done or not self._start else status.model_copy(update={"adapter_version": 0})
