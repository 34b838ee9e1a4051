"""Keeping a conversation acceptable to providers, whatever a model wrote into it."""

import base64
import json
import re
from collections.abc import Iterable

from pydantic_core import from_json

from ch_ray.models.protocol import Assistant, Call, Flaw, Request
from ch_ray.values import Json, JsonObject

SILENCE = "(nothing)"
"""Stands in for a message with no content, which providers refuse."""

_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


def spoken(text: str) -> str:
    return text if text.strip() else SILENCE


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def mended(body: str) -> str:
    """JSON text without its lone surrogates. A reply that is cut inside an emoji is paid for all the same."""
    return _ESCAPE.sub(lambda match: match[1] or "?", body)


def parse_object(text: str) -> JsonObject | None:
    """The object that the text holds, if a strict JSON parser would accept it."""
    try:
        value = from_json(text)
        json.dumps(value, allow_nan=False)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def arguments_of(call: Call) -> JsonObject:
    """Servers parse the calls in the history, so one broken call would have every later request refused."""
    parsed = parse_object(call.arguments)
    return {"invalid_json": call.arguments} if parsed is None else parsed


def sound_arguments(call: Call) -> str:
    """`arguments_of` as text: the model's own where that will do, so that the prefix stays cached."""
    return call.arguments if parse_object(call.arguments) is not None else arguments_text(arguments_of(call))


def arguments_text(arguments: Json) -> str:
    return json.dumps({} if arguments is None else arguments, ensure_ascii=False)


def identify(calls: Iterable[Call], request: Request) -> tuple[Call, ...]:
    """Give each call whose id is missing or taken a new one, which depends only on the conversation."""
    taken = {call.id for past in request.messages if isinstance(past, Assistant) for call in past.calls}
    named = []
    for index, call in enumerate(calls):
        name = call.id
        while not name or name in taken:
            name = f"call_{len(request.messages)}_{index}"
            index += 1
        taken.add(name)
        named.append(call.model_copy(update={"id": name}))
    return tuple(named)


def vet(message: Assistant, flaw: Flaw | None) -> tuple[Assistant, Flaw | None]:
    """Of a flawed reply only the text is kept: half a call must be neither run nor sent back."""
    if flaw is None and not message.calls and not message.text.strip():
        flaw = "empty"
    if flaw is None and not all(call.name for call in message.calls):
        flaw = "malformed"
    return (message if flaw is None else Assistant(text=message.text.strip())), flaw


def kept_for(model: str, message: Assistant) -> list[JsonObject] | None:
    """The parts of a reply as `model` wrote them. No other model accepts their signatures."""
    match message.opaque:
        case {"model": author, "parts": list(parts)} if author == model:
            return [part for part in parts if isinstance(part, dict)]
    return None


def keep(model: str, parts: Iterable[JsonObject]) -> Json:
    """The `Assistant.opaque` that `kept_for` reads."""
    return {"model": model, "parts": [*parts]}
