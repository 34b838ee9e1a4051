"""A micromouse maze, and new ones in the style of the classic contest."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

from ch_ray.envs.tasks.suite.shapes import Cell

WAYS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
_SIDE = 16
_LOOPS = 14
_LEAST_MOVES = 40


class Maze(NamedTuple):
    """Cells are counted from the top left. Its outer wall is always closed."""

    width: int
    height: int
    gaps: set[frozenset[Cell]]
    """The neighbours with no wall between them."""
    start: Cell
    goals: tuple[Cell, ...]

    def exits(self, cell: Cell) -> dict[str, Cell]:
        return {way: there for way, there in _around(cell) if frozenset((cell, there)) in self.gaps}

    def shortest(self) -> int | None:
        """The fewest moves from the start to a goal."""
        seen, edge, moves = {self.start}, {self.start}, 0
        while edge and edge.isdisjoint(self.goals):
            edge = {there for cell in edge for there in self.exits(cell).values()} - seen
            seen, moves = seen | edge, moves + 1
        return moves if edge else None


def centre(width: int, height: int) -> tuple[Cell, ...]:
    return tuple(sorted(set(product(((width - 1) // 2, width // 2), ((height - 1) // 2, height // 2)))))


def _around(cell: Cell) -> Iterator[tuple[str, Cell]]:
    return ((way, (cell[0] + x, cell[1] + y)) for way, (x, y) in WAYS.items())


def generate(seed: int) -> Maze:
    """The start is a corner that opens north, and the goal is the four middle cells, with one way in.
    Every other post touches a wall, there are several routes, and following a wall finds none."""
    dice = Random(f"micromouse {seed}")
    while True:
        maze = _carve(dice)
        if (maze.shortest() or 0) >= _LEAST_MOVES and not any(
            _follows_to_goal(maze, hand) for hand in (1, -1)
        ):
            return maze


def _carve(dice: Random) -> Maze:
    start, first, goals = (0, _SIDE - 1), (0, _SIDE - 2), centre(_SIDE, _SIDE)
    field = set(product(range(_SIDE), range(_SIDE))) - {start, *goals}
    gaps, trail, left = {frozenset((start, first))}, [start, first], field - {first}
    while left:
        before, here = trail[-2:]
        if not (choices := [there for _, there in _around(here) if there in left]):
            trail.pop()
            continue
        straight = (2 * here[0] - before[0], 2 * here[1] - before[1])
        trail.append(straight if straight in left and dice.random() < 0.3 else dice.choice(choices))
        left.remove(trail[-1])
        gaps.add(frozenset(trail[-2:]))
    pairs = [(cell, there) for cell in sorted(field) for _, there in _around(cell)]
    walls = [pair for pair in pairs if pair[1] in field and frozenset(pair) not in gaps]
    for pair in dice.sample(walls, _LOOPS):
        if not _bares_a_post(pair, gaps):
            gaps.add(frozenset(pair))
    gaps.add(frozenset(dice.choice([pair for pair in pairs if pair[1] in goals])))
    gaps.update(frozenset((cell, there)) for cell in goals for _, there in _around(cell) if there in goals)
    return Maze(_SIDE, _SIDE, gaps, start, goals)


def _bares_a_post(pair: tuple[Cell, Cell], gaps: set[frozenset[Cell]]) -> bool:
    one, other = pair
    for side in (1, -1):
        x, y = side * (other[1] - one[1]), side * (other[0] - one[0])
        beside = (one[0] + x, one[1] + y), (other[0] + x, other[1] + y)
        if gaps.issuperset(map(frozenset, (beside, (one, beside[0]), (other, beside[1])))):
            return True
    return False


def _follows_to_goal(maze: Maze, hand: int) -> bool:
    cell, heading, ways = maze.start, 0, [*WAYS]
    for _ in range(4 * maze.width * maze.height):
        exits = maze.exits(cell)
        heading = next(to for turn in (hand, 0, -hand, 2) if ways[to := (heading + turn) % 4] in exits)
        if (cell := exits[ways[heading]]) in maze.goals:
            return True
    return False
