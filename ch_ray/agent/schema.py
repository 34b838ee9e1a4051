"""JSON schemas for tool declarations, in the plain subset that every provider takes."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from ch_ray.values import JsonObject

_KEPT = ("type", "description", "enum", "minimum", "maximum", "required")


def plain_schema(model: type[BaseModel]) -> JsonObject:
    """With no references, and an optional field as its type: leaving it out says null."""
    schema = _full(model)
    return _plain(schema, schema.get("$defs", {}))


def object_schema(model: type[BaseModel], without: tuple[str, ...] = ()) -> JsonObject:
    """Of its fields alone, less those named."""
    schema = _full(model)
    named = schema.get("$defs", {})
    fields = {name: _plain(each, named) for name, each in schema["properties"].items() if name not in without}
    return {"type": "object", "properties": {**fields}, "required": schema.get("required", [])}


@cache
def _full(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _plain(schema: dict[str, Any], named: dict[str, Any]) -> JsonObject:
    schema = next(iter(schema.get("anyOf", ())), {}) | schema
    schema = named.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
    plain: JsonObject = {key: schema[key] for key in _KEPT if key in schema}
    if "items" in schema:
        plain["items"] = _plain(schema["items"], named)
    if "properties" in schema:
        plain["properties"] = {key: _plain(each, named) for key, each in schema["properties"].items()}
    return plain
