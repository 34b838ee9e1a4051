"""Whether two entries say the same, or are for the same job. When in doubt, they are different."""

import ast
import re
import warnings
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from ch_ray.harness.entries import Keyed, Memory, Skill, Subagent, syntax_fault

_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a also an and are as at be been by can for found has have here i in is it its just lies located me "
        "my note of on one please remember s so that the there this very was we were which will you your",
    )
)
_REVERSING = frozenset(
    re.findall(
        r"\w+",
        "avoid but cannot don except false if instead never no nor not only t unless until without wrong",
    )
)
_WORD = re.compile(r"(?:(?<!\w)-(?=\d))?[^\W_]+|!=|[<>↑↓←→]")
"""A number's sign, a comparison and an arrow say as much as a word."""
_COVERED = 0.6
_SAME_JOB = 0.7


def covers(one: Keyed, other: Keyed) -> bool:
    """Whether nothing would be lost if `other` were deleted."""
    if isinstance(one, Memory) and isinstance(other, Memory):
        placed = other.location in (None, one.location) and other.coordinates in (None, one.coordinates)
        return placed and _says_all(one.content, other.content)
    if isinstance(one, Skill) and isinstance(other, Skill):
        if one.code.strip() or other.code.strip():
            return code_shape(one.code) == code_shape(other.code)
        return _says_all(one.description, other.description)
    if isinstance(one, Subagent) and isinstance(other, Subagent):
        alike = (one.handler_type, one.available_tools) == (other.handler_type, other.available_tools)
        return alike and _says_all(_orders(one), _orders(other))
    return False


def rivals(one: Keyed, other: Keyed) -> bool:
    """Whether the agent, choosing from a list, would take two skills or two sub-agents for the same job."""
    if covers(one, other) or covers(other, one):
        return True
    ours, theirs = _words(_purpose(one)), _words(_purpose(other))
    if _particulars(_purpose(one)) != _particulars(_purpose(other)):
        return False
    if re.fullmatch(rf"(new_|better_)?{re.escape(one.id)}(_?v?\d|_new|_fixed|_improved)?", other.id):
        return not re.search(r"\d$", one.id)
    return min(len(ours), len(theirs)) >= 3 and SequenceMatcher(None, ours, theirs).ratio() > _SAME_JOB


def _says_all(text: str, other: str) -> bool:
    """It has all the other's words, in their order, and few more, none of which could turn their sense."""
    ours, theirs = _words(text), _words(other)
    if not theirs or not _COVERED * len(ours) <= len(theirs) <= len(ours):
        return False
    rest = iter(ours)
    in_order = all(word in rest for word in theirs)
    return in_order and _REVERSING.isdisjoint(Counter(ours) - Counter(theirs))


@lru_cache(maxsize=20_000)
def _words(text: str) -> tuple[str, ...]:
    # The button A is no article.
    words = _WORD.findall(re.sub(r"(?<=[\w,] )A\b", "buttonA", text).lower())
    return tuple(
        word if word in _REVERSING else word.removesuffix("s") for word in words if word not in _FILLER
    )


def _particulars(text: str) -> set[str]:
    """Numbers, names and directions."""
    return set(re.findall(r"\d+|(?<=[a-z,] )[A-Z]\w+|\b(?:north|south|east|west|up|down|left|right)\b", text))


def _purpose(entry: Keyed) -> str:
    return entry.description if isinstance(entry, Skill | Subagent) else ""


def _orders(agent: Subagent) -> str:
    return f"{agent.system_instructions} {agent.directive} {agent.return_condition}"


@lru_cache(maxsize=2000)
def code_shape(code: str) -> str:
    """The same for code that differs only in layout, comments and the names of its own variables."""
    if syntax_fault(code):
        return code
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store))
    # A parameter, an import or a definition gives a name a meaning beside its assignments.
    fixed = {"result", "args", "tools", *(name for node in ast.walk(tree) for name in _declared(node))}
    numbers = {name: f"#{at}" for at, name in enumerate(own) if name not in fixed}
    for name in names:
        name.id = numbers.get(name.id, name.id)
    try:
        return ast.dump(tree)
    except RecursionError:
        return code


def _declared(node: ast.AST) -> list[str]:
    match node:
        case ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, asname):
            return [asname or name]
        case ast.Global(names) | ast.Nonlocal(names):
            return names
    return []
