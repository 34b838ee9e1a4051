"""One condition against another: in pairs, as a share of the gap, and by cost."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import NamedTuple

from ch_ray.report.measures.estimates import Estimate, estimate, exactly, sign_test
from ch_ray.report.measures.study import Group, Panel, grouped
from ch_ray.report.measures.trial import Block, Currency, Trial


class Pair(NamedTuple):
    """The runs of two conditions on one world and seed. Usually there is one of each."""

    block: Block
    ours: list[Trial]
    theirs: list[Trial]

    @property
    def trials(self) -> list[Trial]:
        return [*self.ours, *self.theirs]


class Contrast(NamedTuple):
    pair: Pair
    at: float | str
    """The budget, or the milestone."""
    ours: float
    theirs: float

    @property
    def difference(self) -> float:
        return self.ours - self.theirs


class Verdict(NamedTuple):
    difference: Estimate
    above: int
    below: int
    p: float


class Gap(NamedTuple):
    """In median presses to a milestone."""

    milestone: str
    minimal: float
    ours: float
    expert: float

    @property
    def recovered(self) -> float | None:
        """None where the expert is no better than the minimal harness."""
        return (
            (self.minimal - self.ours) / (self.minimal - self.expert) if self.minimal > self.expert else None
        )


def pairs(group: Group, baseline: Group) -> list[Pair]:
    ours, theirs = (grouped(each.trials, lambda trial: trial.block) for each in (group, baseline))
    return [Pair(block, ours[block], theirs[block]) for block in sorted(ours) if block in theirs]


def at_equal(currency: Currency, pair: Pair) -> Contrast | None:
    """The milestones that each had for the most that both spent, so that nothing is guessed of either."""
    if not (budget := min(trial.spent(currency) for trial in pair.trials)):
        return None
    ours, theirs = (
        median(trial.milestones_within(budget, currency) for trial in side)
        for side in (pair.ours, pair.theirs)
    )
    return Contrast(pair, budget, ours, theirs)


def to_shared_milestone(pair: Pair) -> Contrast | None:
    """The presses that each took to the furthest milestone that both reached."""
    for name in reversed(pair.ours[0].digest.milestones):
        if all(trial.presses_to(name).value for trial in pair.trials):
            ours, theirs = (median(t.presses_to(name).low for t in side) for side in (pair.ours, pair.theirs))
            return Contrast(pair, name, ours, theirs)
    return None


def in_score(pair: Pair) -> Contrast | None:
    """Of a task, once every run of the pair has finished."""
    if not all(trial.finished and trial.score for trial in pair.trials):
        return None
    ours, theirs = (median(trial.digest.score or 0 for trial in side) for side in (pair.ours, pair.theirs))
    return Contrast(pair, "the end", ours, theirs)


MEASURES: dict[str, Callable[[Pair], Contrast | None]] = {
    "score": in_score,
    "milestones at equal presses": partial(at_equal, "presses"),
    "milestones at equal dollars": partial(at_equal, "usd"),
    "milestones at equal calls": partial(at_equal, "calls"),
    "presses to the same milestone": to_shared_milestone,
}


def verdict(contrasts: Sequence[Contrast]) -> Verdict | None:
    differences = [median(each.difference for each in tied) for tied in _independent(contrasts)]
    if not (found := estimate(list(map(exactly, differences)))):
        return None
    above, below = sum(each > 0 for each in differences), sum(each < 0 for each in differences)
    return Verdict(found, above, below, sign_test(above, below))


def _independent(contrasts: Sequence[Contrast]) -> list[list[Contrast]]:
    """Pairs that a shared harness ties together, on either side, are one."""
    clusters: list[tuple[set[str], list[Contrast]]] = []
    for contrast in contrasts:
        lineages, members = {trial.lineage for trial in contrast.pair.trials}, [contrast]
        for tied in [cluster for cluster in clusters if cluster[0] & lineages]:
            clusters.remove(tied)
            lineages, members = lineages | tied[0], members + tied[1]
        clusters.append((lineages, members))
    return [members for _, members in clusters]


def on_same_seeds(*groups: Group) -> list[Group]:
    """Each on the seeds that all have, since worlds differ in length. Whole, if they share none."""
    shared = set.intersection(*({trial.block for trial in group.trials} for group in groups))
    return [replace(g, trials=tuple(t for t in g.trials if t.block in shared or not shared)) for g in groups]


def gap(panel: Panel, minimal: Group, group: Group, expert: Group) -> Gap | None:
    """At the furthest milestone at which all three medians are known."""
    for name in reversed(panel.milestones):
        found = (
            each.estimate(partial(Trial.presses_to, milestone=name)) for each in (minimal, group, expert)
        )
        if len(medians := [each.median.value for each in found if each and each.median.value]) == 3:
            return Gap(name, *medians)
    return None


def gaps_by_seed(milestone: str, minimal: Group, group: Group, expert: Group) -> Iterator[float]:
    """For each world and seed on which all three reached it, and there was a gap."""
    experts = grouped(expert.trials, lambda trial: trial.block)
    for pair in pairs(group, minimal):
        sides = (pair.theirs, pair.ours, experts.get(pair.block, []))
        if all(side and all(trial.presses_to(milestone).value for trial in side) for side in sides):
            presses = (median(trial.presses_to(milestone).low for trial in side) for side in sides)
            if (share := Gap(milestone, *presses).recovered) is not None:
                yield share


def pareto_front(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Of costs and completions: those that no other beats on one without losing on the other."""
    front: list[tuple[float, float]] = []
    for cost, completion in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or completion > front[-1][1]:
            front.append((cost, completion))
    return front
