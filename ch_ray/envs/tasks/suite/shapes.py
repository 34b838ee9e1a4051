"""The parts of `state` that tasks have in common, so that one skill or module serves many."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Cell = tuple[int, int]
"""x, then y, which grows downwards."""

ARROWS: Mapping[str, Cell] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def point(cell: Sequence[int]) -> dict[str, int]:
    return {"x": int(cell[0]), "y": int(cell[1])}


def walk(
    grid: Sequence[str],
    position: Sequence[int],
    targets: Iterable[Cell],
    blocked: str,
    legend: Mapping[str, str],
) -> dict[str, Any]:
    return {
        "grid": grid,
        "position": point(position),
        "targets": [*map(point, targets)],
        "blocked": blocked,
        "legend": legend,
    }


def cells_of(grid: Sequence[str], marks: str) -> list[Cell]:
    return [(x, y) for y, row in enumerate(grid) for x, mark in enumerate(row) if mark in marks]


def drawn(grid: Sequence[str], position: Sequence[int], mark: str = "@") -> str:
    """The grid as text, with the player on it."""
    x, y = position
    return "\n".join([*grid[:y], grid[y][:x] + mark + grid[y][x + 1 :], *grid[y + 1 :]])


def different(groups: Iterable[Iterable[str]]) -> list[dict[str, Any]]:
    return [{"kind": "different", "of": [*group]} for group in groups]


def table(rows: Iterable[Iterable[object]], between: str = " ") -> str:
    """An empty cell is a dot."""
    return "\n".join(between.join(str(cell or ".") for cell in row) for row in rows)
