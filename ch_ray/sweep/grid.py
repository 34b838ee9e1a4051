"""Every combination of a sweep's values, as the settings of runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ch_ray.errors import UsageError
from ch_ray.runner.continuity import flatten, may_change
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings
from ch_ray.student import notices
from ch_ray.sweep.axes import Axes, read_axes
from ch_ray.sweep.settings import Inheritance, SweepSettings
from ch_ray.values import explain, nearest, shorten

Family = tuple[str, ...]
Identity = tuple[Family, int, int, Inheritance | None]
PER_GAME = ("rom", "state", "symbols", "goal", "count_from")
"""Given as many values as `game`, these go with the games in order, and do not multiply the grid."""


@dataclass(frozen=True)
class Point:
    """One run of a grid."""

    given: Mapping[str, str]
    """Its settings as they were typed."""
    settings: RunSettings
    inherits: Inheritance | None = None
    """Where it starts from the harness of another run of the sweep."""

    @property
    def has_worlds(self) -> bool:
        return _has_worlds(self.given)

    @cached_property
    def kind(self) -> RunSettings:
        return kind_of(self.settings)

    @cached_property
    def identity(self) -> Identity:
        """Equal for runs that are the same experiment."""
        return family(self.kind), self.settings.world, self.settings.seed, self.inherits


def kind_of(settings: RunSettings) -> RunSettings:
    """Less the seed and the world. A grid has few kinds, so what is slow is done once for each."""
    return settings.model_copy(update={"seed": 0, "world": 0})


@lru_cache(1024)
def family(settings: RunSettings) -> Family:
    """All that says what is played. As for a lone run, a game's own file may move."""
    flat = dict(flatten(settings.model_dump(mode="json"))) | settings.unplaced
    return tuple(f"{key}={value}" for key, value in flat.items() if not may_change(key))


class Grid(NamedTuple):
    settings: SweepSettings
    runs: list[Point]
    """Seed by seed, so that whatever changes over the hours falls on all the conditions alike."""
    varied: tuple[str, ...]

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(line for run in self.runs for line in notices(run.settings)))


def read_grid(words: Sequence[str]) -> Grid:
    """Raises `UsageError`, in one line, for any mistake."""
    axes = read_axes(words)
    sweep = _sweep_settings({key: axes.pop(key) for key in list(axes) if key.startswith("sweep.")})
    varied = tuple(key for key, values in axes.items() if len(values) > 1)
    paired = _paired_with_games(axes)
    if "rom" in axes and len(axes["rom"]) > 1:
        raise UsageError(
            "rom= takes one file for each game, in their order. "
            """Write null for Lantern's, and a name with a comma in it as "rom='a,b.gb'"."""
        )
    if fixed := [key for key in varied if key in axes and may_change(key)]:
        raise UsageError(
            f"{fixed[0]} says where or how long runs are played, and not what: give it one value. "
            "A report compares runs at equal presses and at equal dollars."
        )
    _refuse_too_many(prod(map(len, axes.values())), sweep)
    keys = sorted(axes, key=lambda key: {"seed": 0, "world": 1, "harness": 3}.get(key, 2))
    cells = [dict(zip(keys, map(str, values), strict=True)) for values in product(*(axes[k] for k in keys))]
    cells = [cell | paired.get(cell.get("game", ""), {}) for cell in cells]
    runs = list({point.identity: point for point in _points(cells, sweep)}.values())
    _refuse_too_many(len(runs), sweep)
    return Grid(sweep, runs, varied)


def _paired_with_games(axes: Axes) -> dict[str, dict[str, str]]:
    """Takes out of the axes those that have a value for each game."""
    games = axes.get("game", ())
    keys = [key for key in PER_GAME if 1 < len(games) == len(axes.get(key, ()))]
    if isinstance(games, list) and len({Path(game).name for game in games}) < len(
        games if keys else {*games}
    ):
        raise UsageError("game= names two games alike, whose runs would count as one's. Sweep them apart.")
    lists = {key: axes.pop(key) for key in keys}
    return (
        {str(game): {key: str(lists[key][at]) for key in keys} for at, game in enumerate(games)}
        if keys
        else {}
    )


def _points(cells: list[dict[str, str]], sweep: SweepSettings) -> Iterator[Point]:
    harnesses = {cell.get("harness", "continual") for cell in cells}
    heirs = {name for name in harnesses if not read_settings([f"harness={name}"]).harness.start}
    for cell in cells:
        has_worlds = _has_worlds(cell)
        if cell.get("world") == "seed":
            cell["world"] = cell.get("seed", "0") if has_worlds else "0"
        # Beside bootstrap conditions, the others begin as they always do.
        if heirs and cell.get("harness", "continual") not in heirs:
            cell.pop("bootstrap", None)
        settings = read_settings([f"{key}={value}" for key, value in cell.items()])
        if settings.player in ("person", "mcp"):
            raise UsageError(f"player={settings.player} cannot play a sweep: its runs are played by models.")
        if settings.harness.start or settings.bootstrap:
            yield Point(cell, settings)
        else:
            worlds: Sequence[Inheritance] = sweep.bootstrap_world if has_worlds else ["same"]
            yield from (Point(cell, settings, world) for world in worlds)


def _has_worlds(given: Mapping[str, str]) -> bool:
    return given.get("game", "lantern") == "lantern" and given.get("task", "null") == "null"


def _sweep_settings(axes: Axes) -> SweepSettings:
    given: dict[str, object] = {}
    for key, values in axes.items():
        name, known = key.removeprefix("sweep."), SweepSettings.model_fields
        if name not in known:
            raise UsageError(
                f"{shorten(key, 60)} is not a setting.{nearest(key, (f'sweep.{k}' for k in known))}"
            )
        if name != "bootstrap_world" and len(values) > 1:
            raise UsageError(f"{key} is of the whole sweep: give it one value.")
        given[name] = values if name == "bootstrap_world" else None if values[0] == "null" else values[0]
    try:
        return SweepSettings.model_validate(given)
    except ValidationError as error:
        raise UsageError(f"sweep.{explain(error)}.") from None


def _refuse_too_many(count: int, sweep: SweepSettings) -> None:
    if count > sweep.most_runs:
        raise UsageError(f"That is {count:,} runs, over the limit of {sweep.most_runs:,} (sweep.most_runs).")
