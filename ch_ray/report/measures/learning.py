"""The folders of `ch colearn` in a report: each is a regime, and each seed's line of play in it a lane."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from ch_ray.colearn.lessons import Update
from ch_ray.colearn.records import History, Iteration, Rollout
from ch_ray.report.measures.trial import Trial
from ch_ray.runner.continuity import flatten, may_change
from ch_ray.values import Json


class Turn(NamedTuple):
    """One lane's part in one iteration."""

    iteration: Iteration
    rollout: Rollout

    @property
    def reward(self) -> float | None:
        """Of the windows that were scored. One that the judge could not score is not a low one."""
        rewards = [score.reward for score in self.rollout.scores if score.reward is not None]
        return fmean(rewards) if rewards else None


class Lane(NamedTuple):
    name: str
    student: str
    turns: tuple[Turn, ...]

    @property
    def start(self) -> int | None:
        return self.turns[0].rollout.milestones_before if self.turns else None

    @property
    def end(self) -> int | None:
        return self.turns[-1].rollout.milestones if self.turns else None

    @property
    def best(self) -> int | None:
        """The same as `end`, unless the game is reset."""
        return max((turn.rollout.milestones for turn in self.turns), default=None)


@dataclass(frozen=True, eq=False)
class Regime:
    name: str
    history: History
    trials: tuple[Trial, ...]
    warm_up: Mapping[str, Update] = field(default_factory=dict)
    """By stage, once it has ended."""

    @property
    def lanes(self) -> list[Lane]:
        """All of them, whether or not they got anywhere."""
        return [
            Lane(
                name,
                student,
                tuple(Turn(each, r) for each in iterations for r in each.rollouts if r.lane == name),
            )
            for student, (names, iterations) in self.history.students.items()
            for name in names
        ]

    @property
    def game(self) -> str:
        return self.trials[0].digest.title if self.trials else ""

    @property
    def settings(self) -> dict[str, Json]:
        own = flatten(self.history.settings.model_dump(mode="json"))
        played = self.trials[0].digest.experiment if self.trials else {}
        return {**played, **{key: value for key, value in own if not (may_change(key) or "shape" in key)}}

    def trials_of(self, lane: Lane) -> list[Trial]:
        runs = {turn.rollout.run for turn in lane.turns}
        return [trial for trial in self.trials if trial.folder.name in runs]


def mean_loss(iteration: Iteration) -> float | None:
    return fmean(iteration.update.losses) if iteration.update and iteration.update.losses else None


def as_regime(name: str, history: History, members: Sequence[Trial], *, alone: bool) -> Regime:
    """A run's own settings do not say how its weights were trained, so its condition gains the folder's name.

    The runs of one student share its weights, and so count as one.
    """
    students = {lane: student for student, each in history.students.items() for lane in each.runs}
    mixed = len({trial.condition for trial in members}) > 1
    trials = []
    for trial in members:
        member = trial.folder.name
        student = students.get(member) or students.get(member.rpartition("-i")[0]) or member
        condition = trial.condition if alone else f"{name} {trial.condition}" if mixed else name
        beside = trial.folder.identity.removesuffix(trial.folder.name)
        lineage = trial.lineage if trial.digest.share else f"{beside} trained as {student}"
        trials.append(replace(trial, condition=condition, lineage=lineage))
    return Regime(name, history, tuple(trials))


def differences(regimes: Sequence[Regime]) -> list[dict[str, Json]]:
    """For each, the settings in which it differs from the first."""
    first, *others = (regime.settings for regime in regimes)
    return [{}, *(_unlike(first, each) for each in others)]


def _unlike(first: dict[str, Json], other: dict[str, Json]) -> dict[str, Json]:
    """A model that only the other has is told by its name."""
    return {
        key: value
        for key, value in other.items()
        if (first[key] != value if key in first else ".model." not in key or key.endswith(".name"))
    }


def whose_play(regimes: Sequence[Regime]) -> str:
    """A sentence for wherever their milestones stand."""
    names = ", ".join(each.name for each in regimes if each.history.settings.colearn.offline)
    return f" In {names} the oracle played, so the milestones and rewards are not the student's." * bool(
        names
    )
