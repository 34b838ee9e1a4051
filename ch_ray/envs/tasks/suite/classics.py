"""Gymnasium's own environments. Their observations are bare numbers, which are put into words here."""

from typing import Any

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.suite.shapes import ARROWS, cells_of, drawn, walk
from ch_ray.envs.tasks.task import Seen, Task


class _Classic(Task):
    """Its actions are in the environment's order."""

    def __init__(self, name: str, seed: int, **options: Any) -> None:  # noqa: ANN401
        self._env: Any = gymnasium.make(name, **options).unwrapped
        self._now, _ = self._env.reset(seed=seed)
        self._reward, self._ended = 0.0, False

    def act(self, action: str) -> None:
        self._now, self._reward, self._ended, _, _ = self._env.step(self.actions.index(action))

    def completed(self) -> bool:
        return bool(self._ended)

    def _rows(self) -> list[str]:
        return [b"".join(row).decode() for row in self._env.desc]


class FrozenLake(_Classic):
    goal = "Cross the ice to G."
    guide = "You are @. A dot is ice, which is not slippery. H is a hole, and a step into one loses."
    actions = ("left", "down", "right", "up")
    budget = 25

    def __init__(self, seed: int) -> None:
        super().__init__("FrozenLake-v1", seed, desc=generate_random_map(6, 0.75, seed), is_slippery=False)

    def observe(self) -> Seen:
        grid = [row.replace("S", ".").replace("F", ".") for row in self._rows()]
        here = divmod(int(self._now), 6)[::-1]
        state = walk(grid, here, cells_of(grid, "G"), "H", {".": "floor", "H": "hole", "G": "goal"})
        return Seen(drawn(grid, here), drawn(grid, here), {**state, "moves": ARROWS})

    def completed(self) -> bool:
        return self._reward > 0

    def lost(self) -> bool:
        return self._ended and not self.completed()


class Taxi(_Classic):
    goal = "Pick the passenger up, and drop them off where they want to go."
    guide = (
        "You are @, and R, G, Y and B are the stops. A move goes two characters across or one down, and "
        "cannot cross #. Use `pickup` and `dropoff` on a stop."
    )
    actions = ("down", "up", "right", "left", "pickup", "dropoff")
    budget = 30

    def __init__(self, seed: int) -> None:
        super().__init__("Taxi-v4", seed)

    def observe(self) -> Seen:
        row, column, passenger, destination = self._env.decode(self._now)
        grid = [line.translate(str.maketrans("+-| :", "###..")) for line in self._rows()]
        here, waits, wants = (
            (2 * int(column) + 1, int(row) + 1),
            "RGYB "[passenger].strip(),
            "RGYB"[destination],
        )
        legend = {".": "floor", "#": "wall", **dict.fromkeys("RGYB", "stop")}
        state = {
            **walk(grid, here, cells_of(grid, waits or wants), "#", legend),
            "moves": {way: (2 * x, y) for way, (x, y) in ARROWS.items()},
            "passenger": waits or "aboard",
            "destination": wants,
        }
        stop = f" You are on {mark}." if (mark := grid[here[1]][here[0]]) != "." else ""
        words = f"The passenger is {f'at {waits}' if waits else 'aboard'}, and wants to go to {wants}.{stop}"
        text = f"{drawn(grid, here)}\n{words}"
        return Seen(text, text, state)

    def act(self, action: str) -> None:
        super().act(action)
        if self._reward == -10:
            raise IllegalActionError(f"There can be no {action} here.")


class MountainCar(_Classic):
    goal = "Drive out of the valley, to position 0.5 on the right. The engine is too weak to climb at once."
    guide = "An action drives `left` or `right`, or lets you `coast`, for five ticks. The bottom is at -0.5."
    actions = ("left", "coast", "right")
    budget = 40

    def __init__(self, seed: int) -> None:
        super().__init__("MountainCar-v0", seed)

    def observe(self) -> Seen:
        return _readings(("position", "velocity"), self._now)

    def act(self, action: str) -> None:
        for _ in range(5):
            if not self._ended:
                super().act(action)


class CartPole(_Classic):
    goal = "For 100 pushes, keep the pole's angle within 0.21 of 0, and the cart's position within 2.4."
    guide = "An action pushes the cart `left` or `right`. All four readings are positive to the right."
    actions = ("left", "right")
    budget = 105

    def __init__(self, seed: int) -> None:
        super().__init__("CartPole-v1", seed)
        self._pushes = 0

    def observe(self) -> Seen:
        return _readings(("position", "velocity", "angle", "spin"), self._now)

    def act(self, action: str) -> None:
        super().act(action)
        self._pushes += 1

    def completed(self) -> bool:
        return self._pushes == 100 and not self._ended

    def lost(self) -> bool:
        return bool(self._ended)


def _readings(names: tuple[str, ...], values: list[float]) -> Seen:
    readings = {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}
    return Seen(
        ", ".join(f"{name} {value:g}" for name, value in readings.items()), state={"readings": readings}
    )
