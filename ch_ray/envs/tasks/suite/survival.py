"""Crafter, on a small world, made reproducible."""

from typing import Any

import crafter
import numpy as np
from PIL import Image

from ch_ray.envs.tasks.suite.shapes import ARROWS, drawn, walk
from ch_ray.envs.tasks.task import Seen, Task

_SIZE = 32
_STAGES = ("collect_wood", "place_table", "make_wood_pickaxe", "collect_stone", "make_stone_pickaxe")
_LEGEND = dict(
    zip(
        "?.,:~^T#cidtfCZSap",
        "unknown grass path sand water lava tree stone coal iron diamond table furnace "  # noqa: SIM905
        "cow zombie skeleton arrow plant".split(),
        strict=True,
    )
)
_MARKS = {kind: mark for mark, kind in _LEGEND.items()}


class _World(crafter.Env):  # type: ignore[misc]
    def _balance_chunk(self, chunk: object, creatures: set[Any]) -> None:
        """It picks the creature to remove from a set, whose order follows addresses in memory."""
        super()._balance_chunk(chunk, sorted(creatures, key=lambda creature: tuple(creature.pos)))

    def _obs(self) -> None:
        """A step draws nothing."""

    def picture(self) -> Image.Image:
        """The noise of night comes from the world's dice, and a look must not roll those."""
        dice, self._world.random = self._world.random, np.random.RandomState(self._step)
        try:
            return Image.fromarray(self.render())
        finally:
            self._world.random = dice


class Crafter(Task):
    goal = "Stay alive, and make a stone pickaxe."
    guide = (
        "A move also turns you. `do` collects or hits what you face. A table takes 2 wood. Beside a table, "
        "a wood pickaxe takes 1 wood, and a stone one 1 wood and 1 stone. Stone needs a wood pickaxe, and "
        f"lava kills. You are @, and {', '.join(f'{mark} is {kind}' for mark, kind in _LEGEND.items())}."
    )
    actions = tuple(crafter.constants.actions)
    budget = 150

    def __init__(self, seed: int) -> None:
        self._env = _World(area=(_SIZE, _SIZE), size=(288, 288), seed=seed)
        self._env.reset()
        while min(map(self._env._world.count, ("tree", "stone"))) < 10:
            self._env.reset()
        self._player = self._env._player
        self._known = [["?"] * _SIZE for _ in range(_SIZE)]
        self._look()

    def _window(self) -> tuple[range, range]:
        """The columns and rows that the picture shows."""
        x, y = self._player.pos
        return range(max(x - 4, 0), min(x + 5, _SIZE)), range(max(y - 3, 0), min(y + 4, _SIZE))

    def _look(self) -> None:
        columns, rows = self._window()
        for y in rows:
            self._known[y][columns.start : columns.stop] = (
                _MARKS[self._env._world[x, y][0]] for x in columns
            )

    def observe(self) -> Seen:
        player, (columns, rows) = self._player, self._window()
        marks = [[*row] for row in self._known]
        for creature in self._env._world.objects:
            x, y = creature.pos
            if creature is not player and x in columns and y in rows:
                marks[y][x] = _MARKS[type(creature).__name__.lower()]
        grid, (x, y) = [*map("".join, marks)], player.pos.tolist()
        view = [grid[row][columns.start : columns.stop] for row in rows]
        facing = next(way for way, step in ARROWS.items() if step == tuple(player.facing))
        held = {name: int(count) for name, count in player.inventory.items() if count}
        text = (
            f"{drawn(view, (x - columns.start, y - rows.start))}\n"
            f"You are at {x, y}, {'asleep' if player.sleeping else f'facing {facing}'}. "
            f"{', '.join(f'{name} {count}' for name, count in held.items())}"
        )
        state = {
            **walk(grid, (x, y), (), "~^T#cidtfCZSap", _LEGEND),
            "moves": {f"move_{way}": step for way, step in ARROWS.items()},
            "facing": player.facing,
            "inventory": held,
        }
        return Seen(text, text, state)

    def act(self, action: str) -> str | None:
        before = dict(self._player.achievements)
        self._env.step(self.actions.index(action))
        self._look()
        done = [name for name, count in self._player.achievements.items() if count > before[name]]
        return f"Done: {', '.join(done)}." if done else None

    def completed(self) -> bool:
        return bool(self._player.achievements[_STAGES[-1]])

    def lost(self) -> bool:
        return self._player.health <= 0 and not self.completed()

    def score(self) -> float:
        return 100 * sum(self._player.achievements[name] > 0 for name in _STAGES) / len(_STAGES)

    def image(self) -> Image.Image:
        return self._env.picture()
