"""OpenAI's chat completions on the wire, as the many servers that imitate them speak it."""

from openai.types.chat import ChatCompletionMessageParam, ChatCompletionMessageToolCallParam
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import BaseModel

from ch_ray.models.history import arguments_text, data_url, identify, sound_arguments, spoken
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Request, Result, Usage, User
from ch_ray.models.settings import ModelSettings
from ch_ray.values import Json

_FLAWS: dict[str | None, Flaw] = {
    "length": "truncated",
    "repetition": "truncated",
    "content_filter": "blocked",
    "error": "malformed",
}

# For a server that counts nothing. Zero would keep a spending limit from ever being reached.
_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 256


class _Function(BaseModel):
    name: str | None = None
    arguments: Json = None


class _ToolCall(BaseModel):
    id: str | int | None = None
    function: _Function = _Function()


class _TextPart(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_TextPart] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Token(BaseModel):
    logprob: float


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def logprob(self) -> float | None:
        """Of all that was written, where the server gave it."""
        tokens = self.logprobs.content if self.logprobs else None
        return sum(token.logprob for token in tokens) if tokens else None

    @property
    def flaw(self) -> Flaw | None:
        return "blocked" if self.message and self.message.refusal else _FLAWS.get(self.finish_reason)

    def said(self, request: Request) -> Assistant:
        said = self.message or _Message()
        text = "".join(part.text for part in said.content) if isinstance(said.content, list) else said.content
        calls = identify(map(_decode_call, said.tool_calls or ()), request)
        return Assistant(text=text or said.refusal or "", calls=calls)


class PromptDetails(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: PromptDetails | None = None


class Completion(BaseModel):
    """What imitators really send. The SDK's own types promise more, and check nothing."""

    choices: list[Choice]
    usage: Counts | None = None
    model: str | None = None

    @property
    def abandoned(self) -> bool:
        """vLLM as it shuts down, and a gateway whose provider fails, answer 200 with what they had so far.

        An error that was billed is a flawed reply instead, or no budget would see what its retries cost.
        """
        reasons = {choice.finish_reason for choice in self.choices}
        return "abort" in reasons or ("error" in reasons and not (self.usage and self.usage.prompt_tokens))

    def counts(self, request: Request, message: Assistant) -> tuple[Usage, int]:
        """With the tokens that were written to the cache."""
        counts = self.usage or Counts()
        if not counts.prompt_tokens:
            return estimate_usage(request, message), 0
        details = counts.prompt_tokens_details or PromptDetails()
        # Some servers leave thinking out of the completion's count, but not out of the total.
        output = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - counts.prompt_tokens)
        usage = Usage(input=counts.prompt_tokens, cached=details.cached_tokens or 0, output=output)
        return usage, details.cache_write_tokens or 0


def body_for(settings: ModelSettings, request: Request, *, newer: bool) -> CompletionCreateParamsNonStreaming:
    """`newer`: OpenAI's own models refuse the cap's older name, which is all that some imitators know."""
    messages = [_encode(message) for message in request.messages]
    if request.system:
        messages.insert(0, {"role": "system", "content": request.system})
    body: CompletionCreateParamsNonStreaming = {
        "model": settings.name,
        "messages": messages,
        "seed": request.seed,
    }
    if request.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": t.name,
                    "description": t.description,
                    "parameters": {**t.parameters},
                },
            }
            for t in request.tools
        ]
    if newer:
        body["max_completion_tokens"] = settings.max_output_tokens
    else:
        body["max_tokens"] = settings.max_output_tokens
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    if settings.thinking is not None:
        body["reasoning_effort"] = settings.thinking
    return body


def _encode(message: Message) -> ChatCompletionMessageParam:
    if isinstance(message, Result):
        return {"role": "tool", "tool_call_id": message.call_id, "content": spoken(message.text)}
    if isinstance(message, Assistant):
        if not message.calls:
            return {"role": "assistant", "content": spoken(message.text)}
        calls = [_encode_call(call) for call in message.calls]
        return {"role": "assistant", "content": message.text or None, "tool_calls": calls}
    if message.image is None:
        return {"role": "user", "content": spoken(message.text)}
    return {
        "role": "user",
        "content": [
            {"type": "image_url", "image_url": {"url": data_url(message.image)}},
            {"type": "text", "text": spoken(message.text)},
        ],
    }


def _encode_call(call: Call) -> ChatCompletionMessageToolCallParam:
    arguments = sound_arguments(call)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _decode_call(call: _ToolCall) -> Call:
    given = call.function.arguments
    arguments = (given if given.strip() else "{}") if isinstance(given, str) else arguments_text(given)
    return Call(id=str(call.id or ""), name=call.function.name or "", arguments=arguments)


def estimate_usage(request: Request, reply: Assistant) -> Usage:
    def tokens(message: Message) -> int:
        calls = message.calls if isinstance(message, Assistant) else ()
        characters = len(message.text) + sum(len(call.name) + len(call.arguments) for call in calls)
        image = _TOKENS_PER_IMAGE if isinstance(message, User) and message.image else 0
        return 1 + image + characters // _CHARACTERS_PER_TOKEN

    preamble = len(request.system) + sum(len(tool.model_dump_json()) for tool in request.tools)
    prompt = preamble // _CHARACTERS_PER_TOKEN + sum(map(tokens, request.messages))
    return Usage(input=prompt, output=tokens(reply))
