"""What a world declares to its player."""

import re
from math import prod
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ch_ray.values import Value

_MOST_WAYS = 100_000


class Rules(Value):
    goal: str = Field(min_length=1, max_length=1000)
    guide: str = Field(default="", max_length=3000)
    actions: tuple[Annotated[str, Field(min_length=1, max_length=100)], ...] = Field((), max_length=500)
    pattern: str | None = Field(default=None, min_length=1, max_length=300)
    budget: int = Field(ge=1, le=200)

    @model_validator(mode="after")
    def _has_actions(self) -> Self:
        if bool(self.actions) == bool(self.pattern):
            raise ValueError("it must set either ACTIONS or PATTERN")
        try:
            re.compile(self.pattern or "", re.ASCII)
            # Python has no public parser of its regular expressions.
            _ways(re._parser.parse(self.pattern or ""))  # type: ignore[attr-defined]
        except (re.error, OverflowError) as error:
            raise ValueError(f"PATTERN is no regular expression ({error})") from None
        return self

    def allows(self, action: str) -> bool:
        return bool(re.fullmatch(self.pattern, action, re.ASCII)) if self.pattern else action in self.actions


def _ways(parts: Any) -> int:  # noqa: ANN401
    """The host matches the pattern, outside the sandbox, so the backtracking that it can cause is bounded."""
    if (ways := prod(_ways_of(kind.name, value) for kind, value in parts)) > _MOST_WAYS:
        raise ValueError("PATTERN can match in too many ways: make it simpler")
    return ways


def _ways_of(kind: str, value: Any) -> int:  # noqa: ANN401
    match kind:
        case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY":
            return 1
        case "BRANCH":
            return sum(map(_ways, value[1]))
        case "SUBPATTERN":
            return _ways(value[3])
        case "MAX_REPEAT" if value[1] <= 100 and value[2].getwidth()[0] in range(1, 101):
            each = _ways(value[2])
            return int(sum(each**count for count in range(value[0], value[1] + 1)))
    raise ValueError("PATTERN may hold only characters, classes, groups, | and bounded repeats such as {1,3}")
