"""Where a served model is, and the key that opens it."""

import ipaddress
import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from ch_ray.errors import UsageError
from ch_ray.models.settings import ModelSettings


class _Service(NamedTuple):
    url: str
    url_variable: str
    key_variables: tuple[str, ...]


_SERVICES = {
    "gemini": _Service(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "vertex": _Service("https://aiplatform.googleapis.com", "GOOGLE_VERTEX_BASE_URL", ("GOOGLE_API_KEY",)),
    "openai": _Service("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "anthropic": _Service("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
}

VLLM_URL = "http://127.0.0.1:8000/v1"
"""Where `model=vllm` looks, unless it is told."""

# Given no key at all, an SDK refuses to start or goes looking for other credentials.
_NO_KEY = "no-key-needed"


@dataclass(frozen=True)
class Endpoint:
    url: str
    official: bool
    """Nothing named an address, so `url` is the provider's own."""
    key_variable: str
    """Where the key was found, or else where it is expected."""
    key: str = field(repr=False)
    project: str | None = None
    """The Google Cloud project whose default credentials are used in place of a key."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def has_key(self) -> bool:
        return self.key != _NO_KEY

    @property
    def loopback(self) -> bool:
        return _is_loopback(self.url)


def locate(settings: ModelSettings, *, need_key: bool = True) -> Endpoint:
    """Read a served model's address and key from its settings and the environment, with no traffic."""
    service = _SERVICES[settings.provider]
    # A server that ch starts gets its port and key only then.
    given = VLLM_URL if settings.serve else settings.base_url or _variable(service.url_variable)
    if given:
        _check_url(given, "model.base_url" if settings.base_url else service.url_variable)
    elif settings.self_hosted:
        raise UsageError(
            "A self-hosted model needs its server's address, such as model.base_url=http://127.0.0.1:8000/v1"
        )
    url = given or service.url
    own = settings.self_hosted or _is_loopback(url)
    variables = service.key_variables
    if settings.self_hosted and settings.provider == "openai":
        variables = ("VLLM_API_KEY", *variables)
    variable = next(filter(_variable, variables), variables[-1])
    key = _variable(variable)
    # Looking for default credentials probes metadata addresses, which a server of one's own never needs.
    project = _variable("GOOGLE_CLOUD_PROJECT") if settings.provider == "vertex" and not own else ""
    if need_key and not (key or own or project):
        wanted = f"{variable} or GOOGLE_CLOUD_PROJECT" if settings.provider == "vertex" else variable
        otherwise = ", or say model.self_hosted=true if the server needs none" if given else ""
        raise UsageError(f"{settings.name} needs a key: set {wanted} in the environment{otherwise}.")
    if not all("!" <= character <= "~" for character in key):
        raise UsageError(f"{variable} holds a space or another character that no key has; set it again.")
    return Endpoint(url, not given, variable, key or _NO_KEY, project or None)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _check_url(url: str, source: str) -> None:
    # The address is not quoted, since a mistaken one may hold a key.
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or " " in url or not url.isprintable():
        raise UsageError(f"{source} is not a web address; write it like http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"{source} may hold no password, query or fragment; keys come from the environment.")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    # Servers print 0.0.0.0 as their address, and connecting to it reaches this machine.
    return address.is_loopback or address.is_unspecified
