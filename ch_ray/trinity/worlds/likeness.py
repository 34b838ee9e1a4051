"""Whether a world has a real task's layout or solution."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ch_ray.trinity.worlds.design import Specimen

Grid = tuple[str, ...]

_COINCIDENCE = 0.2
"""A small generated instance now and then equals a real one. This share of them may."""
_SHARED_PHRASES = 0.8
_FEWEST_PHRASES = 10
_FEWEST_ACTIONS = 4
_FEWEST_MARKS = 3


def copied(
    code: str, observations: Sequence[str], routes: Sequence[Sequence[str]], specimens: Sequence[Specimen]
) -> str | None:
    """`layout`, `wording` or `solution`. The words tell nothing of the real task."""
    texts = [text for each in specimens for text in each.observations]
    grids = [grid for text in texts for grid in _grids(text)]
    shapes = {_renamed(turned) for grid in grids for turned in _symmetries(grid)}
    wordings = [phrases for text in texts if len(phrases := _phrases(text)) >= _FEWEST_PHRASES]
    solutions = {_folded(route) for each in specimens for route in each.solutions}
    written = "".join(code.split())
    if any(len(set(grid)) >= 4 and all(row in written for row in grid) for grid in grids):
        return "layout"
    matches = {
        "layout": [any(_renamed(grid) in shapes for grid in _grids(text)) for text in observations],
        "wording": [
            any(len(real & own) >= _SHARED_PHRASES * len(real) for real in wordings)
            for own in map(_phrases, observations)
        ],
        "solution": [len(route) >= _FEWEST_ACTIONS and _folded(route) in solutions for route in routes],
    }
    return next((what for what, hits in matches.items() if sum(hits) > _COINCIDENCE * len(hits)), None)


def _grids(text: str) -> Iterator[Grid]:
    """Blocks of rows of one width. An empty board, walled or not, is nobody's layout."""
    for width, block in groupby(("".join(line.split()) for line in text.splitlines()), len):
        if len(rows := tuple(block)) >= 3 and width >= 3:
            inner = "".join(row[1:-1] for row in rows[1:-1])
            if len(inner) - max(map(inner.count, set(inner))) >= min(_FEWEST_MARKS, len(inner) // 4 or 1):
                yield rows


def _symmetries(grid: Grid) -> Iterator[Grid]:
    for _ in range(4):
        grid = tuple("".join(column) for column in zip(*grid[::-1], strict=True))
        yield from (grid, grid[::-1])


def _renamed(grid: Grid) -> tuple[tuple[int, ...], ...]:
    """The same whatever its symbols are."""
    numbers: dict[str, int] = {}
    return tuple(tuple(numbers.setdefault(mark, len(numbers)) for mark in row) for row in grid)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", re.sub(r"Actions left: \d+", "", text).casefold())
    return set(zip(words, words[1:], words[2:], strict=False))


def _folded(route: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(action.casefold().split()) for action in route)
