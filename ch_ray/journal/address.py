"""`s3://BUCKET/PATH` and `gs://BUCKET/PATH`, with pyarrow's options for an endpoint. Never a key."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlencode

from ch_ray.errors import UsageError

_OPTIONS = {"s3": ("endpoint_override", "region", "scheme"), "gs": ("endpoint_override", "scheme")}
_ANONYMOUS = "anonymous@"
_LONGEST = 800
"""A store allows a name 1,024 bytes, and the run's own files need some of them."""


@dataclass(frozen=True)
class Address:
    scheme: str
    bucket: str
    key: str = ""
    options: tuple[tuple[str, str], ...] = ()
    anonymous: bool = False
    """pyarrow's way to reach an emulator of GCS."""

    def __str__(self) -> str:
        query = f"?{urlencode(self.options, safe=':/')}" if self.options else ""
        return f"{self.scheme}://{_ANONYMOUS * self.anonymous}{self.path}{query}"

    def __truediv__(self, name: str) -> "Address":
        return replace(self, key=f"{self.key}/{name}".strip("/"))

    @property
    def path(self) -> str:
        """As pyarrow's file systems take it."""
        return f"{self.bucket}/{self.key}".rstrip("/")


def read_address(text: str) -> Address:
    """Raises `UsageError`, whose words repeat nothing that may be a secret."""
    scheme, _, rest = text.strip().partition("://")
    scheme = {"gcs": "gs"}.get(scheme.lower(), scheme.lower())
    if scheme not in _OPTIONS:
        raise UsageError(
            f"{scheme}:// is no place for a run. Give a folder, s3://BUCKET/PATH or gs://BUCKET/PATH."
        )
    anonymous = scheme == "gs" and rest.startswith(_ANONYMOUS)
    path, _, query = rest.removeprefix(_ANONYMOUS * anonymous).partition("?")
    bucket, *parts = path.split("/")
    options = dict(parse_qsl(query, keep_blank_values=True))
    if "@" in bucket or (":" in bucket and "@" in rest) or any("@" in each for each in options.values()):
        raise UsageError(
            f"The {scheme}:// address has keys in it, which would be stored and shown. "
            "Give them in the environment: see docs/sweeps.md."
        )
    if not set(options) <= set(_OPTIONS[scheme]) or options.get("scheme", "http") not in ("http", "https"):
        raise UsageError(
            f"The options of {scheme}:// are {', '.join(_OPTIONS[scheme])} (http or https). "
            "Keys go in the environment: see docs/sweeps.md."
        )
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]+", bucket, re.ASCII):
        raise UsageError(f"The {scheme}:// address names no bucket. Give {scheme}://BUCKET/PATH.")
    key = "/".join(filter(None, parts))
    if {".", ".."} & set(parts) or not key.isprintable() or len(key.encode()) > _LONGEST:
        raise UsageError(
            f"The path in {scheme}://{bucket} must be printable, {_LONGEST} bytes at most, with no . or .."
        )
    return Address(scheme, bucket, key, tuple(sorted(options.items())), anonymous)
