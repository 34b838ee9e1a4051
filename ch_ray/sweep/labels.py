"""What a sweep's runs are called: their folders, and their conditions in reports."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ch_ray.runner.continuity import flatten, may_change
from ch_ray.runner.settings import RunSettings
from ch_ray.sweep.grid import PER_GAME, Point

MAIN = ("game", "task", "model", "model.name", "harness", "seed", "world")
"""The settings that have a place of their own in a report."""
_LONGEST = 100


def cells(points: Sequence[Point]) -> list[dict[str, str]]:
    """Each run's value of each setting that was given, and is not the same in all of them."""
    keys = dict.fromkeys(key for point in points for key in point.given if not may_change(key))
    tables = [_values(point, keys) for point in points]
    games = {table.get("game") for table in tables}
    varied = [
        key
        for key in keys
        if (
            len({(table.get("game"), table[key]) for table in tables}) > len(games)
            if key in PER_GAME
            else len({table[key] for table in tables}) > 1
        )
    ]
    return [{key: table[key] for key in varied} for table in tables]


def condition(point: Point, cell: dict[str, str]) -> str:
    name = point.settings.harness.name + (" (new world)" if point.inherits == "new" else "")
    return ", ".join([name, *(f"{key}={value}" for key, value in _others(point, cell).items())])


def folder_name(point: Point, cell: dict[str, str], taken: Collection[str]) -> str:
    settings, model = point.settings, point.given.get("model.name", point.given.get("model", "tiny"))
    words = [
        settings.played,
        settings.harness.name + ("-new" if point.inherits == "new" else ""),
        model.rpartition("/")[2] if settings.player == "model" else settings.player,
        *(
            f"{key.rpartition('.')[2]}_{value.rpartition('/')[2]}"
            for key, value in _others(point, cell).items()
        ),
    ]
    name = re.sub(r"[^a-z0-9._-]+", "_", "-".join(words).lower())[:_LONGEST].strip("._-")
    name += (f"-w{settings.world}" if "world" in cell else "") + f"-s{settings.seed}"
    return next(
        each for n in range(1, len(taken) + 2) if (each := name if n == 1 else f"{name}-{n}") not in taken
    )


def _values(point: Point, keys: Collection[str]) -> dict[str, str]:
    unstated = _unstated(point.kind)
    return {key: point.given.get(key, unstated.get(key, "null")) for key in keys}


@lru_cache(1024)
def _unstated(settings: RunSettings) -> dict[str, str]:
    """What would be typed for each setting of a run that was not given it."""
    flat = flatten(settings.model_dump(mode="json"))
    return {key: _typed(value) for key, value in flat} | {"model": "tiny", "harness": "continual"}


def _typed(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _others(point: Point, cell: dict[str, str]) -> dict[str, str]:
    apart = (*MAIN, "harness.name")
    return {
        key: value
        for key, value in cell.items()
        if key not in apart and (key in point.given or key != "bootstrap")
    }
