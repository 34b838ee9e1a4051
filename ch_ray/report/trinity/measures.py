"""A tree's records, in the orders in which its tables and figures read them."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Literal, NamedTuple

from ch_ray.report.measures.estimates import Estimate, Span, exactly
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Change, Contest, Inheritance, Round, Tally, Trial, Turn
from ch_ray.trinity.standings import Routing, standing, task_scores

Scoring = Literal["cold", "prepared"]
SCORINGS: tuple[Scoring, ...] = ("cold", "prepared")
SPLITS = ("train", "unseen")
ROUTINGS: dict[Routing, str] = {
    "router": "router",
    "random": "random routing",
    "oracle": "hindsight oracle (not a result)",
}


class Decision(NamedTuple):
    """Whether a node took a change of the Evolver's, or what its parent or a run offered."""

    round: int
    node: str
    record: Change | Inheritance
    offered: bool = False
    """By a run, after the round."""

    @property
    def entries(self) -> tuple[str, ...]:
        record = self.record
        return (f"module {record.module.id}",) if isinstance(record, Change) else record.entries

    @property
    def contest(self) -> Contest:
        """On the node's training tasks."""
        return self.record.on_tasks if isinstance(self.record, Change) else self.record.contest

    @property
    def accepted(self) -> bool:
        return self.record.kept if isinstance(self.record, Change) else self.record.taken

    @property
    def verdict(self) -> str:
        """A technical failure is no verdict on what was tried."""
        record = self.record
        if not all(each.is_fair for each in self.contests):
            return "undecided"
        return (("declined", "taken"), ("rejected", "kept"))[isinstance(record, Change)][self.accepted]

    @property
    def contests(self) -> list[Contest]:
        world = self.record.in_world if isinstance(self.record, Change) else None
        return [self.contest, *([world] if world else [])]


def turns(archive: Archive) -> list[tuple[int, Turn]]:
    return [(each.number, turn) for each in archive.rounds for turn in each.turns]


def decisions(archive: Archive) -> Iterator[Decision]:
    """In the order in which they bore on one another."""
    for each in archive.rounds:
        for turn in each.turns:
            records: tuple[Change | Inheritance, ...] = (*turn.inheritances, *turn.changes)
            yield from (Decision(each.number, turn.node, record) for record in records)
        offers = (offer for offer in archive.offers if offer.after == each.number)
        yield from (Decision(each.number, offer.node, offer.inheritance, offered=True) for offer in offers)


def trials_of(record: Round, scoring: Scoring) -> Mapping[str, Trial]:
    return record.cold if scoring == "cold" else record.prepared or {}


def trials(archive: Archive) -> Iterator[tuple[int, Scoring, str, Trial]]:
    """With the round and the task of each."""
    for each in archive.rounds:
        for scoring in SCORINGS:
            yield from ((each.number, scoring, *pair) for pair in trials_of(each, scoring).items())


def score(record: Round, split: str, scoring: Scoring, routing: Routing = "router") -> Estimate | None:
    """A mean, where other reports have a median. Its n counts tasks."""
    tried = trials_of(record, scoring)
    if not (found := standing(tried, split, routing)):
        return None
    tasks = sum(trial.split == split for trial in tried.values())
    return Estimate(exactly(found.score), Span(*found.interval) if found.interval else None, tasks, tasks)


def task_score(trial: Trial | None, routing: Routing = "router") -> float | None:
    return fmean(scores) if trial and (scores := task_scores(trial, routing)) else None


def course(archive: Archive, task: str, scoring: Scoring) -> list[float | None]:
    """Its score in each round."""
    return [task_score(trials_of(each, scoring).get(task)) for each in archive.rounds]


def rise(before: float | None, after: float | None) -> float | None:
    return None if before is None or after is None else round(after - before, 4)


def split_gain(archive: Archive, split: str) -> float | None:
    """Cold, from the base harness to the last round."""
    if not archive.rounds[1:]:
        return None
    first, last = (standing(archive.rounds[at].cold, split) for at in (0, -1))
    return rise(first.score, last.score) if first and last else None


def mean_of(tally: Tally) -> float | None:
    return tally.score if tally.episodes > tally.failures else None


def gain(contest: Contest | None) -> float | None:
    """None where an episode failed, since the two means are then of different instances."""
    return rise(contest.before.score, contest.after.score) if contest and contest.is_fair else None


def has_rivals(archive: Archive) -> bool:
    """Whether the router had a choice, and what it passed over was scored too."""
    plan = archive.plan
    return bool(plan.settings.explorer.rivals and plan.tree and plan.tree.candidates[1:])
