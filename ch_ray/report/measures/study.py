"""The runs of a report, sorted into what may be pooled and what may be compared."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from ch_ray.report.measures.estimates import Estimate, Span, coverage, estimate, middle
from ch_ray.report.measures.learning import Regime
from ch_ray.report.measures.trial import Trial

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

PRESETS = ("minimal", "expert", "continual", "bootstrap-frozen", "bootstrap-updating")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


class Absence(NamedTuple):
    """A run with nothing to measure."""

    name: str
    condition: str
    state: str
    reason: str


@dataclass(frozen=True)
class Group:
    """Runs that differ only in seed and world."""

    game: str
    model: str
    condition: str
    trials: tuple[Trial, ...]

    @cached_property
    def units(self) -> list[list[Trial]]:
        """Each is independent of the others."""
        return list(grouped(self.trials, lambda trial: trial.lineage).values())

    @property
    def n(self) -> int:
        return len(self.units)

    @property
    def harness(self) -> str:
        return self.trials[0].digest.harness

    def distance(self, other: "Group") -> int:
        """The number of settings in which they differ."""
        ours, theirs = (group.trials[0].digest.experiment for group in (self, other))
        return sum(ours.get(key) != theirs.get(key) for key in ours.keys() | theirs.keys())

    def estimate(self, measure: Callable[[Trial], Span | None]) -> Estimate | None:
        """Over the runs that have the measure. Those that shared a harness count once, as their median."""
        units = ([span for trial in unit if (span := measure(trial))] for unit in self.units)
        return estimate([middle(spans) for spans in units if spans])


@dataclass(frozen=True)
class Panel:
    """The conditions under which one model played one game."""

    game: str
    model: str
    groups: tuple[Group, ...]

    @property
    def trials(self) -> list[Trial]:
        return [trial for group in self.groups for trial in group.trials]

    @property
    def title(self) -> str:
        return f"{self.trials[0].digest.title}, {self.model}"

    @property
    def milestones(self) -> tuple[str, ...]:
        return max((trial.digest.milestones for trial in self.trials), key=len)

    @property
    def presses_label(self) -> str:
        starts = {trial.count_from for trial in self.trials if trial.count_from in trial.digest.milestones}
        return "presses" + (f" from {' or '.join(sorted(map(str, starts)))}" if starts else "")

    def under(self, harness: str, like: Group) -> Group | None:
        """The condition with that harness that is otherwise most like the given one, such as in its view.

        For one that has that harness itself, it is the plainest.
        """
        return min(
            (group for group in self.groups if group.harness == harness),
            key=lambda group: (0 if like.harness == harness else like.distance(group), len(group.condition)),
            default=None,
        )


@dataclass(frozen=True)
class Study:
    trials: tuple[Trial, ...]
    absences: tuple[Absence, ...] = ()
    with_edited: bool = False
    with_forks: bool = False
    baseline: str | None = None
    regimes: tuple[Regime, ...] = ()

    def left_out(self, trial: Trial) -> str | None:
        """Why it is in no median. A run's own report is of that run, whatever it is."""
        if len(self.trials) + len(self.absences) == 1:
            return None
        if trial.digest.hand_edited and not self.with_edited:
            return "edited by hand"
        if trial.digest.forked and not self.with_forks:
            return "a fork"
        return None if trial.digest.steps or trial.digest.presses else "it took no step"

    @property
    def scored(self) -> bool:
        """Whether any run is of a task."""
        return any(trial.score for trial in self.trials)

    @cached_property
    def conditions(self) -> list[str]:
        """The paper's first, in its order."""
        names = dict.fromkeys(trial.condition for trial in self.trials if not self.left_out(trial))
        return sorted(names, key=lambda name: PRESETS.index(name) if name in PRESETS else len(PRESETS))

    @cached_property
    def groups(self) -> list[Group]:
        return [group for panel in self.panels for group in panel.groups]

    @cached_property
    def panels(self) -> list[Panel]:
        counted = (trial for trial in self.trials if not self.left_out(trial))
        panels = []
        for (game, model), trials in grouped(counted, lambda t: (t.digest.game, t.digest.model)).items():
            found = grouped(trials, lambda trial: trial.condition)
            groups = (
                Group(game, model, name, tuple(found[name])) for name in self.conditions if name in found
            )
            panels.append(Panel(game, model, tuple(groups)))
        return panels

    def baseline_of(self, panel: Panel, group: Group) -> Group | None:
        if self.baseline:
            return next((each for each in panel.groups if each.condition == self.baseline), None)
        return panel.under("minimal", like=group) or panel.groups[0]


def assurance(groups: Iterable[Group]) -> str:
    """A sentence for wherever intervals stand with no coverage: a reader would take it for 95%."""
    chances = [f"{coverage(n):.0%} at n={n}" for n in sorted({group.n for group in groups}) if n > 1]
    return f" An interval holds the true median with a chance of {', '.join(chances)}." if chances else ""


def inheritance(groups: Iterable[Group]) -> str:
    """A sentence for wherever costs are compared."""
    inherited = any(trial.digest.bootstrapped for group in groups for trial in group.trials)
    return " A bootstrap run's cost leaves out that of the run whose harness it inherited." * inherited


def mixtures(groups: Iterable[Group]) -> list[str]:
    """A sentence for each file that was edited between the runs of one condition."""
    found: list[str] = []
    for group in groups:
        versions = Counter(
            name for name, _ in {each for t in group.trials for each in t.digest.sources.items()}
        )
        found += (
            f"The runs under {group.condition} had {count} different versions of {PurePath(name).name}."
            for name, count in sorted(versions.items())
            if count > 1
        )
    return found


def caveats(groups: Sequence[Group]) -> str:
    """For wherever results stand."""
    return "".join(f" {each}" for each in (*mixtures(groups), *_one_parent(groups), *_handwork(groups)))


def _one_parent(groups: Iterable[Group]) -> Iterator[str]:
    for group in groups:
        first, *others = (trial.digest.inherited_hash for trial in group.trials)
        if first and set(others) == {first}:
            yield f"The runs under {group.condition} began from one harness: the interval is for it alone."


def _handwork(groups: Iterable[Group]) -> Iterator[str]:
    """Such a run counts: no person had a hand in its own play."""
    shares = [
        f"{count} of {len(group.trials)} under {group.condition}"
        for group in groups
        if (count := sum(trial.digest.inherits_handwork for trial in group.trials))
    ]
    if shares:
        yield f"Runs that inherit a harness which was edited by hand: {', '.join(shares)}."
