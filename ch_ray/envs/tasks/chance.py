"""Random play: the floor that any score is read against."""

import re
import string
from random import Random
from typing import Any

from ch_ray.envs.protocol import Observation, Spec

_PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
_MOST_REPEATS = 20


def listed_actions(spec: Spec, observation: Observation) -> list[str]:
    """The legal ones where the task lists them, or else its schema's. Empty where it has a pattern."""
    legal = observation.state.get("legal_actions")
    return [*map(str, (isinstance(legal, list) and legal) or spec.actions)]


def random_action(spec: Spec, observation: Observation, dice: Random) -> str:
    """One of those that are listed, or else any that the pattern allows."""
    if choices := listed_actions(spec, observation):
        return dice.choice(choices)
    # Python has no public parser of its regular expressions.
    return _spell(re._parser.parse(spec.pattern or r"\w{1,8}"), dice)  # type: ignore[attr-defined]


def _spell(parts: Any, dice: Random) -> str:  # noqa: ANN401
    text = ""
    for kind, value in parts:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "BRANCH":
                text += _spell(dice.choice(value[1]), dice)
            case "SUBPATTERN":
                text += _spell(value[3], dice)
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = dice.randint(value[0], min(value[1], value[0] + _MOST_REPEATS))
                text += "".join(_spell(value[2], dice) for _ in range(count))
            case "IN" | "ANY" | "NOT_LITERAL":
                one = re._compiler.compile(re._parser.SubPattern(parts.state, [(kind, value)]))  # type: ignore[attr-defined]
                text += dice.choice([*filter(one.fullmatch, _PRINTABLE)] or [""])
    return text
