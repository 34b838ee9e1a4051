"""Opens the `Task` that `task=` names in a user's file or module."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import wraps
from inspect import isabstract
from numbers import Real
from typing import Any, cast

from PIL.Image import Image

from ch_ray.envs.own_code import fault_in, load_code
from ch_ray.envs.protocol import IllegalActionError, StaleSnapshotError
from ch_ray.envs.settings import source_and_name
from ch_ray.envs.tasks.task import Seen, Task
from ch_ray.errors import RunError, UsageError

_METHODS = ("observe", "act", "completed", "lost", "score", "image", "close", "snapshot", "restore")
_RETURNS: dict[str, tuple[tuple[type, ...], str]] = {
    "observe": ((str, Seen), "a text or a `Seen`"),
    "score": ((Real,), "a number"),
    "image": ((Image, type(None)), "a Pillow image or None"),
    "snapshot": ((bytes,), "bytes"),
}
_SEEN: tuple[tuple[type, ...], ...] = ((str,), (str, type(None)), (Mapping,))


def maker_of(task: str) -> Callable[[int], Task]:
    """From a seed to an instance. Runs the code that `task` names. Raises `UsageError`."""
    source, name = source_and_name(task)
    module = load_code("task", task, source)
    file = source if source.endswith(".py") else module.__file__ or ""
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Task)
        if key == name or value.__module__ == module.__name__
    }
    whole = [key for key, value in classes.items() if not isabstract(value)]
    if not name and len(whole or classes) == 1:
        [name] = whole or classes
    if name not in classes:
        choices = " or ".join(f"task={source}:{each}" for each in whole)
        way = f"Give {choices}." if whole else "docs/tasks.md shows how to write one."
        raise UsageError(f"task={task} does not name one subclass of Task. {way}")

    def make(seed: int) -> Task:
        try:
            instance = cast("Callable[[int], Task]", classes[name])(seed)
        except RunError:
            raise
        except (Exception, SystemExit) as error:
            raise UsageError(f"task={task} could not be made from a seed{fault_in(file, error)}.") from None
        if fault := _misdeclared(instance):
            with suppress(Exception):
                instance.close()
            raise UsageError(f"task={task} cannot be played: {fault}.")
        for method in filter(lambda each: hasattr(instance, each), _METHODS):
            setattr(instance, method, _blaming(task, file, method, getattr(instance, method)))
        return instance

    return make


def _misdeclared(task: Task) -> str | None:
    actions: object = task.actions
    if not (isinstance(goal := getattr(task, "goal", None), str) and goal.strip()):
        return "it needs a `goal`, which is text"
    if not isinstance(task.guide, str):
        return "its `guide` is not text"
    # A set has another order in every process.
    is_list = isinstance(actions, Collection) and not isinstance(actions, str | set | frozenset)
    if not (is_list and all(isinstance(each, str) for each in task.actions)):
        return "its `actions` are not a list of texts"
    if not isinstance(task.budget, int) or task.budget < 1:
        return "its `budget` is not a whole number above 0"
    try:
        re.compile(task.pattern or "")
    except (re.error, TypeError) as error:
        return f"its `pattern` is no regular expression ({error})"
    return None


def _blaming(task: str, file: str, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    """A fault in the user's code ends the run resumably, with its line. It is never a low score."""

    @wraps(method)
    def call(*args: object) -> object:
        try:
            given = method(*args)
        except (IllegalActionError, StaleSnapshotError, RunError):
            raise
        except (Exception, SystemExit) as error:
            raise RunError(f"task={task} failed in {name}(){fault_in(file, error)}.") from None
        if fault := _misgiven(name, given):
            raise RunError(f"task={task} failed in {name}(): {fault}.")
        return given

    return call


def _misgiven(method: str, given: object) -> str | None:
    kinds, wanted = _RETURNS.get(method, ((object,), ""))
    if not isinstance(given, kinds):
        return f"it returned a {type(given).__name__}, and should return {wanted}"
    if isinstance(given, Seen):
        if not all(isinstance(part, kind) for part, kind in zip(given, _SEEN, strict=True)):
            return "a `Seen` has a text, then a brief text or None, then a dict"
        try:
            json.dumps({**given.state}, allow_nan=False)
        except (TypeError, ValueError) as error:
            return f"its `state` is not JSON ({error})"
    return None
