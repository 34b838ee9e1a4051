"""OpenAI's and Anthropic's SDKs, which are built alike, as the carriers of one request."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import ClassVar, NamedTuple, Protocol

import httpx2

from ch_ray.models.endpoint import Endpoint
from ch_ray.models.history import parse_object
from ch_ray.models.served import Refusal, ServedModel, error_message, retry_after
from ch_ray.models.settings import ModelSettings


class _Client(Protocol):
    def post(
        self, path: str, *, body: object, cast_to: type[httpx2.Response]
    ) -> Awaitable[httpx2.Response]: ...


class Sdk(NamedTuple):
    client: Callable[..., _Client]
    error: type[Exception]
    """The base of what it raises for a failed request."""
    overflow: re.Pattern[str]
    """How its servers say that a request is too long."""
    spent: re.Pattern[str]
    """How they say that the quota or the credit is gone."""


class SdkModel(ServedModel):
    sdk: ClassVar[Sdk]

    def __init__(self, settings: ModelSettings, endpoint: Endpoint | None = None) -> None:
        super().__init__(settings, endpoint)
        self._client = self.sdk.client(
            api_key=self.endpoint.key,
            base_url=self.endpoint.url,
            http_client=self.http,
            timeout=self.http.timeout,
            max_retries=0,
        )

    async def post(self, path: str, body: Mapping[str, object]) -> httpx2.Response | Refusal:
        try:
            # The typed methods would walk the whole history against their type hints at every step.
            return await self._client.post(path, body=body, cast_to=httpx2.Response)
        except self.sdk.error as error:
            if (response := getattr(error, "response", None)) is None:
                raise httpx2.TransportError(str(error.__cause__ or "") or str(error)) from None
            return self.refusal(response)

    def refusal(self, response: httpx2.Response, status: int | None = None) -> Refusal:
        """`status` is for an error that came inside a 200."""
        return Refusal(
            status or response.status_code,
            error_message(parse_object(response.text) or response.text),
            retry_after(response.headers),
            overflow=bool(self.sdk.overflow.search(response.text)),
            spent=bool(self.sdk.spent.search(response.text)),
        )
