"""From a sweep's words to the values that each setting takes."""

import re
from collections.abc import Iterator, Sequence
from typing import get_origin

from ch_ray.errors import UsageError
from ch_ray.overrides import shipped_files, take_file
from ch_ray.settings import known_fields, split
from ch_ray.values import shorten

Axes = dict[str, Sequence[str] | range]

_RANGE = re.compile(r"range\(\s*(?:(\d{1,10})\s*,\s*)?(\d{1,10})\s*\)")
_ITEM = re.compile(r"""\s*('[^']*'|"[^"]*"|\[[^\]]*\]|(?:\([^()]*\)|[^,])*+)\s*(,|$)""")


def read_axes(words: Sequence[str]) -> Axes:
    """An experiment's settings come first, wherever it is named, and a later word replaces an earlier one."""
    given = dict(map(split, words))
    preset = take_file(given, "experiment")
    return {key: _values(key, text) for key, text in (preset | given).items()}


def experiments() -> list[str]:
    return shipped_files("experiment")


def _values(key: str, text: str) -> Sequence[str] | range:
    field, text = known_fields().get(key), text.strip()
    if key == "out":
        return [text]
    if field and get_origin(field.annotation) is tuple:
        # Its own value is a list, so it varies as `[a,b],[c]`.
        return list(_items(text)) if text.startswith("[") else [text]
    if numbers := _RANGE.fullmatch(text):
        values: Sequence[str] | range = range(int(numbers[1] or 0), int(numbers[2]))
    else:
        inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        values = [item for item in _items(inner) if item] if text else [text]
    if not values:
        raise UsageError(f"{shorten(key, 60)}={shorten(text, 60)} has no values, so there would be no runs.")
    return values


def _items(text: str) -> Iterator[str]:
    """Split at commas that are not in quotes or brackets, as the one of `Red (USA, Europe).gb` is."""
    for match in _ITEM.finditer(text):
        yield match[1].strip()
        if not match[2]:
            return
