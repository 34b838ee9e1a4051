"""Co-learning as a cluster sees it: the actors that it needs, and how far it has come."""

from collections.abc import Mapping
from typing import NamedTuple

from ch_ray.colearn.records import Plan
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import read_roster, read_sweep_status
from ch_ray.journal.training import TrainingStatus
from ch_ray.runner.crew import Crew, Post, posts_of
from ch_ray.runner.settings import RunSettings


class Colearning(NamedTuple):
    """A `Job`."""

    folder: Folder
    plan: Plan
    lanes: dict[str, RunSettings]
    demonstrations: dict[str, RunSettings]

    @property
    def settings(self) -> RunSettings:
        """The lanes differ only in seed, world and state."""
        return next(iter(self.lanes.values()))

    @property
    def posts(self) -> Mapping[Post, int]:
        training = self.plan.settings
        posts: dict[Post, int] = {"Learner": 1}
        for run in self.demonstrations.values():
            posts |= posts_of(run)
        if training.colearn.iterations:
            posts |= posts_of(self.settings, *training.staff_models)
            posts["PRM"] = min(training.judge.actors, len(self.lanes))
            posts["Teacher"] = min(training.teacher.actors, len(self.lanes))
        return posts

    async def run(self, crew: Crew) -> TrainingStatus:
        # Only the actor that runs it needs the loop's imports.
        from ch_ray.colearn.school import School

        return await School(self, crew).run()

    def progress(self) -> object:
        roster = read_roster(self.folder)
        status = read_sweep_status(self.folder, roster) if roster else None
        students = status.training.students if status and status.training else ()
        steps = sum(run.steps for run in status.runs) if status else 0
        return steps, status and status.usd, [student.iterations for student in students]
