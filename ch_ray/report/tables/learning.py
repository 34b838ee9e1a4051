"""The tables of co-learning: by folder, by run and by iteration."""

from collections.abc import Callable, Sequence

from ch_ray.colearn.lessons import Update
from ch_ray.report.measures.estimates import Estimate, estimate, exactly, middle
from ch_ray.report.measures.gathering import as_overrides
from ch_ray.report.measures.learning import Lane, Regime, Turn, differences, mean_loss, whose_play
from ch_ray.report.measures.study import Study, grouped
from ch_ray.report.tables.table import Cell, Column, Table

_FOLDER = Column("folder", "key")


def regimes(study: Study) -> Table:
    found = study.regimes
    rows: list[list[Cell]] = []
    for regime, differing in zip(found, differences(found) if found else (), strict=True):
        if not regime.history.settings.colearn.iterations:
            continue
        iterations = [each for student in regime.history.students.values() for each in student.iterations]
        counted = [
            lane
            for lane in regime.lanes
            if lane.turns and not any(map(study.left_out, regime.trials_of(lane)))
        ]
        rows.append(
            [
                regime.name,
                as_overrides(differing) or None,
                len({lane.student for lane in counted}),
                len(regime.lanes),
                max((each.number for each in iterations), default=0),
                _median(counted, lambda lane: lane.start),
                _median(counted, lambda lane: lane.end),
                _median(counted, lambda lane: lane.best) if regime.history.settings.colearn.reset else None,
                sum(each.labels for each in iterations),
                sum(each.rolled_back for each in iterations),
                max((each.usd for each in iterations), default=0.0),
            ]
        )
    return Table(
        "colearning",
        "Co-learning",
        "Milestones are medians, with their intervals, as far as each run has got. n counts students: the "
        "runs that feed one are not independent. Best is that of any iteration, where the game was reset. "
        "Labels are the teacher's, and dollars the judge's and the teacher's." + whose_play(found),
        [
            Column("folder", "text"),
            Column("differs from the first in", "text"),
            *map(
                Column,
                ("n", "runs", "iterations", "at the start", "at the end", "best", "labels", "rollbacks"),
            ),
            Column("dollars", "usd"),
        ],
        rows,
    )


def lanes(found: Sequence[Regime]) -> Table:
    return Table(
        "colearning-runs",
        "Every run",
        "Milestones, and the mean reward of the first and of the last iteration." + whose_play(found),
        [
            _FOLDER,
            Column("run", "text"),
            Column("student", "key"),
            *map(Column, ("iterations", "at the start", "at the end", "best")),
            Column("first reward", "fine"),
            Column("last reward", "fine"),
            Column("labels"),
        ],
        [
            [
                regime.name,
                lane.name,
                None if lane.student == lane.name else lane.student,
                len(lane.turns),
                lane.start,
                lane.end,
                lane.best if regime.history.settings.colearn.reset else None,
                *((lane.turns[0].reward, lane.turns[-1].reward) if lane.turns else (None, None)),
                sum(turn.rollout.labels for turn in lane.turns),
            ]
            for regime in found
            if regime.history.settings.colearn.iterations
            for lane in regime.lanes
        ],
    )


def turns(found: Sequence[Regime]) -> Table:
    return Table(
        "colearning-iterations",
        "Every iteration",
        "The adapter is the version that played: 0 is the one that the run began with, and none the base "
        "model. Losses are the student's, in nats a token, and the held-out ones from around its update.",
        [
            _FOLDER,
            Column("run", "text"),
            Column("iteration", "id"),
            Column("adapter", "id"),
            Column("milestones"),
            Column("reward", "fine"),
            Column("labels"),
            *(Column(title, "fine") for title in ("training loss", "held-out before", "held-out after")),
            Column("rolled back because", "text"),
        ],
        [
            [regime.name, lane.name, *_turn(turn)]
            for regime in found
            for lane in regime.lanes
            for turn in lane.turns
        ],
    )


def warm_ups(found: Sequence[Regime]) -> Table:
    return Table(
        "warm-up",
        "Each stage of the warm-up",
        "Losses are in nats a token, on held-out lessons. The adapter has no stage that was rolled back.",
        [
            _FOLDER,
            Column("stage", "text"),
            *map(Column, ("lessons", "steps")),
            *(Column(title, "fine") for title in ("held-out before", "held-out after")),
            Column("rolled back because", "text"),
        ],
        [
            [regime.name, stage, update.lessons, update.steps, *_verdict(update)]
            for regime in found
            for stage, update in regime.warm_up.items()
        ],
    )


def _verdict(update: Update | None) -> list[Cell]:
    if update is None:
        return [None] * 3
    return [*(exam.loss if exam else None for exam in (update.before, update.after)), update.worse]


def _turn(turn: Turn) -> list[Cell]:
    iteration, rollout = turn
    return [
        iteration.number,
        iteration.played,
        rollout.milestones,
        turn.reward,
        rollout.labels,
        mean_loss(iteration),
        *_verdict(iteration.update),
    ]


def _median(counted: Sequence[Lane], measure: Callable[[Lane], int | None]) -> Estimate | None:
    students = grouped(counted, lambda lane: lane.student).values()
    values = ([exactly(value) for value in map(measure, each) if value is not None] for each in students)
    return estimate([middle(spans) for spans in values if spans])
