"""Gemini, through Google's own API or through Vertex."""

import base64
import json
import os
import re
from collections.abc import Iterator

import httpx2
from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types
from pydantic import ValidationError

from ch_ray.errors import RunError, UsageError
from ch_ray.models.history import arguments_of, arguments_text, identify, keep, kept_for, spoken
from ch_ray.models.protocol import Assistant, Call, Flaw, OutageError, Reply, Request, Result, Usage, User
from ch_ray.models.served import Refusal, ServedModel, error_message, retry_after
from ch_ray.models.settings import ModelSettings
from ch_ray.values import Json, JsonObject

# Google's placeholder for the signature of a call that this model did not write.
_UNSIGNED = base64.b64encode(b"skip_thought_signature_validator").decode()

# The list of reasons grows, and most of them are filters: one that is not here counts as `blocked`.
_FLAWS: dict[types.FinishReason | None, Flaw | None] = {
    None: None,
    types.FinishReason.STOP: None,
    types.FinishReason.FINISH_REASON_UNSPECIFIED: None,
    types.FinishReason.MAX_TOKENS: "truncated",
    types.FinishReason.CONTINUATION: "truncated",
    types.FinishReason.MALFORMED_FUNCTION_CALL: "malformed",
    types.FinishReason.MALFORMED_RESPONSE: "malformed",
    types.FinishReason.UNEXPECTED_TOOL_CALL: "malformed",
    types.FinishReason.TOO_MANY_TOOL_CALLS: "malformed",
    types.FinishReason.MISSING_THOUGHT_SIGNATURE: "malformed",
}
_OVERFLOW = re.compile(r"input token count|maximum number of tokens|payload size exceeds", re.IGNORECASE)
_SPENT = re.compile(r'limit: 0\b|"quotaId": "[^"]*PerDay|spending cap|credits are depleted')
_WRONG_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")
# The SDK's default is `v1`, which has none of the `-latest` aliases, and has been known to lack previews.
_BETA = re.compile(r"-(latest|preview|exp)\b")
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')


