"""What an evaluation's episodes come to, under our router and under its two yardsticks."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal

from ch_ray.journal.tree import RoundStatus
from ch_ray.trinity.records import Result, Round, Trial
from ch_ray.trinity.scores import interval
from ch_ray.values import Value

Routing = Literal["router", "random", "oracle"]
"""`random` is the mean of all candidates. `oracle` takes each task's best with hindsight: it is no result."""


class Standing(Value):
    score: float
    """The mean of the tasks' means."""
    interval: tuple[float, float] | None


def task_scores(trial: Trial, routing: Routing = "router") -> list[float]:
    """By instance, less technical failures. The yardsticks mean something only with `explorer.rivals`."""
    if routing == "router":
        return _scores(trial.results[trial.route.node]) if trial.route.node else [0.0, 0.0]
    if routing == "oracle":
        return max(map(_scores, trial.results.values()), key=lambda each: fmean(each or [-1]), default=[])
    instances = map(_scores, zip(*trial.results.values(), strict=True))
    return [fmean(each) for each in instances if each]


def standing(trials: Mapping[str, Trial] | None, split: str, routing: Routing = "router") -> Standing | None:
    """None if the split is empty, or every episode of one of its tasks failed."""
    scores = [task_scores(trial, routing) for trial in (trials or {}).values() if trial.split == split]
    if not scores or not all(scores):
        return None
    return Standing(score=round(fmean(map(fmean, scores)), 2), interval=interval(scores))


def round_status(record: Round) -> RoundStatus:
    def score(trials: Mapping[str, Trial] | None, split: str) -> float | None:
        found = standing(trials, split)
        return found.score if found else None

    changes = [change for turn in record.turns for change in turn.changes]
    offers = [each for turn in record.turns for each in turn.inheritances]
    return RoundStatus(
        round=record.number,
        train=score(record.cold, "train"),
        unseen=score(record.cold, "unseen"),
        train_prepared=score(record.prepared, "train"),
        unseen_prepared=score(record.prepared, "unseen"),
        worlds=sum(bool(each.design and each.world) for turn in record.turns if (each := turn.practice)),
        changes=len(changes),
        kept=sum(change.kept for change in changes),
        offers=len(offers),
        inherited=sum(each.taken for each in offers),
    )


def _scores(results: Sequence[Result]) -> list[float]:
    return [each.score for each in results if not each.failure]
