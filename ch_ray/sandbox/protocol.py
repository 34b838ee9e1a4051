"""What goes into the sandbox and what comes out."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from ch_ray.values import Json, JsonObject, Value

Tools: TypeAlias = Mapping[str, Callable[[JsonObject], Json]]
"""Each is given the script's keyword arguments, and its positional ones, if any, as a list under "*"."""


class Script(Value):
    name: str
    """Stands for the file name in tracebacks."""

    code: str
    args: JsonObject
    seed: int


class Verdict(Value):
    result: Json
    """The script's global `result`; None if it set none, or failed."""

    output: str
    """What it printed. A long text loses its middle."""

    error: str | None
    """Why it failed, in words for the model that wrote it."""

    called: tuple[str, ...] = ()
    """The skills that it ran in turn."""


class Abort(Exception):
    """Raised by a tool to end the script at once, uncatchably. The message becomes the verdict's error."""
