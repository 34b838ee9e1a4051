"""Plays a task at random, to find where it breaks what a run relies on."""

from collections.abc import Callable
from contextlib import closing, suppress
from itertools import takewhile
from random import Random
from typing import cast

from ch_ray.envs.protocol import IllegalActionError, Restorable, StaleSnapshotError
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.episodes import Instance
from ch_ray.errors import RunError

_ACTIONS = 20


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
        actions, hashes = _wander(task, Random(seed))
        with closing(make(seed)) as twin:
            _follow(twin, actions, hashes)
        if not isinstance(task, Restorable):
            return f"{name} took {len(actions)} random actions alike twice"
        with closing(make(seed)) as twin:
            try:
                cast("Restorable", twin).restore(task.snapshot())
            except StaleSnapshotError:
                raise RunError(f"A snapshot of {name} restores less than it shows.") from None
    return f"{name} took {len(actions)} random actions alike twice, and restored a snapshot"


def _wander(task: Instance, dice: Random) -> tuple[list[str], list[str]]:
    actions, hashes = [], [task.state_hash()]
    for _ in takewhile(lambda _: not task.is_over(), range(_ACTIONS)):
        with suppress(IllegalActionError):
            task.act(action := random_action(task.spec, task.observe(frame=False), dice))
            actions.append(action)
            hashes.append(task.state_hash())
    return actions, hashes


def _follow(twin: Instance, actions: list[str], hashes: list[str]) -> None:
    for number, wanted in enumerate(hashes):
        if number:
            twin.act(actions[number - 1])
        if twin.state_hash() != wanted:
            raise RunError(
                f"Two episodes of {twin.spec.name} with one seed differ after {number} actions. Draw only on "
                "`random.Random(seed)`, or set `repeatable = False`."
            )
