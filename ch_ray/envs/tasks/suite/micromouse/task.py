"""Search a maze by touch, then make a fast run through it."""

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.suite.micromouse.maze import WAYS, Maze, generate
from ch_ray.envs.tasks.suite.shapes import Cell, walk
from ch_ray.envs.tasks.task import Seen, Task

_SLACK = 1.25
_LEGEND = {"?": "unknown", ".": "floor", "#": "wall", "G": "goal"}


def _spot(cell: Cell) -> Cell:
    """On the grid, which has a row or column for the walls between every two of cells."""
    return 2 * cell[0] + 1, 2 * cell[1] + 1


class Micromouse(Task):
    goal = (
        "Search the maze, and make a run from the start to the goal that is at most a quarter longer "
        "than the shortest route."
    )
    guide = (
        "A move goes one cell, and you sense only the walls of your own. Reaching the goal, or `restart`, "
        "puts you back at the start for a new run. x grows to the east and y to the south."
    )
    actions = (*WAYS, "restart")

    def __init__(self, seed: int, maze: Maze | None = None) -> None:
        self._maze = maze = maze or generate(seed)
        self.budget = max(2 * maze.width * maze.height, 50)
        self._shortest = maze.shortest() or 0
        self._known = [
            [
                "#" if not (x % 2 or y % 2) else "." if x % 2 and y % 2 else "?"
                for x in range(2 * maze.width + 1)
            ]
            for y in range(2 * maze.height + 1)
        ]
        for x, y in map(_spot, maze.goals):
            self._known[y][x] = "G"
        self._runs: list[int] = []
        self._enter(maze.start, 0)

    def _enter(self, cell: Cell, moves: int) -> None:
        self._cell, self._moves, (x, y), exits = cell, moves, _spot(cell), self._maze.exits(cell)
        for way, (dx, dy) in WAYS.items():
            self._known[y + dy][x + dx] = "." if way in exits else "#"

    def observe(self) -> Seen:
        maze, exits = self._maze, [*self._maze.exits(self._cell)]
        brief = f"At {self._cell}. Open: {', '.join(exits)}. Goal: {maze.goals[0]}"
        more = "".join(f", {goal}" for goal in maze.goals[1:])
        best = f" Best run: {min(self._runs)} moves." if self._runs else ""
        state = {
            **walk([*map("".join, self._known)], _spot(self._cell), map(_spot, maze.goals), "#", _LEGEND),
            "moves": {way: (2 * x, 2 * y) for way, (x, y) in WAYS.items()},
            "legal_actions": [*exits, "restart"],
            "runs": self._runs,
        }
        text = (
            f"{brief}{more}.\nThe maze is {maze.width} by {maze.height}. This run: {self._moves} moves.{best}"
        )
        return Seen(text, brief, state)

    def act(self, action: str) -> str | None:
        maze, exits = self._maze, self._maze.exits(self._cell)
        if action == "restart":
            self._enter(maze.start, 0)
            return None
        if action not in exits:
            raise IllegalActionError(f"There is a wall to the {action}.")
        self._enter(exits[action], self._moves + 1)
        if self._cell not in maze.goals:
            return None
        self._runs.append(self._moves)
        if self.completed():
            return f"You reached the goal in {self._moves} moves."
        self._enter(maze.start, 0)
        return f"You reached the goal in {self._runs[-1]} moves, which is too slow. Run again."

    def completed(self) -> bool:
        return any(moves <= _SLACK * self._shortest for moves in self._runs)

    def score(self) -> float:
        """The shortest route as a share of the best run."""
        return (
            100.0
            if self.completed()
            else max((100 * self._shortest / moves for moves in self._runs), default=0)
        )
