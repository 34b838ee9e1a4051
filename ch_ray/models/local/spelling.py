"""Tools and calls as text, for a model that is trained on our tokens. A call is `{"tool": {arguments}}`."""

import json
import re

from ch_ray.models.history import identify
from ch_ray.models.protocol import Assistant, Call, Request, ToolSpec
from ch_ray.values import Json

_CALL = re.compile(r'\{"(?P<name>[^"]+)": (?P<arguments>\{.*\})\}')
_TYPE_NAMES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "{}"}


def reply_text(message: Assistant) -> str:
    lines = [message.text, *(_call_text(call.name, call.arguments) for call in message.calls)]
    return "\n".join(filter(None, lines))


def read_reply(text: str) -> Assistant:
    """The inverse of `reply_text`, for one call or a text. The call has no id yet."""
    if call := _CALL.fullmatch(text):
        return Assistant(calls=(Call(id="", name=call["name"], arguments=call["arguments"]),))
    return Assistant(text=text)


def reply_to(request: Request, text: str) -> Assistant:
    """What was written for this request, with an id for its call. With no tools it is only ever a text."""
    message = read_reply(text) if request.tools else Assistant(text=text)
    return message.model_copy(update={"calls": identify(message.calls, request)})


def _call_text(name: str, arguments: str) -> str:
    return f"{{{_json(name)}: {arguments}}}"


def preamble(request: Request) -> str:
    if not request.tools:
        return request.system
    return "\n".join(
        [request.system, "", "Reply with one tool call:", *map(_describe, request.tools)]
    ).lstrip()


def _describe(tool: ToolSpec) -> str:
    match tool.parameters.get("examples"):
        case [example, *_]:
            arguments = _json(example)
        case _:
            arguments = _sketch(tool.parameters)
    return f"{_call_text(tool.name, arguments)} {tool.description}".rstrip()


def _sketch(schema: Json) -> str:
    """A schema in a few tokens. The grammar enforces the rest."""
    match schema:
        case {"enum": list(options)}:
            return "|".join(map(_json, options))
        case {"const": only}:
            return _json(only)
        case {"anyOf": list(options)} | {"oneOf": list(options)}:
            return "|".join(map(_sketch, options))
        case {"properties": dict(properties), **rest}:
            required = rest.get("required")
            marks = {
                name: "" if isinstance(required, list) and name in required else "?" for name in properties
            }
            fields = (f"{_json(name)}{marks[name]}: {_sketch(field)}" for name, field in properties.items())
            return f"{{{', '.join(fields)}}}"
        case {"items": items}:
            return f"[{_sketch(items)}]"
        case {"type": str(kind)}:
            return _TYPE_NAMES.get(kind, kind)
    return "any"


def _json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)
