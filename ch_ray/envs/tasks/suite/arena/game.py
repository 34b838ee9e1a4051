"""A TextArena game as a task. The rules and the verdict are TextArena's; the budget and words are ours."""

from random import Random
from typing import Any, ClassVar, NoReturn

from textarena.envs.registration import ENV_REGISTRY, make

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.suite.dice import isolate, lending
from ch_ray.envs.tasks.task import Task


def _refuse(*given: object, reason: str = "", reward: object = None) -> NoReturn:
    """TextArena would end the game at the second invalid move, and in some games pay for it."""
    raise IllegalActionError(reason or str(given[-1]))


class Game(Task):
    game: ClassVar[str]
    """Its id in TextArena."""
    players: ClassVar[int] = 1

    def __init__(self, seed: int, **options: object) -> None:
        name, self._dice = f"{self.game}-raw", Random(seed)
        isolate("textarena.core", ENV_REGISTRY[name].entry_point.partition(":")[0])
        with lending(self._dice):
            self._env = make(name, **options)
            self._env.reset(num_players=self.players, seed=seed)
        self._env.state.set_invalid_move = _refuse

    @property
    def _state(self) -> dict[str, Any]:
        """With the secrets in it."""
        state: dict[str, Any] = self._env.state.game_state
        return state

    @property
    def _reward(self) -> float | None:
        """None until the game ends."""
        return self._env.state.rewards[0] if self._env.state.done else None

    def _send(self, move: str) -> None:
        with lending(self._dice):
            self._env.step(f"[{move}]")

    def act(self, action: str) -> str | None:
        self._send(action)
        return None

    def completed(self) -> bool:
        return self._reward == 1

    def lost(self) -> bool:
        return self._reward is not None and not self.completed()
