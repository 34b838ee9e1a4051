"""From the words of an evaluation to those of the sweep that plays it."""

from collections.abc import Mapping

from ch_ray.envs.tasks.registry import SUITE
from ch_ray.errors import UsageError
from ch_ray.values import nearest, shorten

_SPLITS = ("train", "unseen", "all")
_INSTANCES = 5


def sweep_words(given: Mapping[str, str]) -> list[str]:
    words = dict(given)
    if ("split" in words) == ("task" in words):
        raise UsageError(f"Give either split= ({', '.join(_SPLITS)}) or task=, which takes a list.")
    if (split := words.pop("split", None)) is not None:
        words["task"] = ",".join(task for name in split.split(",") for task in tasks_of(name.strip()))
    words = {"seed": f"range({_INSTANCES})"} | held_still(words)
    return [f"{key}={value}" for key, value in words.items()]


def held_still(given: Mapping[str, str]) -> dict[str, str]:
    """Unless another condition is named, the harness does not change while it is scored."""
    return {"harness": "bootstrap-frozen" if given.get("bootstrap", "null") != "null" else "minimal", **given}


def tasks_of(split: str) -> list[str]:
    if split not in _SPLITS:
        hint = nearest(split, _SPLITS)
        raise UsageError(f"split={shorten(split, 60)} is unknown.{hint} Give one of: {', '.join(_SPLITS)}.")
    return [each.id for each in SUITE.values() if split in (each.split, "all")]
