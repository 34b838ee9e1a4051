"""The students and the runs that a command's settings come to."""

from typing import NamedTuple

from ch_ray.colearn.board import DEMONSTRATIONS
from ch_ray.colearn.job import Colearning
from ch_ray.colearn.lane import run_name, up_to
from ch_ray.colearn.records import Plan
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster, member_folder
from ch_ray.runner.continuity import flatten
from ch_ray.runner.settings import RunSettings
from ch_ray.sweep.plan import plan_sweep
from ch_ray.training.words import Training

ONE_STUDENT = "student"
_PUPIL = ("view", "model.name", "model.adapter", "model.terse", "model.vision", "model.window_tokens")


class Layout(NamedTuple):
    plan: Plan
    roster: Roster
    lanes: dict[str, RunSettings]
    demonstrations: dict[str, RunSettings]

    def job(self, folder: Folder) -> Colearning:
        return Colearning(folder, self.plan, self.lanes, self.demonstrations)

    def runs(self, folder: Folder) -> list[tuple[Folder, RunSettings]]:
        """Every run that may be played, and where."""
        loop, home = self.plan.settings.colearn, folder.child(DEMONSTRATIONS)
        numbers = range(1, loop.iterations + 1)
        own = {run_name(lane, n, loop): run for lane, run in self.lanes.items() for n in numbers}
        return [
            *((member_folder(home, name), run) for name, run in self.demonstrations.items()),
            *((member_folder(folder, name), run) for name, run in own.items()),
        ]

    @property
    def demonstration_roster(self) -> Roster:
        members = (
            Member(name=name, cell={"world": str(run.world)}, condition=run.harness.name)
            for name, run in self.demonstrations.items()
        )
        return Roster(members=tuple(members))


def lay_out(training: Training) -> Layout:
    settings, sweep = training.settings, plan_sweep(training.grid, None)
    loop, lanes = settings.colearn, sweep.runs
    apart = loop.students == "each" and len(lanes) > 1
    students = {f"student-{lane}": (lane,) for lane in lanes} if apart else {ONE_STUDENT: tuple(lanes)}
    members = {
        name: member.model_copy(update={"name": name})
        for member in sweep.roster.members
        for name in (run_name(member.name, number, loop) for number in range(1, loop.iterations + 1))
    }
    oracle = up_to(training.student, settings.demonstrations.steps).model_copy(update={"player": "oracle"})
    demonstrations = {
        f"oracle-w{world}": oracle.model_copy(update={"world": world, "seed": world, "state": None})
        for world in (settings.demonstrations.worlds if settings.warms_up else ())
    }
    flat = flatten(training.student.model_dump(mode="json"))
    pupil = {key: value for key, value in flat if key in _PUPIL or key.startswith("agent.")}
    return Layout(
        Plan(settings=settings, students=students, pupil=pupil),
        Roster(members=tuple(members.values())),
        lanes,
        demonstrations,
    )
