"""What skills and modules declare alike: the types of their values, and worked examples."""

import json
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from ch_ray.values import Json, JsonObject, Value, shorten

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "any": (str, int, float, bool, list, dict, type(None)),
}

Types = dict[str, Annotated[str, Field(pattern=rf"^({'|'.join(_TYPES)})\??$")]]
"""By name, a JSON type or `any`. A `?` after it lets the value be null or left out."""


class Example(Value):
    args: JsonObject = Field(default_factory=dict)
    result: Json = Field(None, description="What it must give. Of an object, only the keys that are named.")


def misfit(types: Mapping[str, str], values: Mapping[str, Json]) -> str | None:
    """The first way in which the values break their declared types."""
    for name, declared in types.items():
        kind, value = declared.removesuffix("?"), values.get(name)
        if value is None and declared.endswith("?"):
            continue
        if name not in values:
            return f"{name} is missing"
        # Models often write 3.0 for 3.
        whole = kind == "integer" and isinstance(value, float) and value.is_integer()
        if not whole and type(value) not in _TYPES[kind]:
            return f"{name} should be of type {kind}, not {_shown(value)}"
    return None


def mismatch(expected: Json, actual: Json, name: str = "result") -> str | None:
    """The first way in which a result differs from an example's."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        faults = (mismatch(each, actual.get(key), f"{name}.{key}") for key, each in expected.items())
        return next(filter(None, faults), None)
    if expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    return f"{name} is {_shown(actual)}, not {_shown(expected)}"


def _shown(value: Json) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 80)
