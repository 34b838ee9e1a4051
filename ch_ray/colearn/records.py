"""What a co-learning folder says of itself: its settings, its students, and each finished iteration."""

from statistics import fmean
from typing import NamedTuple

from pydantic import Field

from ch_ray.colearn.lessons import Update
from ch_ray.colearn.settings import TrainingSettings
from ch_ray.journal.folder import Folder
from ch_ray.journal.records import read_record, write_record
from ch_ray.journal.training import CHARTER
from ch_ray.values import JsonObject, Value

FORMAT = 1
_AGAIN = "Delete it, and the command that began the folder writes it again."


class Score(Value):
    first: int
    last: int
    reward: float | None
    """None where the judge could not say."""
    still: bool = False
    """The guard against standing still has lowered it."""
    parts: dict[str, float] = Field(default_factory=dict)


class Rollout(Value):
    lane: str
    run: str
    """The same as its lane, unless the game is reset."""
    first: int
    last: int
    state_before: str
    state_after: str
    harness_before: str
    harness_after: str
    milestones_before: int
    milestones: int
    over: bool = False
    """The game has nothing left to play for."""
    scores: tuple[Score, ...] = ()
    labels: int = 0
    """By the teacher."""
    kept: int = 0
    """The student's own replies that became lessons."""
    unanswered: int = 0
    """Low steps for which the teacher gave nothing usable."""


class Iteration(Value):
    format: int = FORMAT
    number: int
    rollouts: tuple[Rollout, ...]
    update: Update | None
    """None where there was nothing to train on."""
    played: int | None
    """The version of the adapter that played. None is the base model."""
    live: int | None
    """The one in force afterwards."""
    usd: float = 0.0
    """Of the folder's judge and teacher, so far."""

    @property
    def reward(self) -> float | None:
        rewards = [
            score.reward for each in self.rollouts for score in each.scores if score.reward is not None
        ]
        return fmean(rewards) if rewards else None

    @property
    def labels(self) -> int:
        return sum(each.labels for each in self.rollouts)

    @property
    def rolled_back(self) -> bool:
        return bool(self.update and self.update.worse)

    def write(self, folder: Folder, student: str) -> None:
        write_record(folder, _iteration(student, self.number), self)


class Plan(Value):
    """`colearn.json`."""

    format: int = FORMAT
    settings: TrainingSettings
    students: dict[str, tuple[str, ...]]
    """The lanes of each. A lane is one seed's line of play."""
    pupil: JsonObject = Field(default_factory=dict)
    """Those settings of the student that decide what a warm-up teaches, and to which model."""

    def write(self, folder: Folder) -> None:
        write_record(folder, CHARTER, self)


class StudentHistory(NamedTuple):
    runs: tuple[str, ...]
    """Its lanes."""
    iterations: tuple[Iteration, ...]


class History(NamedTuple):
    settings: TrainingSettings
    students: dict[str, StudentHistory]


def read_plan(folder: Folder) -> Plan | None:
    return read_record(folder, CHARTER, Plan, _AGAIN)


def read_iterations(folder: Folder, student: str) -> list[Iteration]:
    """Those that follow each other from the first."""
    found: list[Iteration] = []
    while each := read_record(folder, _iteration(student, len(found) + 1), Iteration, _AGAIN):
        found.append(each)
    return found


def read_history(folder: Folder) -> History | None:
    """None if the folder is not one of `ch colearn`."""
    if (plan := read_plan(folder)) is None:
        return None
    students = {
        name: StudentHistory(lanes, tuple(read_iterations(folder, name)))
        for name, lanes in plan.students.items()
    }
    return History(plan.settings, students)


def _iteration(student: str, number: int) -> str:
    return f"students/{student}/iterations/{number:04}.json"
