"""OpenAI's Responses API on the wire. Its newer models think and call tools together only here."""

from collections.abc import Iterator
from typing import cast

from openai.types.responses import ResponseInputItemParam
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import BaseModel

from ch_ray.models.completions import PromptDetails, estimate_usage
from ch_ray.models.history import data_url, identify, keep, kept_for, sound_arguments, spoken
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Request, Result, Usage
from ch_ray.models.settings import ModelSettings
from ch_ray.values import JsonObject

_STATUSES: dict[str | None, int] = {"server_error": 500, "rate_limit_exceeded": 429}


class _Counts(BaseModel):
    input_tokens: int | None = None
    input_tokens_details: PromptDetails | None = None
    output_tokens: int | None = None


class _Error(BaseModel):
    code: str | None = None


class _Incomplete(BaseModel):
    reason: str | None = None


class Answer(BaseModel):
    """Its items stay as they came, since reasoning and each message's phase must go back."""

    output: list[JsonObject]
    error: _Error | None = None
    incomplete_details: _Incomplete | None = None
    usage: _Counts | None = None
    model: str | None = None

    @property
    def failure(self) -> int | None:
        """The HTTP status that its error stands for."""
        return _STATUSES.get(self.error.code, 400) if self.error and self.error.code else None

    @property
    def flaw(self) -> Flaw | None:
        if self.incomplete_details and self.incomplete_details.reason:
            return "blocked" if self.incomplete_details.reason == "content_filter" else "truncated"
        return "blocked" if any(self._said("refusal")) else None

    def counts(self, request: Request, message: Assistant) -> tuple[Usage, int]:
        """With the tokens that were written to the cache."""
        counts = self.usage or _Counts()
        if not counts.input_tokens:
            return estimate_usage(request, message), 0
        cache, output = counts.input_tokens_details or PromptDetails(), counts.output_tokens or 0
        usage = Usage(input=counts.input_tokens, cached=cache.cached_tokens or 0, output=output)
        return usage, cache.cache_write_tokens or 0

    def message(self, request: Request, model: str) -> Assistant:
        items: list[JsonObject] = [
            {name: value for name, value in item.items() if value is not None} for item in self.output
        ]
        uses = [item for item in items if item.get("type") == "function_call"]
        calls = identify(map(_decode_call, uses), request)
        for use, call in zip(uses, calls, strict=True):
            use |= {"call_id": call.id, "arguments": sound_arguments(call)}
        # Nothing is stored, so reasoning that came with only an id would be looked up, and not found.
        whole = all(item.get("encrypted_content") for item in items if item.get("type") == "reasoning")
        text = "".join(self._said("text")) or "".join(self._said("refusal"))
        return Assistant(text=text, calls=calls, opaque=keep(model, items) if whole else None)

    def _said(self, field: str) -> Iterator[str]:
        for item in self.output:
            match item:
                case {"type": "message", "content": list(parts)}:
                    yield from (str(part.get(field) or "") for part in parts if isinstance(part, dict))


def body_for(settings: ModelSettings, request: Request) -> ResponseCreateParamsNonStreaming:
    """This API takes no seed."""
    body: ResponseCreateParamsNonStreaming = {
        "model": settings.name,
        "input": [item for message in request.messages for item in _items(message, settings.name)],
        "max_output_tokens": settings.max_output_tokens,
        # The journal is the only record, and a resumed run depends on nothing that the provider keeps.
        "store": False,
    }
    if request.system:
        body["instructions"] = request.system
    if request.tools:
        body["tools"] = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": {**tool.parameters},
                # A strict schema can have no optional argument, and no object with free keys.
                "strict": False,
            }
            for tool in request.tools
        ]
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    if settings.thinking is not None:
        body["reasoning"] = {"effort": settings.thinking}
    return body


def _items(message: Message, model: str) -> Iterator[ResponseInputItemParam]:
    text = spoken(message.text)
    if isinstance(message, Result):
        yield {"type": "function_call_output", "call_id": message.call_id, "output": text}
    elif isinstance(message, Assistant):
        yield from cast(list[ResponseInputItemParam], kept_for(model, message)) or _foreign_items(message)
    elif message.image is None:
        yield {"role": "user", "content": text}
    else:
        yield {
            "role": "user",
            "content": [
                {"type": "input_image", "image_url": data_url(message.image), "detail": "auto"},
                {"type": "input_text", "text": text},
            ],
        }


def _foreign_items(message: Assistant) -> Iterator[ResponseInputItemParam]:
    if message.text.strip() or not message.calls:
        yield {"role": "assistant", "content": spoken(message.text)}
    for call in message.calls:
        arguments = sound_arguments(call)
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def _decode_call(use: JsonObject) -> Call:
    return Call(
        id=str(use.get("call_id") or ""),
        name=str(use.get("name") or ""),
        arguments=str(use.get("arguments") or "{}"),
    )
