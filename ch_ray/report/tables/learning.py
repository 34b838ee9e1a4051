"""The tables of co-learning: by folder, by run and by iteration."""

from collections.abc import Callable, Sequence

from ch_ray.report.measures.estimates import Estimate, estimate, exactly, middle
from ch_ray.report.measures.gathering import setting_word
from ch_ray.report.measures.learning import Lane, Regime, Turn, differences, mean_loss, whose_play
from ch_ray.report.measures.study import Study, grouped
from ch_ray.report.tables.table import Cell, Column, Table

_FOLDER = Column("folder", "key")


def regimes(study: Study) -> Table:
    found = study.regimes
    rows: list[list[Cell]] = []
    for regime, differing in zip(found, differences(found) if found else (), strict=True):
        iterations = [each for student in regime.history.students.values() for each in student.iterations]
        counted = [
            lane
            for lane in regime.lanes
            if lane.turns and not any(map(study.left_out, regime.trials_of(lane)))
        ]
        rows.append(
            [
                regime.name,
                " ".join(f"{key}={setting_word(value)}" for key, value in differing.items()) or None,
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


def _turn(turn: Turn) -> list[Cell]:
    iteration, rollout = turn
    update = iteration.update
    exams = (update.before, update.after) if update else (None, None)
    return [
        iteration.number,
        iteration.played,
        rollout.milestones,
        turn.reward,
        rollout.labels,
        mean_loss(iteration),
        *(exam.loss if exam else None for exam in exams),
        update.worse if update else None,
    ]


def _median(counted: Sequence[Lane], measure: Callable[[Lane], int | None]) -> Estimate | None:
    students = grouped(counted, lambda lane: lane.student).values()
    values = ([exactly(value) for value in map(measure, each) if value is not None] for each in students)
    return estimate([middle(spans) for spans in values if spans])
