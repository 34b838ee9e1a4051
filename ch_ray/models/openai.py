"""OpenAI through its Responses API, and the servers that imitate it through chat completions."""

import re
from dataclasses import replace

import httpx2
import openai

from ch_ray.models import completions, responses
from ch_ray.models.completions import Choice, Completion
from ch_ray.models.endpoint import Endpoint
from ch_ray.models.history import parse_object
from ch_ray.models.protocol import Reply, Request
from ch_ray.models.sdk import Sdk, SdkModel
from ch_ray.models.served import Refusal
from ch_ray.models.settings import ModelSettings

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum model length|(prompt|input) is too long", re.IGNORECASE
)
_SPENT = re.compile(
    r"insufficient_quota|billing_(hard_limit|not_active)|credit_balance_exhausted|(spend|usage)_limit_exceeded"
)
_NEEDS_RESPONSES = re.compile(r"v1/responses|Use 'max_completion_tokens'")
"""How OpenAI's own models turn a chat completion down, from behind a proxy or on Azure."""


class OpenAIModel(SdkModel):
    sdk = Sdk(openai.AsyncOpenAI, openai.APIError, _OVERFLOW, _SPENT)

    def __init__(self, settings: ModelSettings, endpoint: Endpoint | None = None) -> None:
        super().__init__(settings, endpoint)
        self.uses_responses = self.endpoint.host.endswith(".openai.com")
        """Any other server is sent chat completions, until it says that the model needs this."""

    async def ask(self, request: Request) -> Reply | Refusal:
        if self.uses_responses:
            return await self._respond(request)
        answer = await self.complete(request)
        if not isinstance(answer, Refusal):
            return self.read(answer, answer.choices[0] if answer.choices else Choice(), request)
        if answer.status not in (400, 404) or not _NEEDS_RESPONSES.search(answer.message):
            return answer
        self.uses_responses = True
        return await self._respond(request)

    async def complete(self, request: Request, **more: object) -> Completion | Refusal:
        """`more` goes into the body, over what the settings put there."""
        newer = self.endpoint.host.endswith((".openai.com", ".azure.com"))
        body = completions.body_for(self.settings, request, newer=newer)
        response = await self.post("/chat/completions", {**body, **more})
        if isinstance(response, Refusal):
            return response
        match parse_object(response.text):
            # A gateway that has already sent its 200 can report a failure only in the body.
            case {"error": {"code": int(status)}} if 400 <= status < 600:
                return self.refusal(response, status)
        completion = self.parse(Completion, response.text)
        if completion.abandoned:
            raise self.abandoned()
        return completion

    def read(self, completion: Completion, choice: Choice, request: Request) -> Reply:
        message = choice.said(request)
        usage, cache_written = completion.counts(request, message)
        return self.billed(message, choice.flaw, usage, completion.model, cache_written)

    def refusal(self, response: httpx2.Response, status: int | None = None) -> Refusal:
        refusal = super().refusal(response, status)
        # It comes as a 429, but is more than a whole minute's allowance, so no wait would let it through.
        return replace(refusal, status=413) if refusal.message.startswith("Request too large") else refusal

    async def _respond(self, request: Request) -> Reply | Refusal:
        response = await self.post("/responses", responses.body_for(self.settings, request))
        if isinstance(response, Refusal):
            return response
        answer = self.parse(responses.Answer, response.text)
        if answer.failure:
            return self.refusal(response, answer.failure)
        message = answer.message(request, self.settings.name)
        usage, cache_written = answer.counts(request, message)
        return self.billed(message, answer.flaw, usage, answer.model, cache_written)
