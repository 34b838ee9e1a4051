"""Anthropic's messages, with the marks that have their prefix cached."""

import base64
import re
from itertools import chain, groupby
from typing import cast

import anthropic
from anthropic.types import ContentBlockParam, MessageParam
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from pydantic import BaseModel

from ch_ray.models.history import arguments_of, arguments_text, identify, keep, kept_for, spoken
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Reply, Request, Result, Usage
from ch_ray.models.sdk import Sdk, SdkModel
from ch_ray.models.served import Refusal
from ch_ray.values import JsonObject

_FLAWS: dict[str | None, Flaw] = {
    "max_tokens": "truncated",
    "refusal": "blocked",
    "model_context_window_exceeded": "overflow",
    "schema_enforcement_failed": "malformed",
}
_OVERFLOW = re.compile(r"prompt is too long|exceed context limit", re.IGNORECASE)
_SPENT = re.compile(r"credit balance|usage limits|spend limit|billing_error", re.IGNORECASE)


class _Counts(BaseModel):
    input_tokens: int = 0
    """Only those neither read from the cache nor written to it."""
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    output_tokens: int = 0


class _Answer(BaseModel):
    """Its blocks stay as they came, since thinking must go back unchanged."""

    content: list[JsonObject]
    usage: _Counts = _Counts()
    stop_reason: str | None = None
    model: str | None = None


class AnthropicModel(SdkModel):
    sdk = Sdk(anthropic.AsyncAnthropic, anthropic.APIError, _OVERFLOW, _SPENT)
    # It turns TCP's keep-alive on, without which a router may drop the silent connection of a long reply.
    http_class = anthropic.DefaultAsyncHttpxClient

    async def ask(self, request: Request) -> Reply | Refusal:
        body: dict[str, object] = {**self._body(request)}
        if self.settings.temperature is not None:
            # Only older models take one, so the SDK's types have dropped it.
            body["temperature"] = self.settings.temperature
        response = await self.post("/v1/messages", body)
        if isinstance(response, Refusal):
            return response
        return self._read(self.parse(_Answer, response.text), request)

    def _body(self, request: Request) -> MessageCreateParamsNonStreaming:
        body: MessageCreateParamsNonStreaming = {
            "model": self.settings.name,
            "max_tokens": self.settings.max_output_tokens,
            "messages": self._messages(request),
            # This mark follows the end of the conversation by itself, so no message changes once sent.
            "cache_control": {"type": "ephemeral"},
        }
        if request.system.strip():
            # This one keeps the tools and the prompt cached across a compaction.
            body["system"] = [
                {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
            ]
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": {**tool.parameters}}
                for tool in request.tools
            ]
        level = self.settings.thinking
        if level == "none":
            body["thinking"] = {"type": "disabled"}
        elif level is not None:
            body["thinking"] = {"type": "adaptive"}
            body["output_config"] = {"effort": "low" if level == "minimal" else level}
        return body

    def _messages(self, request: Request) -> list[MessageParam]:
        # The answers to one turn share a message. The API joins neighbouring user messages by itself.
        messages: list[MessageParam] = []
        for kind, run in groupby(request.messages, key=lambda message: message.role):
            contents = [self._blocks(message) for message in run]
            if kind == "result":
                messages.append({"role": "user", "content": [*chain.from_iterable(contents)]})
            elif kind == "user":
                messages.extend({"role": "user", "content": blocks} for blocks in contents)
            else:
                messages.extend({"role": "assistant", "content": blocks} for blocks in contents)
        return messages

    def _blocks(self, message: Message) -> list[ContentBlockParam]:
        text: ContentBlockParam = {"type": "text", "text": spoken(message.text)}
        if isinstance(message, Result):
            return [{"type": "tool_result", "tool_use_id": _id(message.call_id), "content": message.text}]
        if isinstance(message, Assistant):
            if kept := kept_for(self.settings.name, message):
                return cast(list[ContentBlockParam], kept)
            calls: list[ContentBlockParam] = [
                {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": {**arguments_of(call)}}
                for call in message.calls
            ]
            return [text, *calls] if message.text.strip() or not calls else calls
        if message.image is None:
            return [text]
        data = base64.b64encode(message.image).decode()
        return [
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
            text,
        ]

    def _read(self, answer: _Answer, request: Request) -> Reply:
        # A blank text block may come with a reply, but is refused in a request.
        blocks = [b for b in answer.content if b.get("type") != "text" or str(b.get("text") or "").strip()]
        uses = [block for block in blocks if block.get("type") == "tool_use"]
        calls = identify(map(_decode_call, uses), request)
        for use, call in zip(uses, calls, strict=True):
            use["id"] = _id(call.id)
        text = "".join(str(block["text"]) for block in blocks if block.get("type") == "text")
        thought = any(block.get("type") in ("thinking", "redacted_thinking") for block in blocks)
        message = Assistant(
            text=text, calls=calls, opaque=keep(self.settings.name, blocks) if thought else None
        )
        counts = answer.usage
        cached, written = counts.cache_read_input_tokens or 0, counts.cache_creation_input_tokens or 0
        usage = Usage(
            input=counts.input_tokens + cached + written, cached=cached, output=counts.output_tokens
        )
        return self.billed(message, _FLAWS.get(answer.stop_reason), usage, answer.model, written)


def _decode_call(use: JsonObject) -> Call:
    return Call(
        id=str(use.get("id") or ""),
        name=str(use.get("name") or ""),
        arguments=arguments_text(use.get("input")),
    )


def _id(call_id: str) -> str:
    """Other providers' ids hold characters that Anthropic refuses."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", call_id)
