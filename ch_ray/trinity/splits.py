"""From the words of an evaluation to those of the sweep that plays it."""

from collections.abc import Mapping

from ch_ray.envs.tasks.registry import SUITE
from ch_ray.errors import UsageError
from ch_ray.values import nearest, shorten

_SPLITS = ("train", "unseen", "all")
_INSTANCES = 5


def sweep_words(given: Mapping[str, str]) -> list[str]:
    """Unless another condition is named, the harness does not change while it is scored."""
    words = dict(given)
    if ("split" in words) == ("task" in words):
        raise UsageError(f"Give either split= ({', '.join(_SPLITS)}) or task=, which takes a list.")
    if (split := words.pop("split", None)) is not None:
        words["task"] = ",".join(task for name in split.split(",") for task in tasks_of(name.strip()))
    harness = "bootstrap-frozen" if words.get("bootstrap", "null") != "null" else "minimal"
    defaults = {"seed": f"range({_INSTANCES})", "harness": harness}
    return [f"{key}={value}" for key, value in (defaults | words).items()]


def tasks_of(split: str) -> list[str]:
    if split not in _SPLITS:
        hint = nearest(split, _SPLITS)
        raise UsageError(f"split={shorten(split, 60)} is unknown.{hint} Give one of: {', '.join(_SPLITS)}.")
    return [each.id for each in SUITE.values() if split in (each.split, "all")]
