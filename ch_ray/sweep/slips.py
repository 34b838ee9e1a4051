"""A setting that was forgotten or mistyped must not quietly pay for a whole grid again."""

from collections.abc import Iterator, Sequence

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.runner.continuity import changes, refuse_changes
from ch_ray.sweep.grid import Grid, Point
from ch_ray.sweep.labels import MAIN, cells


def check_same_study(folder: Folder, grid: Grid, earlier: Sequence[Point]) -> None:
    """Raises `UsageError` unless the new runs add only seeds, models, games, harnesses and listed values."""
    known = {point.identity for point in earlier}
    if not (new := [point for point in grid.runs if point.identity not in known]):
        return
    table = cells([*earlier, *new])
    for key, before, now in (*_new_values(table, earlier, new), *_new_worlds(earlier, new)):
        if key not in grid.varied:
            raise UsageError(
                f"{folder} holds another experiment: {key} was {before} and is now {now}. "
                f"Give the same to continue it, {key}={before},{now} to add a condition, or another out=."
            )
    # The same words may have come to mean something else: a relative path, or a preset that was edited.
    first: dict[frozenset[tuple[str, str]], Point] = {}
    for point, cell in zip([*earlier, *new], table, strict=True):
        label = frozenset(pair for pair in cell.items() if pair[0] not in ("seed", "world"))
        other = first.setdefault(label, point)
        if point.identity not in known and point.identity[0] != other.identity[0]:
            refuse_changes(folder, list(changes(other.kind, point.kind).values()))


def _new_values(
    table: list[dict[str, str]], earlier: Sequence[Point], new: Sequence[Point]
) -> Iterator[tuple[str, str, str]]:
    for key in (key for key in table[0] if key not in MAIN):
        before = dict.fromkeys(cell[key] for cell in table[: len(earlier)])
        listed = len(before) > 1 and any(key in point.given for point in earlier)
        for point, cell in zip(new, table[len(earlier) :], strict=True):
            if cell[key] not in before and not (listed and key in point.given):
                yield key, ",".join(before), cell[key]


def _new_worlds(earlier: Sequence[Point], new: Sequence[Point]) -> Iterator[tuple[str, str, str]]:
    places = {(each.settings.world, each.settings.seed) for each in earlier if each.has_worlds}
    worlds = sorted({world for world, _ in places})
    by_seed = all(world == seed for world, seed in places)
    if len(places) > len({seed for _, seed in places}):
        # Worlds are a setting that this sweep lists.
        return
    for point in (each for each in new if each.has_worlds):
        world, seed = point.settings.world, point.settings.seed
        if not ((world, seed) in places or [world] == worlds or (by_seed and world == seed)):
            before = "seed" if by_seed and len(worlds) > 1 else ",".join(map(str, worlds))
            yield "world", before, "seed" if world == seed != 0 else str(world)
