"""The base of every value that is stored, sent or read from outside, and the words for a bad one."""

from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError
from pydantic_core import from_json

from ch_ray.paths import absolute

Json: TypeAlias = JsonValue
JsonObject: TypeAlias = dict[str, JsonValue]


class Value(BaseModel):
    """Immutable, strict about unknown fields, and the same after a round trip through JSON."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False
    )


def _listed(value: object) -> object:
    """Read a lone item as a list of one, and a list that was sent as JSON text as that list."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            value = from_json(value, allow_inf_nan=False)
    return value if isinstance(value, list | tuple) else [value]


Listed = BeforeValidator(_listed)
Strings = Annotated[tuple[str, ...], Listed]


def _absolute(text: str) -> str:
    if "://" in text:
        return text.rstrip("/")
    try:
        return absolute(text)
    except RuntimeError as error:
        raise ValueError(str(error)) from None


UserPath = Annotated[str, Field(min_length=1), AfterValidator(_absolute)]
"""Absolute, or an address, so that it means the same in every actor."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """` Did you mean x?`, or nothing where no choice is close."""
    close = get_close_matches(word[:200], list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def counted(number: int, noun: str) -> str:
    ending = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending * (number != 1)}"


def last_line(text: str) -> str:
    """Where a traceback or a log says what went wrong."""
    return text.strip().rpartition("\n")[2]


def shorten(text: str, length: int) -> str:
    """The text on one line of at most `length` characters."""
    line = " ".join(text[: length * 8].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def explain(error: ValidationError) -> str:
    """What is wrong with a value, in one line that names each field."""
    faults = []
    for fault in error.errors()[:5]:
        field = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            faults.append(f"{field} is missing")
        elif fault["type"] == "extra_forbidden":
            faults.append(f"{shorten(field, 60)} is unknown")
        elif field:
            faults.append(
                f"{field} is {shorten(repr(fault['input']), 60)}: {message[0].lower()}{message[1:]}"
            )
        else:
            faults.append(message)
    return "; ".join(faults)
