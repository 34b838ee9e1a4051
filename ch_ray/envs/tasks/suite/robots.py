"""Robots in MuJoCo. An action is one short motion, so these are for skills to drive. They need no display."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from farama_notifications import notifications

from ch_ray.envs.tasks.task import Seen, Task

# Or else its import prints a notice of other robots.
notifications.pop("gymnasium_robotics", None)

_NUMBER = r"-?(1(\.0{1,3})?|0(\.[0-9]{1,3})?)"
_FROM = "from -1 to 1, with at most three decimals"


def _metres(values: Iterable[float]) -> list[float]:
    return [round(float(value), 3) + 0.0 for value in values]


class _Robot(Task):
    name: ClassVar[str]
    success: ClassVar[str]
    """The key of the environment's own verdict."""
    least: ClassVar[float]
    """No instance begins nearer to its target than this."""

    def __init__(self, seed: int) -> None:
        self._env: Any = gymnasium.make(f"gymnasium_robotics:{self.name}").unwrapped
        self._now, _ = self._env.reset(seed=seed)
        while np.linalg.norm(self._now["achieved_goal"] - self._now["desired_goal"]) < self.least:
            self._now, _ = self._env.reset()
        self._arrived = False

    def _readings(self) -> dict[str, Any]:
        raise NotImplementedError

    def observe(self) -> Seen:
        readings = self._readings()
        return Seen("\n".join(f"{name}: {value}" for name, value in readings.items()), state=readings)

    def act(self, action: str) -> None:
        self._now, _, _, _, info = self._env.step(np.array(action.split(), dtype=np.float32))
        self._arrived = bool(info[self.success])

    def completed(self) -> bool:
        return self._arrived

    def close(self) -> None:
        self._env.close()


class _Fetch(_Robot):
    guide = (
        f"An action is four numbers {_FROM}, such as `0.5 0 -1 0`: the gripper's motion in x, y and z (up), "
        "and 1 to open it or -1 to close it. A motion of 1 is about 3 cm. Positions are in metres."
    )
    pattern = f"{_NUMBER}( {_NUMBER}){{3}}"
    success, least, budget = "is_success", 0.1, 100

    def _readings(self) -> dict[str, Any]:
        sensed = self._now["observation"]
        readings: dict[str, Any] = {
            "gripper": _metres(sensed[:3]),
            "target": _metres(self._now["desired_goal"]),
        }
        if self._env.has_object:
            readings |= {"object": _metres(sensed[3:6]), "opening": _metres([sum(sensed[9:11])])[0]}
        return readings


class Reach(_Fetch):
    name, budget = "FetchReach-v4", 30
    goal = "Bring the gripper within 5 cm of the target."


class Push(_Fetch):
    name = "FetchPush-v4"
    goal = "Push the object, a 5 cm cube, to within 5 cm of the target. The gripper stays closed."


class PickAndPlace(_Fetch):
    name = "FetchPickAndPlace-v4"
    goal = "Grip the object, a 5 cm cube, and bring it within 5 cm of the target, which may be in the air."


class PointMaze(_Robot):
    name, success, least, budget = "PointMaze_Medium-v3", "success", 2.0, 100
    goal = "Roll the ball through the maze to within 0.45 of the target."
    guide = (
        f"An action is two numbers {_FROM}, such as `0.5 -1`: a force in x and y, for five ticks. On the map "
        "# is a wall and a cell is 1 wide. The middle of the map is 0 0, x grows to the right and y upwards."
    )
    pattern = f"{_NUMBER} {_NUMBER}"
    _building = threading.Lock()

    def __init__(self, seed: int) -> None:
        # It writes its model to a temporary file, names that by the time, and leaves it there.
        with self._building:
            super().__init__(seed)
            Path(self._env.tmp_xml_file_path).unlink(missing_ok=True)

    def _readings(self) -> dict[str, Any]:
        ball, velocity = self._now["observation"].reshape(2, 2)
        return {
            "ball": _metres(ball),
            "velocity": _metres(velocity),
            "target": _metres(self._now["desired_goal"]),
        }

    def observe(self) -> Seen:
        text, _, state = super().observe()
        board = ["".join(".#"[cell] for cell in row) for row in self._env.maze.maze_map]
        return Seen("\n".join([*board, text]), text, {**state, "board": board})

    def act(self, action: str) -> None:
        for _ in range(5):
            if not self._arrived:
                super().act(action)
