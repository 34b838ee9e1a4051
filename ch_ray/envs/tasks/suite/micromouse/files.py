"""Reads a maze as a drawing in text, as lines of `x y N E S W` (.num), or as a byte a cell (.maz)."""

import codecs
import re
from collections.abc import Mapping
from itertools import product
from math import isqrt

from ch_ray.envs.tasks.suite.micromouse.maze import WAYS, Maze, centre
from ch_ray.envs.tasks.suite.shapes import Cell
from ch_ray.errors import UsageError

_MOST_CELLS = 64
_MOST_BYTES = 256 << 10
_OUTER_WALL = re.compile(r"( *)([^\s|-])(-+)(?:\2\3)*\2")
_NUMBERS = re.compile(r"\s*([0-9]{1,9})[\s,]+([0-9]{1,9})((?:[\s,]+[01]){4})\s*")


class _BadMazeError(Exception):
    pass


def read_maze(data: bytes, name: str) -> Maze:
    """With no S it starts at the bottom left, and with no G its goal is the middle. Raises `UsageError`."""
    try:
        maze = _parse(data)
        if maze.start in maze.goals:
            raise _BadMazeError("starts in its goal")
        if maze.shortest() is None:
            raise _BadMazeError("has no route from its start to its goal, which is G or else the middle")
    except _BadMazeError as error:
        raise UsageError(f"maze={name} {error}. docs/tasks.md shows what a maze file holds.") from None
    return maze


def _parse(data: bytes) -> Maze:
    if len(data) > _MOST_BYTES:
        raise _BadMazeError(f"is over the limit of {_MOST_BYTES >> 10} KB")
    side = isqrt(len(data))
    if side in (16, 32) and side * side == len(data) and max(data) < 16:
        return _from_sides({divmod(index, side): byte for index, byte in enumerate(data)})
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    lines = [line.rstrip() for line in text.replace("\xa0", " ").expandtabs().splitlines()]
    if any(map(_OUTER_WALL.fullmatch, lines)):
        return _from_drawing(lines)
    if not (rows := [*filter(None, map(_NUMBERS.fullmatch, lines))]):
        raise _BadMazeError("is not a maze: it has no outer wall such as `o---o---o`")
    return _from_sides({(int(row[1]), int(row[2])): int(re.sub(r"\D", "", row[3])[::-1], 2) for row in rows})


def _check_size(width: int, height: int) -> None:
    if max(width, height) > _MOST_CELLS:
        raise _BadMazeError(f"is {width} by {height} cells, over the limit of {_MOST_CELLS} a side")


def _from_sides(walls: Mapping[Cell, int]) -> Maze:
    """Cells are counted from the bottom left, with a bit for each wall, from north clockwise."""
    width, height = (1 + max(cell[axis] for cell in walls) for axis in (0, 1))
    _check_size(width, height)
    if len(walls) < width * height:
        raise _BadMazeError(f"has only {len(walls)} of its {width} by {height} cells")
    sides = {(x, height - 1 - y): bits for (x, y), bits in walls.items()}
    gaps = {
        frozenset(((x, y), (x + dx, y + dy)))
        for (x, y), (bit, (dx, dy)) in product(sides, enumerate(WAYS.values()))
        if not (sides[x, y] >> bit & 1 or sides.get((x + dx, y + dy), 15) >> (bit + 2) % 4 & 1)
    }
    return Maze(width, height, gaps, (0, height - 1), centre(width, height))


def _from_drawing(lines: list[str]) -> Maze:
    """Lines above and below it, such as a title, are passed over."""
    first, top = next(
        (index, wall) for index, line in enumerate(lines) if (wall := _OUTER_WALL.fullmatch(line))
    )
    indent, post, pitch = len(top[1]), top[2], len(top[3]) + 1
    last = max(index for index, line in enumerate(lines) if line == top[0])
    numbered = [(number, line) for number, line in enumerate(lines[first : last + 1], first + 1) if line]
    width, height = (len(top[0]) - indent) // pitch, len(numbered) // 2
    _check_size(width, height)
    if not height or any(line.startswith((top[1] + "|", top[1] + post + "-")) for line in lines[last + 1 :]):
        raise _BadMazeError("has no bottom wall like its top one: it may be cut short")
    for index, (number, line) in enumerate(numbered):
        if len(line) != len(top[0]) or line[indent] != (post, "|")[index % 2]:
            raise _BadMazeError(f"is out of line with its top wall at line {number}")
    rows = [line[indent:] for _, line in numbered]
    gaps, marked = set(), dict[str, list[Cell]](S=[], G=[])
    for x, y in product(range(width), range(height)):
        inside = slice(x * pitch + 1, (x + 1) * pitch)
        if x and rows[2 * y + 1][x * pitch] != "|":
            gaps.add(frozenset(((x - 1, y), (x, y))))
        if y and "-" not in rows[2 * y][inside]:
            gaps.add(frozenset(((x, y - 1), (x, y))))
        marked.get(rows[2 * y + 1][inside].strip().upper(), []).append((x, y))
    if len(marked["S"]) > 1:
        raise _BadMazeError(f"has {len(marked['S'])} starts, and may have one")
    start = (*marked["S"], (0, height - 1))[0]
    return Maze(width, height, gaps, start, tuple(marked["G"]) or centre(width, height))
