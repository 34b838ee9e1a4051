"""A world as a `Task`."""

import threading
from collections.abc import Callable
from functools import partial

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.generated.engine import Engine, Trip, View
from ch_ray.envs.tasks.generated.world import World, WorldError
from ch_ray.envs.tasks.task import Seen, Task
from ch_ray.errors import RunError, UsageError
from ch_ray.sandbox.sandbox import SANDBOXES
from ch_ray.sandbox.settings import SandboxSettings

_LINGER_SECONDS = 3
"""An episode is closed just before the next is made, and a new sandbox costs more than most episodes."""


def world_maker(task: str, file: bytes, limits: SandboxSettings | None) -> Callable[[int], Task]:
    """From a seed to an instance. Raises `UsageError`."""
    try:
        return partial(WorldTask, task, World.read(file), limits or SandboxSettings())
    except WorldError as error:
        raise UsageError(f"task={task} is not a world: {error}. docs/trinity.md shows one.") from None


class WorldTask(Task):
    """Its state is its seed and its actions, which the sandbox plays from the start at each action."""

    def __init__(self, task: str, world: World, limits: SandboxSettings, seed: int) -> None:
        self._task, self._seed, self._limits = task, seed, limits
        self._taken: tuple[str, ...] = ()
        sandbox, self._open = SANDBOXES.enter(limits), True
        try:
            self._engine = Engine(world, sandbox)
            self._view = self._after(())
        except BaseException as error:
            self.close()
            if isinstance(error, WorldError):
                raise UsageError(f"task={task} cannot be played: {_briefly(error)}") from None
            raise
        rules = self._engine.rules
        self.goal, self.guide, self.budget = rules.goal, rules.guide, rules.budget
        self.actions, self.pattern = rules.actions, rules.pattern

    def observe(self) -> Seen:
        return Seen(self._view.text, self._view.brief, self._view.state)

    def act(self, action: str) -> str:
        try:
            self._view = self._after((*self._taken, action))
        except WorldError as error:
            raise RunError(f"task={self._task} failed: {_briefly(error)}") from None
        self._taken += (action,)
        if self._view.refused:
            raise IllegalActionError(self._view.feedback)
        return self._view.feedback

    def completed(self) -> bool:
        return self._view.won

    def lost(self) -> bool:
        return self._view.lost

    def close(self) -> None:
        if self._open:
            self._open = False
            leave_sandbox(self._limits)

    def _after(self, actions: tuple[str, ...]) -> View:
        [outcome] = self._engine.play(
            [Trip(seed=self._seed, budget=len(actions), actions=actions, watched="last")]
        )
        if outcome.view is None:
            raise WorldError("it showed nothing")
        return outcome.view


def leave_sandbox(limits: SandboxSettings) -> None:
    """In a moment, and without waiting for it."""

    def leave() -> None:
        if last := SANDBOXES.leave(limits):
            last.close()

    timer = threading.Timer(_LINGER_SECONDS, leave)
    timer.daemon = True
    timer.start()


def _briefly(error: WorldError) -> str:
    """A traceback's last place and last line."""
    lines = str(error).splitlines()
    places = [line.partition(", ")[2] for line in lines if line.startswith("  File ")]
    return ": ".join([*places[-1:], lines[-1].rstrip(".")]) + "."
