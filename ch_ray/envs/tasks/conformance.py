"""Plays a task at random, to find where it breaks what a run relies on."""

from collections.abc import Callable
from contextlib import closing, suppress
from random import Random
from typing import cast

from ch_ray.envs.protocol import IllegalActionError, Restorable, StaleSnapshotError
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.episodes import Instance
from ch_ray.errors import RunError
from ch_ray.values import counted

_ACTIONS = 20
_TWINS = 8
"""A task with few instances may draw the same one twice by chance."""


def check_task(make: Callable[[int], Instance], seed: int) -> str:
    """Says what holds. Raises `RunError` for what does not. A task that cannot be repeated may be a real
    machine, so it is looked at and never moved."""
    with closing(make(seed)) as task:
        name, before = task.spec.name, task.state_hash()
        task.observe()
        if task.is_over():
            raise RunError(f"{name} is over before any action, so there is nothing to play.")
        if task.state_hash() != before:
            raise RunError(f"Looking at {name} changes it. `observe`, `image` and `score` must only read.")
        if not task.spec.repeatable:
            return f"{name} opened. It cannot be repeated, so it was not moved, and has no replay or fork"
        for _ in range(_TWINS):
            with closing(make(seed)) as twin:
                _require_alike(task, twin, 0)
        with closing(make(seed)) as twin:
            took = f"{name} took {counted(_wander(task, twin, Random(seed)), 'random action')} alike twice"
        if not isinstance(task, Restorable):
            return took
        with closing(make(seed)) as twin:
            try:
                cast("Restorable", twin).restore(task.snapshot())
            except StaleSnapshotError:
                raise RunError(f"A snapshot of {name} restores less than it shows.") from None
    return f"{took}, and restored a snapshot"


def _wander(task: Instance, twin: Instance, dice: Random) -> int:
    """They take turns, as the episodes of a sweep do, so that dice or state which they share show."""
    count = 0
    while True:
        _require_alike(task, twin, count)
        if task.is_over() or count == _ACTIONS:
            return count
        action, count = random_action(task.spec, task.observe(frame=False), dice), count + 1
        for each in (task, twin):
            with suppress(IllegalActionError):
                each.act(action)


def _require_alike(task: Instance, twin: Instance, actions: int) -> None:
    if twin.state_hash() != task.state_hash():
        raise RunError(
            f"Two episodes of {twin.spec.name} with one seed differ after {counted(actions, 'action')}. "
            "Draw only on a `random.Random(seed)` of its own, and keep no state in its class, "
            "or set `repeatable = False`."
        )
