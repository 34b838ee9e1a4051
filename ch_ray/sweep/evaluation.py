"""The sweep that plays an evaluation."""

from collections.abc import Mapping

from ch_ray.errors import UsageError
from ch_ray.sweep.grid import read_grid
from ch_ray.trinity.splits import sweep_words

_TURN_TAKERS = 8
"""Local weights answer one run at a time, and keep the prefixes of 16. More would read each prompt anew."""


def evaluation_words(given: Mapping[str, str]) -> list[str]:
    """Raises `UsageError` for a grid whose scores would mean nothing."""
    words = sweep_words(given)
    runs = [run.settings for run in read_grid(words).runs]
    if not all(run.task for run in runs):
        raise UsageError("An evaluation plays tasks, and task=null is a game. `ch sweep` plays games.")
    if len({run.world for run in runs}) > 1:
        raise UsageError("world= is for Lantern, and would count an instance twice. seed= picks a task's.")
    local = (each.holds_weights for run in runs if run.cluster != "attach" for each in run.models)
    if "sweep.at_once" not in given and any(local):
        words.append(f"sweep.at_once={_TURN_TAKERS}")
    return words
