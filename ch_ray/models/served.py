"""One attempt at a model behind HTTP, and what each way of failing means."""

import asyncio
import json
import math
import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import ClassVar, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from ch_ray.errors import RunError
from ch_ray.models.endpoint import Endpoint, locate
from ch_ray.models.history import mended, vet
from ch_ray.models.prices import tariff_for
from ch_ray.models.protocol import Assistant, Flaw, OutageError, RefusedError, Reply, Request, Usage
from ch_ray.models.settings import ModelSettings

_PASSING = frozenset({408, 409, 429, 499})
_CONNECT_SECONDS = 20.0
_QUOTED_CHARACTERS = 300

B = TypeVar("B", bound=BaseModel)


@dataclass(frozen=True)
class Refusal:
    """An error from the server, as its provider's file reads it."""

    status: int
    message: str
    retry_after: float | None = None
    overflow: bool = False
    spent: bool = False
    """No short wait will bring the quota or the credit back."""


class ServedModel(ABC):
    http_class: ClassVar[type[httpx2.AsyncClient]] = httpx2.AsyncClient

    def __init__(self, settings: ModelSettings, endpoint: Endpoint | None = None) -> None:
        self.settings = settings
        self.endpoint = endpoint or locate(settings)
        self._tariff = tariff_for(settings, self.endpoint)
        self._title = f"{settings.name} at {self.endpoint.host}"
        try:
            self.http = self.http_class(
                follow_redirects=False,
                # A proxy would reach its own loopback, not ours.
                trust_env=not self.endpoint.loopback,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                # Many runs share a model, and waiting for a connection would count against the time-out.
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=256),
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            raise RunError(
                f"No connection to {self._title} can be set up ({type(error).__name__}): "
                "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None

    @abstractmethod
    async def ask(self, request: Request) -> Reply | Refusal:
        """Send the request once. A failure of the connection is raised as `httpx2` raises it."""

    async def reply(self, request: Request) -> Reply:
        # The SDKs' exceptions hold the request's headers, so none is chained to ours.
        try:
            # An SDK's time-out is for each read, and a server that trickles would never meet it.
            async with asyncio.timeout(self.settings.timeout_seconds):
                answer = await self.ask(request)
        except TimeoutError:
            seconds = self.settings.timeout_seconds
            raise OutageError(f"{self._title} did not answer within {seconds:g} s") from None
        except (httpx2.RequestError, ssl.SSLError) as error:
            cause = self.quote(str(error)) or type(error).__name__
            raise OutageError(f"The connection to {self._title} failed: {cause}") from None
        if isinstance(answer, Reply):
            return answer
        if answer.status == 413 or (answer.overflow and answer.status not in _PASSING):
            return Reply(message=Assistant(), flaw="overflow")
        raise self._failure(answer)

    async def close(self) -> None:
        await self.http.aclose()

    def billed(
        self, message: Assistant, flaw: Flaw | None, usage: Usage, model: str | None, cache_written: int = 0
    ) -> Reply:
        message, flaw = vet(Assistant.model_validate_json(mended(json.dumps(message.model_dump()))), flaw)
        usd = self._tariff.usd(usage, cache_written)
        return Reply(message=message, usage=usage, usd=usd, model=model or self.settings.name, flaw=flaw)

    def parse(self, form: type[B], body: str) -> B:
        try:
            return form.model_validate_json(mended(body))
        except ValidationError:
            raise self.garbled() from None

    def abandoned(self) -> OutageError:
        return OutageError(f"{self._title} gave the request up")

    def garbled(self) -> OutageError:
        return OutageError(f"{self._title} answered with something that is not a model's reply")

    def quote(self, text: str) -> str:
        """Someone else's words, on one short line and without the key."""
        words = text.replace(self.endpoint.key, "[key]").split()
        return "".join(filter(str.isprintable, " ".join(words)))[:_QUOTED_CHARACTERS].rstrip(".")

    def _failure(self, refusal: Refusal) -> Exception:
        status = refusal.status
        said = f"HTTP {status}: {self.quote(refusal.message)}".removesuffix(": ")
        key = "Google Cloud's default credentials" if self.endpoint.project else self.endpoint.key_variable
        if refusal.spent or status == 402:
            return RunError(f"The quota for {self._title} is spent ({said}). Raise it or wait, then resume.")
        if status in _PASSING or status >= 500:
            return OutageError(f"{self._title} is busy or down ({said})", refusal.retry_after, status)
        if status == 401:
            # Its message is left out: some servers repeat a part of the key in it.
            return RunError(f"{self._title} did not accept the key: check {key}.")
        if status == 403:
            return RunError(f"{self._title} denied access ({said}). Check {key} and its rights.")
        if status in (404, 405) or status < 400:
            return RunError(f"{self._title} was not found ({said}). Check model.name and model.base_url.")
        return RefusedError(f"{self._title} refused the request ({said}).")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response's headers ask for, as a number or a date."""
    with suppress(KeyError, ValueError):
        if 0 <= (seconds := float(headers["retry-after-ms"]) / 1000) < math.inf:
            return seconds
    text = headers.get("retry-after", "")
    try:
        seconds = float(text)
    except ValueError:
        try:
            when = parsedate_to_datetime(text)
        except ValueError:
            return None
        seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(0.0, seconds) if math.isfinite(seconds) else None


def error_message(body: object) -> str:
    """The sentence in an error's body, wherever this server nests it."""
    if isinstance(body, dict):
        for name in ("error", "message", "detail"):
            if body.get(name):
                return error_message(body[name])
    return str(body or "")