class GeminiModel(ServedModel):
    def __init__(self, settings: ModelSettings) -> None:
        # The name becomes a part of the address.
        if not re.fullmatch(r"[\w@/-]+(\.[\w@/-]+)*", settings.name, re.ASCII):
            raise UsageError(f"model.name={settings.name!r} is not the id of a Gemini model.")
        super().__init__(settings)
        endpoint = self.endpoint
        self.http.event_hooks["request"].append(self._limit_connecting)
        chosen = settings.provider == "vertex" or os.environ.get("GOOGLE_GENAI_API_VERSION")
        # With a client of ours the SDK keeps off aiohttp, where it would retry by itself.
        options = types.HttpOptions(
            base_url=None if endpoint.official else endpoint.url,
            api_version="v1beta" if _BETA.search(settings.name) and not chosen else None,
            httpx_async_client=self.http,
            client_args={"trust_env": False},
        )
        if endpoint.project:
            location = os.environ.get("GOOGLE_CLOUD_LOCATION") or "global"
            self._client = genai.Client(
                vertexai=True, project=endpoint.project, location=location, http_options=options
            )
        else:
            self._client = genai.Client(
                vertexai=settings.provider == "vertex", api_key=endpoint.key, http_options=options
            )

    async def ask(self, request: Request) -> Reply | Refusal:
        config = self._config(request)
        try:
            response = await self._client.aio.models.generate_content(
                model=self.settings.name, contents="Replaced by `extra_body`.", config=config
            )
        except errors.APIError as error:
            return _refusal(error)
        except (json.JSONDecodeError, UnicodeDecodeError, ValidationError, TypeError):
            # The SDK converts a body before it validates it, and trips over JSON of another shape.
            raise self.garbled() from None
        except GoogleAuthError as error:
            cause = self.quote(str(error))
            if isinstance(error, TransportError) or error.retryable:
                raise OutageError(f"Google's sign-in service is out of reach: {cause}") from None
            raise RunError(
                f"Vertex has no usable credentials ({cause}). Run `gcloud auth application-default login`."
            ) from None
        if not (response.candidates or response.prompt_feedback or response.usage_metadata):
            raise self.garbled()
        return self._read(response, request)

    async def close(self) -> None:
        self._client.close()
        await super().close()

    async def _limit_connecting(self, request: httpx2.Request) -> None:
        """The SDK replaces the client's time-outs with none, so a dead address would cost a whole attempt."""
        request.extensions["timeout"] = self.http.timeout.as_dict()

    def _config(self, request: Request) -> types.GenerateContentConfig:
        declarations = [
            types.FunctionDeclaration(
                name=t.name, description=t.description, parameters_json_schema=t.parameters
            )
            for t in request.tools
        ]
        return types.GenerateContentConfig(
            system_instruction=request.system or None,
            tools=[types.Tool(function_declarations=declarations)] if declarations else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            automatic_continuation=False,
            max_output_tokens=self.settings.max_output_tokens,
            temperature=self.settings.temperature,
            thinking_config=_thinking(self.settings.thinking),
            seed=request.seed,
            # Given as its own types, the SDK converts the whole history again at every step, and holds
            # the event loop for most of a millisecond a message.
            http_options=types.HttpOptions(extra_body={"contents": [*self._contents(request)]}),
        )

    def _contents(self, request: Request) -> Iterator[JsonObject]:
        ids: list[Json] = []
        answers: list[Json] = []
        for message in request.messages:
            if isinstance(message, User):
                yield {"role": "user", "parts": _user_parts(message)}
            elif isinstance(message, Assistant):
                parts = kept_for(self.settings.name, message) or _foreign_parts(message)
                # The ids to echo are Gemini's own. Where it gave none, ours would be refused.
                ids = [call.get("id") for part in parts if isinstance(call := part.get("functionCall"), dict)]
                yield {"role": "model", "parts": [*parts]}
            else:
                answers.append(_answer(message, ids.pop(0) if ids else message.call_id))
                # All the answers to one turn must arrive in one content.
                if not ids:
                    yield {"role": "user", "parts": answers}
                    answers = []
        if answers:
            yield {"role": "user", "parts": answers}

    def _read(self, response: types.GenerateContentResponse, request: Request) -> Reply:
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        parts = (candidate.content.parts if candidate.content else None) or []
        calls = (
            Call(id=call.id or "", name=call.name or "", arguments=arguments_text(call.args))
            for part in parts
            if (call := part.function_call)
        )
        # A reply may end with a part that holds nothing at all, which is refused if it is sent back.
        whole = (part for part in parts if part.text or part.function_call or part.thought_signature)
        kept = (part.model_dump(mode="json", by_alias=True, exclude_none=True) for part in whole)
        message = Assistant(
            text="".join(part.text or "" for part in parts if not part.thought),
            calls=identify(calls, request),
            opaque=keep(self.settings.name, kept),
        )
        blocked = response.prompt_feedback and response.prompt_feedback.block_reason
        flaw = "blocked" if blocked else _FLAWS.get(candidate.finish_reason, "blocked")
        counts = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        usage = Usage(
            input=(counts.prompt_token_count or 0) + (counts.tool_use_prompt_token_count or 0),
            cached=counts.cached_content_token_count or 0,
            output=(counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0),
        )
        return self.billed(message, flaw, usage, response.model_version)


def _user_parts(message: User) -> list[Json]:
    text: Json = {"text": spoken(message.text)}
    if not message.image:
        return [text]
    return [{"inlineData": {"mimeType": "image/png", "data": base64.b64encode(message.image).decode()}}, text]


def _foreign_parts(message: Assistant) -> list[JsonObject]:
    calls: list[JsonObject] = [
        {"functionCall": {"id": call.id, "name": call.name, "args": arguments_of(call)}}
        for call in message.calls
    ]
    if calls:
        calls[0]["thoughtSignature"] = _UNSIGNED
    return [{"text": spoken(message.text)}, *calls] if message.text.strip() or not calls else calls


def _answer(result: Result, call_id: Json) -> Json:
    answer: JsonObject = {"name": result.name, "response": {"output": result.text}}
    return {"functionResponse": {"id": call_id, **answer} if call_id else answer}


def _thinking(level: str | None) -> types.ThinkingConfig | None:
    if level == "none":
        return types.ThinkingConfig(thinking_budget=0)
    level = "xhigh" if level == "max" else level
    return types.ThinkingConfig(thinking_level=types.ThinkingLevel(level.upper())) if level else None


def _refusal(error: errors.APIError) -> Refusal:
    body = json.dumps(error.details)
    delay = _RETRY_DELAY.search(body)
    return Refusal(
        # Gemini answers a wrong key with a 400.
        401 if _WRONG_KEY.search(body) else error.code,
        error_message(error.details),
        # RetryInfo is rounded down to whole seconds.
        float(delay[1]) + 1 if delay else retry_after(getattr(error.response, "headers", {})),
        overflow=bool(_OVERFLOW.search(body)),
        spent=error.code == 429 and bool(_SPENT.search(body)),
    )
