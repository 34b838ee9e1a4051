"""All that a skill's author is told of an error in a trial: its type and line. A message could hold a map."""

import ast
import builtins
import re
import warnings
from collections.abc import Mapping
from typing import NamedTuple

from ch_ray.harness.entries import Skill, syntax_fault
from ch_ray.sandbox.settings import SandboxSettings

_FRAME = re.compile(r'^[ |]+File "(.*)", line (\d{1,9})', re.MULTILINE)
_TYPE = re.compile(r"^[A-Za-z_][\w.]*(?=:|$)", re.MULTILINE)
_LIMIT = re.compile(r"was stopped at its limit of .* \(sandbox\.(\w+)\)\.$")


class Slip(NamedTuple):
    words: str
    kind: str
    deliberate: bool = False
    """The skill's own `raise`."""


def disclose(error: str, name: str, skills: Mapping[str, Skill]) -> Slip:
    """Every word is ours, Python's or the id of a skill, whatever the script put in its error."""
    frames = [
        frame
        for frame in _FRAME.finditer(error)
        if frame[1] in skills and 1 <= int(frame[2]) <= skills[frame[1]].code.count("\n") + 1
    ]
    last = frames[-1] if frames else None
    where = f" on line {int(last[2])}{f' of skill {last[1]}' if last[1] != name else ''}" if last else ""
    if (limit := _LIMIT.search(error)) and limit[1] in SandboxSettings.model_fields:
        return Slip(f"was stopped{where} at the limit sandbox.{limit[1]}", "limit")
    named = _TYPE.search(error, last.end() if last else 0)
    kind = named[0] if named and _is_builtin(named[0]) else "an exception"
    deliberate = last is not None and _raises_on(skills[last[1]].code, int(last[2]))
    return Slip(f"raised {kind}{where}", kind, deliberate)


def _is_builtin(name: str) -> bool:
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


def _raises_on(code: str, line: int) -> bool:
    if syntax_fault(code):
        return False
    with warnings.catch_warnings(action="ignore"):
        return any(isinstance(node, ast.Raise) and node.lineno == line for node in ast.walk(ast.parse(code)))
