"""The geometry of the report's chart: milestones against presses."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ch_ray.journal.events import Milestone
from ch_ray.report.measures.digest import Arrival

WIDTH, HEIGHT = 720, 260


class Mark(NamedTuple):
    x: float
    y: float
    label: str


class Chart(NamedTuple):
    """In the plot's own coordinates, with y downward."""

    line: str
    points: list[Mark]
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    edits: list[Mark]
    with_trials: str = ""
    """The line again, with the presses of trials included."""


def staircase(
    milestones: Sequence[Milestone | Arrival],
    total: int,
    presses: int,
    edits: Sequence[tuple[int, str]],
    with_trials: Sequence[int] = (),
) -> Chart:
    """`edits` are the presses at which the harness changed, each with its label.

    `with_trials` has a count for each milestone, and one for the end.
    """
    most = max((presses, *with_trials))
    stride = _stride(most, 6)
    end = max(math.ceil(most / stride), 1) * stride

    def mark(at: int, level: int, label: str) -> Mark:
        return Mark(round(WIDTH * at / end, 1), round(HEIGHT * (1 - level / max(total, 1)), 1), label)

    points = [
        mark(each.presses, n, f"{each.name}: {each.presses:,} presses")
        for n, each in enumerate(milestones, 1)
    ]
    stairs = "".join(f"H{point.x}V{point.y}" for point in points)
    later = [mark(at, n, "") for n, at in enumerate(with_trials, 1)]
    dashed = "".join(f"H{point.x}V{point.y}" for point in later[:-1])
    return Chart(
        line=f"M0 {HEIGHT}{stairs}H{mark(presses, 0, '').x}",
        points=points,
        x_ticks=[mark(at, 0, f"{at:,}") for at in range(0, end + 1, stride)],
        y_ticks=[mark(0, level, str(level)) for level in range(0, total + 1, _stride(total, 10))],
        edits=[mark(at, 0, label) for at, label in edits],
        with_trials=f"M0 {HEIGHT}{dashed}H{later[-1].x}" if later else "",
    )


def _stride(span: int, ticks: int) -> int:
    """The least of 1, 2, 5, 10, 20... that covers the span in that many ticks."""
    strides: Iterator[int] = (n * 10**power for power in count() for n in (1, 2, 5))
    return next(n for n in strides if n * ticks >= span)
