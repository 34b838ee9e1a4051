"""What the APIs have in common, seen from the server's side."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from ch_ray.models.history import SILENCE, parse_object
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Request, Result, User
from ch_ray.values import Json

Wire: TypeAlias = dict[str, Any]
"""JSON from a client. Reading a shape that it lacks raises, and the client gets a 400."""

THINKING_TOKENS = 16
_IMAGE_TOKENS = 258


class InvalidRequestError(ValueError):
    """The real API would answer this with a 400."""


@dataclass(frozen=True)
class Response:
    status: int
    body: Json | bytes
    """Bytes are sent as they are, with no content type."""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Counts:
    prompt: int
    cached: int
    """Part of `prompt`."""
    written: int
    """Thinking is on top of these."""


class Dialect(Protocol):
    def decode(self, body: Wire, model: str, foreign_history: bool) -> Request: ...

    def reply(self, message: Assistant, flaw: Flaw | None, counts: Counts, model: str) -> Response: ...

    def error(self, status: int, message: str, retry_after: float | None = None) -> Response: ...

    def quota(self) -> Response: ...


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidRequestError(complaint)


def heard(text: str) -> str:
    """Refuses blank text, and undoes the clients' stand-in for it."""
    require(text.strip(), "content must not be empty")
    return "" if text == SILENCE else text


def check_turns(messages: Sequence[Message]) -> None:
    require(messages and isinstance(messages[0], User), "the conversation must begin with a user turn")
    require(not isinstance(messages[-1], Assistant), "the conversation must not end with a model turn")
    waiting: list[Call] = []
    for message in messages:
        if isinstance(message, Result):
            require(waiting, f"the result for {message.call_id!r} follows no call")
            call = waiting.pop(0)
            require((call.id, call.name) == (message.call_id, message.name), f"{call.id!r} was not answered")
        else:
            require(not waiting, "a call was not answered")
            waiting = list(message.calls) if isinstance(message, Assistant) else []
    require(not waiting, "a call was not answered")


def signature(model: str, message: Assistant) -> bytes:
    """Made of the reply alone, so that any server can check what another signed."""
    calls = [(call.name, parse_object(call.arguments)) for call in message.calls]
    return hashlib.sha256(json.dumps([model, calls], sort_keys=True).encode()).digest()


def count(request: Request, reply: Assistant) -> Counts:
    """Four characters to a token. All that came before the model's last turn counts as cached."""
    preamble = (len(request.system) + sum(len(tool.model_dump_json()) for tool in request.tools)) // 4
    prompt, cached = preamble, 0
    for message in request.messages:
        if isinstance(message, Assistant):
            cached = prompt
        prompt += _tokens(message)
    return Counts(prompt, cached, _tokens(reply))


def retry_header(seconds: float | None) -> dict[str, str]:
    return {} if seconds is None else {"Retry-After": f"{seconds:g}"}


def _tokens(message: Message) -> int:
    calls = message.calls if isinstance(message, Assistant) else ()
    characters = len(message.text) + sum(len(call.name) + len(call.arguments) for call in calls)
    return 1 + characters // 4 + (_IMAGE_TOKENS if isinstance(message, User) and message.image else 0)
