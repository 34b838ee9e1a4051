"""The calls that a skill is tried on: its past ones, and its examples from recent moments."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ch_ray.agent.tools.scripts import RunSkill
from ch_ray.envs.protocol import Place
from ch_ray.harness.entries import Skill
from ch_ray.harness.interface import Example, misfit
from ch_ray.journal.docket import Case
from ch_ray.values import Json, JsonObject

_EXAMPLES = 5
_NEARBY = 4
_READS = re.compile(r"""\bargs\[['"](\w+)['"]\]""")
_BLANKS: dict[str, Json] = {"string": "A", "boolean": False, "array": [], "object": {}}


class Moment(NamedTuple):
    """A point of the run that a copy of the game can be brought to."""

    step: int
    """The one that was under way, or came next."""
    presses: int
    place: Place


class TrialCall(NamedTuple):
    skill: str
    args: JsonObject
    step: int
    presses: int
    label: str
    """As its author is told of it."""
    case: Case | None = None
    example: Example | None = None
    guessed: bool = False
    """Its args are made up, so an error may be their fault."""


def past_calls(skill: Skill, cases: Sequence[Case], count: int, *, failed: bool) -> list[TrialCall]:
    """The latest that worked, or that failed, less those that its declared types now turn away."""
    calls: dict[tuple[str, int], TrialCall] = {}
    for case in reversed(cases):
        if len(calls) == count:
            break
        if case.ok != failed and not misfit(skill.takes, args := _args_of(case)):
            label = f"its call at step {case.step}, which had {'failed' if failed else 'worked'}"
            call = TrialCall(skill.id, args, case.step, case.presses, label, case)
            calls.setdefault((json.dumps(args), case.presses), call)
    return list(calls.values())[::-1]


def fresh_calls(skill: Skill, moments: Sequence[Moment], trodden: Sequence[Place]) -> Iterator[TrialCall]:
    """With no examples, its args are guessed: `x` and `y` are a cell nearby where the player has stood."""
    for step, presses, place in moments:
        for number, example in enumerate(skill.examples[:_EXAMPLES], 1):
            label = f"example {number}, from before step {step}"
            yield TrialCall(skill.id, example.args, step, presses, label, example=example)
        if not skill.examples:
            args, guessed = _guess(skill, place, trodden)
            label = f"a call with {'guessed' if args else 'no'} args, from before step {step}"
            yield TrialCall(skill.id, args, step, presses, label, guessed=guessed)


def _args_of(case: Case) -> JsonObject:
    given = {key: value for key, value in json.loads(case.arguments).items() if value is not None}
    return RunSkill.model_validate(given).args


def _guess(skill: Skill, place: Place, trodden: Sequence[Place]) -> tuple[JsonObject, bool]:
    wanted = dict.fromkeys(_READS.findall(skill.code), "any") | skill.takes
    args: JsonObject = {name: _BLANKS.get(kind, 1) for name, kind in wanted.items() if not kind.endswith("?")}
    if {"x", "y"} <= set(wanted) and place.x is not None:
        near = (each for each in (place, *trodden) if distance(place, each) <= _NEARBY)
        _, args["x"], args["y"] = max(near, key=lambda each: distance(place, each))
        return args, len(args) > 2
    return args, bool(args) or (not skill.takes and re.search(r"\bargs\b", skill.code) is not None)


def distance(one: Place, other: Place) -> float:
    """In cells, as if there were no walls. Infinite between maps."""
    if one.location != other.location or one.x is None or one.y is None or other.x is None or other.y is None:
        return float("inf")
    return abs(one.x - other.x) + abs(one.y - other.y)
