"""MiniGrid and BabyAI: a walker that turns, and sees only what is ahead of it."""

import os
from itertools import product
from random import Random
from typing import Any, ClassVar

import gymnasium
from PIL import Image

from ch_ray.envs.tasks.suite.dice import isolate, lending
from ch_ray.envs.tasks.suite.shapes import Cell, cells_of, drawn, point, walk
from ch_ray.envs.tasks.task import Seen, Task

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# This also registers the levels.
isolate("minigrid.envs.babyai.core.roomgrid_level")

_LEGEND = {
    "?": "unknown",
    ".": "floor",
    "#": "wall",
    "G": "goal",
    "~": "lava",
    "/": "open door",
    "D": "closed door",
    "L": "locked door",
    "k": "key",
    "o": "ball",
    "b": "box",
}
_MARKS = {kind: mark for mark, kind in _LEGEND.items()}
_GROUND = ("floor", "wall", "lava")
_WALKING = "`left` and `right` turn you, and `forward` takes a step. "
_HANDLING = "`pickup`, `drop` and `toggle` (open or close) act on the cell ahead. You can carry one thing. "
_MAP = "On the map you are ^, >, v or <, x grows to the right and y downwards, and " + ", ".join(
    f"{mark} is {kind}" for mark, kind in _LEGEND.items()
)


def _kind(thing: Any) -> str:  # noqa: ANN401
    if thing is None:
        return "floor"
    if thing.type != "door":
        return str(thing.type)
    return "open door" if thing.is_open else "locked door" if thing.is_locked else "closed door"


class _Walk(Task):
    level: ClassVar[str]
    options: ClassVar[dict[str, Any]] = {}
    remembers: ClassVar[bool] = True
    """The map keeps each cell as it was last seen."""
    goal = "Reach the green goal."
    guide = f"{_WALKING}{_MAP}."
    actions: tuple[str, ...] = ("left", "right", "forward")

    def __init__(self, seed: int) -> None:
        with lending(Random(seed)):
            made = gymnasium.make(self.level, max_steps=self.budget + 1, **self.options)
            self._env: Any = made.unwrapped
            self._env.reset(seed=seed)
        self._known: dict[Cell, tuple[str, str]] = {}
        self._won: bool | None = None
        self._look()

    def _look(self) -> None:
        env, size = self._env, self._env.agent_view_size
        self._known = self._known if self.remembers else {}
        _, visible = env.gen_obs_grid()
        for across, down in product(range(size), repeat=2):
            x, y = map(
                int, env.agent_pos + env.dir_vec * (size - 1 - down) + env.right_vec * (across - size // 2)
            )
            if visible[across, down] and 0 <= x < env.width and 0 <= y < env.height:
                thing = env.grid.get(x, y)
                self._known[x, y] = _kind(thing), str(thing.color) if thing else ""

    def observe(self) -> Seen:
        env, known = self._env, self._known
        here, facing = (int(env.agent_pos[0]), int(env.agent_pos[1])), env.dir_vec.tolist()
        grid = [
            "".join(_MARKS[known.get((x, y), ("unknown",))[0]] for x in range(env.width))
            for y in range(env.height)
        ]
        things = sorted(
            (cell for cell, (kind, _) in known.items() if kind not in _GROUND),
            key=lambda cell: (abs(cell[0] - here[0]) + abs(cell[1] - here[1]), cell),
        )
        carrying = f"{env.carrying.color} {env.carrying.type}" if env.carrying else None
        ahead = self._name((here[0] + facing[0], here[1] + facing[1]))
        head = f"Mission: {env.mission}.\n{f'You carry a {carrying}. ' if carrying else ''}Ahead: {ahead}."
        listed = "".join(f"\n{self._name(cell)} at {cell}" for cell in things)
        near = "".join(f" {self._name(cell)}: {self._bearing(cell)}." for cell in things[:3])
        state = {
            **walk(grid, here, cells_of(grid, "G"), "#~DLkob", _LEGEND),
            "facing": facing,
            "turns": {way: way for way in ("left", "right", "forward")},
            "mission": env.mission,
            "objects": [{"kind": known[cell][0], "colour": known[cell][1], **point(cell)} for cell in things],
            "carrying": carrying,
        }
        text = f"{head}\n{drawn(grid, here, '>v<^'[env.agent_dir])}\nYou are at {here}.{listed}"
        return Seen(text, head + near, state)

    def _name(self, cell: Cell) -> str:
        kind, colour = self._known[cell]
        return kind if kind in _GROUND else f"{colour} {kind}"

    def _bearing(self, cell: Cell) -> str:
        env = self._env
        offset = (cell[0] - env.agent_pos[0], cell[1] - env.agent_pos[1])
        ways = ((env.dir_vec @ offset, "ahead", "behind"), (env.right_vec @ offset, "right", "left"))
        return ", ".join(f"{abs(far)} {to if far > 0 else fro}" for far, to, fro in ways if far) or "here"

    def act(self, action: str) -> None:
        _, reward, ended, _, _ = self._env.step(self._env.actions[action])
        self._won = bool(reward > 0) if ended else None
        self._look()

    def completed(self) -> bool:
        return self._won is True

    def lost(self) -> bool:
        return self._won is False

    def image(self) -> Image.Image:
        view = Image.fromarray(self._env.get_frame(tile_size=16, agent_pov=True))
        return view.resize((2 * view.width, 2 * view.height), Image.Resampling.NEAREST)


class _Handling(_Walk):
    goal = "Carry out the mission."
    guide = f"{_WALKING}{_HANDLING}{_MAP}."
    actions = (*_Walk.actions, "pickup", "drop", "toggle")


class FourRooms(_Walk):
    level, budget = "MiniGrid-FourRooms-v0", 100


class LavaCrossing(_Walk):
    level, budget = "MiniGrid-LavaCrossingS9N1-v0", 40
    goal = "Reach the green goal. A step into lava loses."


class DynamicObstacles(_Walk):
    level, budget, remembers = "MiniGrid-Dynamic-Obstacles-6x6-v0", 40, False
    goal = "Reach the green goal. The balls move, and a step into a ball or a wall loses."


class MemoryCorridor(_Walk):
    level, budget, remembers = "MiniGrid-MemoryS11-v0", 40, False
    goal = (
        "See what lies in the room at the left end of the corridor. Then, at the right end, "
        "step next to the thing of the same kind. The other one loses."
    )


class DoorKey(_Handling):
    level, budget = "MiniGrid-DoorKey-8x8-v0", 60


class RedBlueDoors(_Handling):
    level, budget = "MiniGrid-RedBlueDoors-6x6-v0", 40
    goal = "Open the red door, then the blue one. The other order loses."


class GoTo(_Handling):
    level, budget = "BabyAI-GoToLocal-v0", 25
    goal = "Carry out the mission: you are at a thing when it is in the cell ahead."


class PutNext(_Handling):
    level, budget = "BabyAI-PutNextLocal-v0", 50


class FindObject(_Handling):
    level, budget = "BabyAI-Pickup-v0", 150
    options: ClassVar[dict[str, Any]] = {"num_rows": 2, "num_cols": 2}
    goal = "Search the rooms for the thing that the mission describes, and pick it up."
