"""A change to a large JSON value, in about as many bytes as have changed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from ch_ray.values import Json, JsonObject

_Path = tuple[str | int, ...]
_SHIFTS = 16
"""How far a list that drops items at one end and gains them at the other is followed."""


class Change(NamedTuple):
    """`splice`, of a list or a string, has `[start, stop, items]`. `order` has ranges of an object's keys."""

    verb: Literal["set", "drop", "splice", "order"]
    path: _Path
    value: Json = None


def changes(old: Json, new: Json, path: _Path = ()) -> list[Change]:
    """`patched(old, changes(old, new))` is `new`, down to the order of keys and 1 against true."""
    if json.dumps(old) == json.dumps(new):
        return []
    ways = [[Change("set", path, new)]]
    if isinstance(old, dict) and isinstance(new, dict):
        ways += _by_key(old, new, path)
    elif isinstance(old, list) and isinstance(new, list):
        ways += _by_item(old, new, path)
    elif isinstance(old, str) and isinstance(new, str):
        start, end = _shared(old, new)
        ways.append([Change("splice", path, [start, len(old) - end, new[start : len(new) - end]])])
    return min(ways, key=lambda way: len(json.dumps(way)))


def patched(value: Json, patch: Iterable[Change]) -> Json:
    """The value that was given stays as it is."""
    root: list[Any] = [json.loads(json.dumps(value))]
    for verb, path, given in json.loads(json.dumps([*patch])):
        keys: list[Any] = [0, *path]
        *way, last = keys
        holder = root
        for key in way:
            holder = holder[key]
        if verb == "drop":
            del holder[last]
        elif verb == "set":
            holder[last] = given
        elif verb == "order":
            items = [*holder[last].items()]
            holder[last] = dict(item for start, stop in given for item in items[start:stop])
        else:
            holder[last] = holder[last][: given[0]] + given[2] + holder[last][given[1] :]
    result: Json = root[0]
    return result


def _by_key(old: JsonObject, new: JsonObject, path: _Path) -> list[list[Change]]:
    patch = [Change("drop", (*path, key)) for key in old if key not in new]
    patch += (change for key in new if key in old for change in changes(old[key], new[key], (*path, key)))
    patch += (Change("set", (*path, key), new[key]) for key in new if key not in old)
    order = [key for key in old if key in new] + [key for key in new if key not in old]
    if order != [*new]:
        ranks = {key: rank for rank, key in enumerate(order)}
        runs = _runs([ranks[key] for key in new])
        patch.append(Change("order", path, [[first, stop] for first, stop in runs]))
    return [patch]


def _runs(numbers: list[int]) -> Iterator[tuple[int, int]]:
    """As ranges."""
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in run]
        yield members[0], members[-1] + 1


def _by_item(old: list[Json], new: list[Json], path: _Path) -> list[list[Change]]:
    def splice(start: int, stop: int, items: list[Json]) -> list[Change]:
        return [Change("splice", path, [start, stop, items])] if items or start < stop else []

    before, after = [*map(json.dumps, old)], [*map(json.dumps, new)]
    start, end = _shared(before, after)
    ways = [splice(start, len(old) - end, new[start : len(new) - end])]
    both = min(len(old), len(new))
    differing = (index for index in range(start, both) if before[index] != after[index])
    inner = [change for index in differing for change in changes(old[index], new[index], (*path, index))]
    ways.append(inner + splice(both, len(old), new[both:]))
    for shift in range(1, min(both, _SHIFTS + 1)):
        if before[shift:] == after[: (kept := len(old) - shift)]:
            ways.append(splice(0, shift, []) + splice(kept, kept, new[kept:]))
        if after[shift:] == before[: (kept := len(new) - shift)]:
            ways.append(splice(kept, len(old), []) + splice(0, 0, new[:shift]))
    return ways


def _shared(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """The lengths of their common start and, of the rest, their common end."""
    most = min(len(old), len(new))
    start = next((index for index in range(most) if old[index] != new[index]), most)
    end = next((index for index in range(most - start) if old[~index] != new[~index]), most - start)
    return start, end
