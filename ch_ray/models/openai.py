"""OpenAI's chat completions, and the many servers that imitate them."""

import base64
import re

import httpx2
import openai
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionMessageToolCallParam
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import BaseModel, ValidationError

from ch_ray.models.endpoint import Endpoint
from ch_ray.models.history import arguments_of, arguments_text, identify, mended, parse_object, spoken
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Reply, Request, Result, Usage, User
from ch_ray.models.served import Refusal, ServedModel, error_message, retry_after
from ch_ray.models.settings import ModelSettings
from ch_ray.values import Json

_FLAWS: dict[str | None, Flaw] = {"length": "truncated", "content_filter": "blocked"}
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum model length|(prompt|input) is too long", re.IGNORECASE
)
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|billing_not_active")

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


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


class Completion(BaseModel):
    """What imitators really send. The SDK's own types promise more, and check nothing."""

    choices: list[Choice]
    usage: Counts | None = None
    model: str | None = None


class OpenAIModel(ServedModel):
    def __init__(self, settings: ModelSettings, endpoint: Endpoint | None = None) -> None:
        super().__init__(settings, endpoint)
        self._client = openai.AsyncOpenAI(
            api_key=self.endpoint.key,
            base_url=self.endpoint.url,
            http_client=self.http,
            timeout=self.http.timeout,
            max_retries=0,
        )

    async def ask(self, request: Request) -> Reply | Refusal:
        answer = await self.complete(request)
        if isinstance(answer, Refusal):
            return answer
        return self.read(answer, answer.choices[0] if answer.choices else Choice(), request)

    async def complete(self, request: Request, **more: object) -> Completion | Refusal:
        """`more` goes into the body, over what the settings put there."""
        try:
            # `completions.create` would walk the whole history against its type hints at every step.
            response = await self._client.post(
                "/chat/completions", body={**self._body(request), **more}, cast_to=httpx2.Response
            )
        except openai.APIStatusError as error:
            return refusal_of(error.status_code, error.body, error.response)
        except openai.APIConnectionError as error:
            raise httpx2.TransportError(str(error.__cause__ or "") or error.message) from None
        match parse_object(response.text):
            # A gateway that has already sent its 200 can report a failure only in the body.
            case {"error": {"code": int(status)} as body} if 400 <= status < 600:
                return refusal_of(status, body, response)
        try:
            return Completion.model_validate_json(mended(response.text))
        except ValidationError:
            raise self.garbled() from None

    def _body(self, request: Request) -> CompletionCreateParamsNonStreaming:
        settings = self.settings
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
        # OpenAI's reasoning models refuse the older name, and some imitators ignore the newer one.
        if self.endpoint.host.endswith((".openai.com", ".azure.com")):
            body["max_completion_tokens"] = settings.max_output_tokens
        else:
            body["max_tokens"] = settings.max_output_tokens
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if settings.thinking is not None:
            body["reasoning_effort"] = settings.thinking
        return body

    def read(self, completion: Completion, choice: Choice, request: Request) -> Reply:
        said = choice.message or _Message()
        text = "".join(part.text for part in said.content) if isinstance(said.content, list) else said.content
        calls = identify(map(_decode_call, said.tool_calls or ()), request)
        message = Assistant(text=text or said.refusal or "", calls=calls)
        flaw = "blocked" if said.refusal else _FLAWS.get(choice.finish_reason)
        counts = completion.usage or Counts()
        details = counts.prompt_tokens_details or _PromptDetails()
        if counts.prompt_tokens:
            # Some servers leave thinking out of the completion's count, but not out of the total.
            output = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - counts.prompt_tokens)
            usage = Usage(input=counts.prompt_tokens, cached=details.cached_tokens or 0, output=output)
        else:
            usage = _estimate(request, message)
        return self.billed(message, flaw, usage, completion.model, details.cache_write_tokens or 0)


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
    url = f"data:image/png;base64,{base64.b64encode(message.image).decode()}"
    return {
        "role": "user",
        "content": [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": spoken(message.text)},
        ],
    }


def _encode_call(call: Call) -> ChatCompletionMessageToolCallParam:
    sound = parse_object(call.arguments) is not None
    arguments = call.arguments if sound else arguments_text(arguments_of(call))
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _decode_call(call: _ToolCall) -> Call:
    given = call.function.arguments
    arguments = (given if given.strip() else "{}") if isinstance(given, str) else arguments_text(given)
    return Call(id=str(call.id or ""), name=call.function.name or "", arguments=arguments)


def refusal_of(status: int, body: object, response: httpx2.Response) -> Refusal:
    return Refusal(
        status,
        error_message(body),
        retry_after(response.headers),
        overflow=bool(_OVERFLOW.search(response.text)),
        spent=status == 402 or bool(_SPENT.search(response.text)),
    )


def _estimate(request: Request, reply: Assistant) -> Usage:
    def tokens(message: Message) -> int:
        calls = message.calls if isinstance(message, Assistant) else ()
        characters = len(message.text) + sum(len(call.name) + len(call.arguments) for call in calls)
        image = _TOKENS_PER_IMAGE if isinstance(message, User) and message.image else 0
        return 1 + image + characters // _CHARACTERS_PER_TOKEN

    preamble = len(request.system) + sum(len(tool.model_dump_json()) for tool in request.tools)
    prompt = preamble // _CHARACTERS_PER_TOKEN + sum(map(tokens, request.messages))
    return Usage(input=prompt, output=tokens(reply))
