"""A world's file, and what can be read of it without running it."""

import ast
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Literal, Self

from pydantic import StrictInt, TypeAdapter, ValidationError, field_validator, model_validator

from ch_ray.values import Value, explain

_LONGEST = 40_000
_MOST_AXES = 4


class WorldError(ValueError):
    """A fault of a world's own, in words for whoever wrote it."""


class Axis(Value):
    value: StrictInt
    min: StrictInt
    max: StrictInt
    harder: Literal["higher", "lower"]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.min <= self.value <= self.max or self.min == self.max:
            raise ValueError("it needs min <= value <= max, and min < max")
        return self

    @property
    def easiest(self) -> int:
        return self.min if self.harder == "higher" else self.max

    @property
    def hardest(self) -> int:
        return self.max if self.harder == "higher" else self.min


class World(Value):
    text: str
    """One Python file."""

    @field_validator("text")
    @classmethod
    def _readable(cls, text: str) -> str:
        _heading(text)
        return text

    @classmethod
    def read(cls, text: str | bytes) -> "World":
        """However it was saved, the same text is the same world. Runs none of it. Raises `WorldError`."""
        try:
            if isinstance(text, bytes):
                text = text.decode("utf-16" if text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8")
            text.encode()
        except UnicodeError:
            raise WorldError("it is not UTF-8 text") from None
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).strip() + "\n"
        _heading(text)
        return cls(text=text)

    @property
    def id(self) -> str:
        return sha256(self.text.encode()).hexdigest()[:12]

    @property
    def name(self) -> str:
        return _heading(self.text)[0]

    @property
    def axes(self) -> Mapping[str, Axis]:
        return _heading(self.text)[1]

    @property
    def level(self) -> dict[str, int]:
        return {name: axis.value for name, axis in self.axes.items()}

    def tuned(self, level: Mapping[str, int]) -> "World":
        """With these values of its axes, and not a character else changed. Raises `WorldError`."""
        lines = self.text.encode().split(b"\n")
        axes = _items(_assigned(ast.parse(self.text), "AXES"))
        values = [(_items(axes[name])["value"], value) for name, value in level.items()]
        for old, value in sorted(values, key=lambda pair: -pair[0].col_offset):
            line = lines[old.lineno - 1]
            lines[old.lineno - 1] = b"%b%d%b" % (line[: old.col_offset], value, line[old.end_col_offset :])
        return World.read(b"\n".join(lines))


_AXES = TypeAdapter(dict[str, Axis])


@lru_cache(maxsize=64)
def _heading(text: str) -> tuple[str, Mapping[str, Axis]]:
    if len(text) > _LONGEST:
        raise WorldError(f"it has {len(text):,} characters, and may have {_LONGEST:,}")
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        raise WorldError(f"line {error.lineno or 1} is not Python: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise WorldError("it cannot be parsed as Python") from None
    name = _literal(tree, "NAME")
    if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name)):
        raise WorldError("NAME must be up to 40 lower-case letters, digits and hyphens")
    try:
        axes = _AXES.validate_python(_literal(tree, "AXES"))
    except ValidationError as error:
        raise WorldError(f"in AXES, {explain(error)}") from None
    if not 1 <= len(axes) <= _MOST_AXES:
        raise WorldError(f"AXES must have from 1 to {_MOST_AXES} axes")
    return name, axes


def _literal(tree: ast.Module, name: str) -> object:
    node = _assigned(tree, name)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        raise WorldError(f"{name} must be written out as a literal, with no name or call in it") from None


def _assigned(tree: ast.Module, name: str) -> ast.expr:
    found = []
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(
                ast.Name(target), _, ast.expr() as value
            ):
                found += [value] if target == name else []
    if len(found) != 1:
        raise WorldError(f"it must set {name} once, at the top level")
    return found[0]


def _items(node: ast.expr) -> dict[str, ast.expr]:
    assert isinstance(node, ast.Dict)
    return {ast.literal_eval(key): value for key, value in zip(node.keys, node.values, strict=True) if key}
