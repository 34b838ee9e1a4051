"""JSON schemas for tool declarations, in the plain subset that every provider takes."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from ch_ray.values import JsonObject

_KEPT = ("type", "description", "enum", "items", "minimum", "maximum")


def object_schema(model: type[BaseModel], without: tuple[str, ...] = ()) -> JsonObject:
    schema = _full(model)
    fields = {name: _plain(field) for name, field in schema["properties"].items() if name not in without}
    return {"type": "object", "properties": {**fields}, "required": schema.get("required", [])}


@cache
def _full(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _plain(field: dict[str, Any]) -> JsonObject:
    # An optional field is declared as its type: leaving it out says null.
    field = field | next(iter(field.get("anyOf", ())), {})
    plain = {key: field[key] for key in _KEPT if key in field}
    return plain | ({"items": _plain(plain["items"])} if "items" in plain else {})
