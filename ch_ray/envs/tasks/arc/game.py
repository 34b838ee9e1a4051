"""An ARC-AGI-3 game as a task. The game runs in a process of its own."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from PIL import Image

from ch_ray.envs.tasks.arc.download import find_download
from ch_ray.envs.tasks.process import ProcessTask
from ch_ray.envs.tasks.task import Seen
from ch_ray.errors import UsageError

PYTHON = "CH_RAY_ARC_PYTHON"
"""Names an interpreter that has arcengine, where this one has not."""

_COLOURS = bytes.fromhex(
    "FFFFFF CCCCCC 999999 666666 333333 000000 E53AA3 FF7BCC "
    "F93C31 1E93FF 88D8F1 FFDC00 FF851B 921231 4FCC30 A356D6"
)
_BUDGET_IN_BASELINES = 5
_BEST_LEVEL = 115
_ZOOM = 8


class ArcGame(ProcessTask):
    goal = "Win every level, in few actions. The rules are for you to find out."
    guide = (
        "ACTION1 to ACTION4 usually go up, down, left and right. `ACTION6 X Y` clicks a cell, from 0 to 63. "
        "RESET begins the level again. The screen is 64 rows of 64 colours, each a hexadecimal digit."
    )
    pattern = r"RESET|ACTION[1-57]|ACTION6 (6[0-3]|[1-5]?[0-9]) (6[0-3]|[1-5]?[0-9])"
    budget = 1000

    def __init__(self, folder: str, seed: int) -> None:
        file, name, self._baselines = find_download(folder)
        self.command = [_python(), "-P", str(Path(__file__).with_name("host.py")), str(file), name]
        self.budget = _BUDGET_IN_BASELINES * sum(self._baselines) or self.budget
        self._spent = [0]
        """The actions of each level that was won, and then of the next."""
        super().__init__(seed)

    def observe(self) -> Seen:
        state = self.answer.state
        offered = ["RESET"] if state["game_over"] else cast("list[str]", state["available"])
        heading = f"Levels won: {self._won} of {state['levels']}. Actions: {', '.join(offered)}."
        return Seen("\n".join([heading, *self._rows]), heading, state)

    def act(self, action: str) -> str:
        before = self._rows, self._won
        super().act(action)
        self._spent[-1] += 1
        self._spent += [0] * (self._won + 1 - len(self._spent))
        if self.answer.state["game_over"]:
            return "The level is lost."
        if self._won > before[1]:
            return "The level is won."
        return "Nothing changed." if self._rows == before[0] else "The screen changed."

    def score(self) -> float:
        """ARC's: a level scores the square of baseline over actions, and weighs as much as its number."""
        levels = cast("int", self.answer.state["levels"])
        won = self._spent[:-1][:levels]
        weights, most = levels * (levels + 1), 100 * len(won) * (len(won) + 1)
        if len(self._baselines) < len(won):
            return most / weights
        each = (
            min(100 * (base / max(spent, 1)) ** 2, _BEST_LEVEL)
            for base, spent in zip(self._baselines, won, strict=False)
        )
        return min(sum(2 * number * score for number, score in enumerate(each, 1)), most) / weights

    def image(self) -> Image.Image:
        rows = self._rows
        image = Image.frombytes(
            "P", (len(rows[0]), len(rows)), bytes(int(cell, 16) for cell in "".join(rows))
        )
        image.putpalette(_COLOURS)
        return image.resize((image.width * _ZOOM, image.height * _ZOOM), Image.Resampling.NEAREST)

    @property
    def _rows(self) -> list[str]:
        return cast("list[str]", self.answer.state["board"])

    @property
    def _won(self) -> int:
        return cast("int", self.answer.state["levels_completed"])


def _python() -> str:
    if not (python := os.environ.get(PYTHON)) and not find_spec("arcengine"):
        raise UsageError(
            "ARC-AGI-3 games need arcengine, which needs Python 3.12 or later: pip install '.[arc]' "
            f"in a clone, or set {PYTHON} to another Python that has it."
        )
    return python or sys.executable
