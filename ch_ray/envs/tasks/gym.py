"""Any Gymnasium environment as a task."""

import json
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from PIL import Image

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.task import Seen, Task
from ch_ray.values import Json, shorten

_NUMBER = r"-?[0-9]{1,6}(\.[0-9]{1,6})?"
_ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)


class GymTask(Task):
    """Subclass it with an `id` or a `make`, a `goal`, and `completed`, which may read the attributes below.

    `actions` may name the choices of a discrete space. The player is shown no `info`.
    """

    id: str

    def __init__(self, seed: int) -> None:
        self.env = self.make()
        self.observation, self.info = self.env.reset(seed=seed)
        self.reward = self.total_reward = 0.0
        self.terminated = self.truncated = False
        space, own = self.env.action_space, self.actions or self.pattern
        if isinstance(space, spaces.Discrete):
            self.actions = self.actions or [str(space.start + index) for index in range(space.n)]
            if len(self.actions) != space.n:
                raise ValueError(f"`actions` names {len(self.actions)}, and the environment has {space.n}")
        elif isinstance(space, _ARRAYS) and not own:
            self.pattern = f"{_NUMBER}(,? {_NUMBER}){{{np.prod(space.shape, dtype=int) - 1}}}"
        self.guide = self.guide or _guide(space)

    def make(self) -> gymnasium.Env[Any, Any]:
        """With `render_mode="rgb_array"`, the player is shown its picture."""
        return gymnasium.make(self.id)

    def observe(self) -> str | Seen:
        plain = _plain(self.observation)
        return Seen(f"Observation: {json.dumps(plain)}", state={"observation": plain})

    def act(self, action: str) -> str:
        step = self.env.step(self.read(action))
        self.observation, reward, self.terminated, self.truncated, self.info = step
        self.reward = float(reward)
        self.total_reward += self.reward
        return f"Reward: {self.reward:g}."

    def read(self, action: str) -> object:
        """The environment's action. Raises `IllegalActionError`."""
        space = self.env.action_space
        if isinstance(space, spaces.Discrete):
            return int(space.start) + list(self.actions).index(action)
        try:
            if isinstance(space, spaces.Text):
                return _fitted(space, action)
            numbers = isinstance(space, _ARRAYS)
            return _fitted(space, action.replace(",", " ").split() if numbers else json.loads(action))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise IllegalActionError(_guide(space)) from None

    def lost(self) -> bool:
        return bool(self.terminated or self.truncated) and not self.completed()

    def image(self) -> Image.Image | None:
        parts = self.observation.values() if isinstance(self.observation, dict) else [self.observation]
        drawn = [self.env.render()] if self.env.render_mode == "rgb_array" else parts
        return next((Image.fromarray(np.asarray(each)) for each in drawn if _is_picture(each)), None)

    def close(self) -> None:
        self.env.close()


def _guide(space: spaces.Space[Any]) -> str:
    if isinstance(space, spaces.Discrete):
        return ""
    form = "numbers with spaces between them" if isinstance(space, _ARRAYS) else "JSON"
    return (
        f"An action is {'text' if isinstance(space, spaces.Text) else form}, in {shorten(str(space), 400)}."
    )


def _fitted(space: spaces.Space[Any], value: Any) -> object:  # noqa: ANN401 - it is as the player wrote it
    if isinstance(space, spaces.Dict):
        value = {key: _fitted(part, value[key]) for key, part in space.items()}
    elif isinstance(space, spaces.Tuple):
        value = tuple(_fitted(part, each) for part, each in zip(space, value, strict=True))
    elif isinstance(space, spaces.Box):
        value = np.array(value, float).reshape(space.shape).clip(space.low, space.high).astype(space.dtype)
    elif isinstance(space, _ARRAYS):
        value = np.array(value, space.dtype).reshape(space.shape)
    if value not in space:
        raise ValueError(value)
    return value


def _is_picture(value: object) -> bool:
    """A small array of three bytes a cell is more likely a grid of codes."""
    if not isinstance(value, np.ndarray) or value.dtype != np.uint8:
        return False
    return value.shape[2:] in ((), (3,), (4,)) and value.ndim > 1 and min(value.shape[:2]) >= 32


def _plain(value: object) -> Json:
    if _is_picture(value):
        return "(the picture)"
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return round(value, 4) if np.isfinite(value) else str(value)
    return value if isinstance(value, int | str | None) else str(value)
