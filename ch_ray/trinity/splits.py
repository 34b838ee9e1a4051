"""From the words of an evaluation to those of the sweep that plays it."""

from collections.abc import Mapping

from ch_ray.envs.tasks.registry import SUITE
from ch_ray.errors import UsageError
from ch_ray.sweep.grid import read_grid
from ch_ray.values import nearest, shorten

_SPLITS = ("train", "unseen", "all")
_INSTANCES = 5
_TURN_TAKERS = 8
"""Local weights answer one run at a time, and keep the prefixes of 16. More would read each prompt anew."""


def sweep_words(given: Mapping[str, str]) -> list[str]:
    """Unless another condition is named, the harness does not change while it is scored."""
    words = dict(given)
    if ("split" in words) == ("task" in words):
        raise UsageError(f"Give either split= ({', '.join(_SPLITS)}) or task=, which takes a list.")
    if (split := words.pop("split", None)) is not None:
        words["task"] = ",".join(task for name in split.split(",") for task in tasks_of(name.strip()))
    harness = "bootstrap-frozen" if words.get("bootstrap", "null") != "null" else "minimal"
    defaults = {"seed": f"range({_INSTANCES})", "harness": harness}
    grid = [f"{key}={value}" for key, value in (defaults | words).items()]
    runs = [run.settings for run in read_grid(grid).runs]
    if not all(run.task for run in runs):
        raise UsageError("An evaluation plays tasks, and task=null is a game. `ch sweep` plays games.")
    if len({run.world for run in runs}) > 1:
        raise UsageError("world= is for Lantern, and would count an instance twice. seed= picks a task's.")
    local = (each.holds_weights for run in runs if run.cluster != "attach" for each in run.models)
    if "sweep.at_once" not in words and any(local):
        grid.append(f"sweep.at_once={_TURN_TAKERS}")
    return grid


def tasks_of(split: str) -> list[str]:
    if split not in _SPLITS:
        hint = nearest(split, _SPLITS)
        raise UsageError(f"split={shorten(split, 60)} is unknown.{hint} Give one of: {', '.join(_SPLITS)}.")
    return [each.id for each in SUITE.values() if split in (each.split, "all")]
