"""The replies that a request allows, as a grammar for llguidance."""

import json

from llguidance import LLMatcher

from ch_ray.models.protocol import Request, ToolSpec
from ch_ray.values import Json

# One line that cannot be taken for the start of a call.
_REMARK = r"/[^\s{][^\n]{0,159}/"
_PROSE = r"/\S(?s:.*)/"

_SPELLING = {
    # With one way to space the JSON, its punctuation is forced and costs no sampling.
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    # llguidance lets `\u` spell only control characters, so a model that began one would be led into them.
    "json_allowed_escapes": 'nt"\\',
    "lenient": True,
}


def grammar_for(request: Request, closer: int | None = None) -> str:
    """One call to one of the tools, or else a short text where that is allowed. With no tools, any text.

    `closer` is a token that may end the short text, for a sampler that would let only another do so.
    """
    if not request.tools:
        return LLMatcher.grammar_from_lark(f"start: {_PROSE}")
    calls = {"anyOf": [_call_schema(tool) for tool in request.tools], "x-guidance": _SPELLING}
    remark = _REMARK if closer is None else f"{_REMARK} <[{closer}]>?"
    start = "call" if request.must_call else f"call | {remark}"
    return LLMatcher.grammar_from_lark(f"start: {start}\ncall: %json {json.dumps(calls)}")


def _call_schema(tool: ToolSpec) -> Json:
    arguments = {"type": "object", **tool.parameters}
    return _closed({"type": "object", "properties": {tool.name: arguments}, "required": [tool.name]})


def _closed(schema: Json) -> Json:
    """JSON Schema allows properties that it does not list, and a small model would invent them."""
    if isinstance(schema, list):
        return [_closed(option) for option in schema]
    if not isinstance(schema, dict):
        return schema
    closed = dict(schema)
    for keyword in schema.keys() & {"items", "prefixItems", "anyOf", "oneOf", "additionalProperties"}:
        closed[keyword] = _closed(schema[keyword])
    if "oneOf" in closed:
        # llguidance takes `oneOf` only where it can prove that the options exclude each other.
        closed["anyOf"] = closed.pop("oneOf")
    if isinstance(properties := schema.get("properties"), dict):
        closed["properties"] = {name: _closed(field) for name, field in properties.items()}
        closed.setdefault("additionalProperties", False)
    return closed
