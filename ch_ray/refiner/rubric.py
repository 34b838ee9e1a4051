"""The paper's weighted rubric: what a judge is asked of some steps, and how its answer is read."""

import re
from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Spec
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Reply, Request, User
from ch_ray.values import Value

M = TypeVar("M", bound=BaseModel)

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
_OBJECT = re.compile(r"\{[^{}]*\}")


class Weights(Value):
    progress: float = Field(0.4, ge=0)
    """Of the rubric's mark for getting nearer to the goal. The four are scaled to add up to 1."""
    action: float = Field(0.3, ge=0)
    """Of its mark for acting rightly on what was shown."""
    reasoning: float = Field(0.2, ge=0)
    """Of its mark for reasoning that fits the screen."""
    format: float = Field(0.1, ge=0)
    """Of its mark for well-formed calls."""


PAPERS_WEIGHTS = Weights()


class Marks(BaseModel):
    """One outside 0 to 1 shows that the judge used another scale, so it is unreadable and not clamped."""

    progress: Share
    action: Share
    reasoning: Share
    format: Share
    reason: Annotated[str, AfterValidator(str.strip)] = ""

    @property
    def parts(self) -> dict[str, float]:
        return self.model_dump(exclude={"reason"})

    def score(self, weights: Weights = PAPERS_WEIGHTS) -> float:
        shares: dict[str, float] = weights.model_dump()
        return sum(shares[name] * mark for name, mark in self.parts.items()) / (sum(shares.values()) or 1)


def ask(
    steps: Sequence[Step], before: Sequence[Step], spec: Spec, after: str = "", frame: bytes | None = None
) -> Request:
    """`after` is the observation that the steps led to, and `frame` its screen."""
    text = render(__package__, "rubric", terse=False, steps=steps, before=before, after=after)
    system = render(__package__, "rubric.system", terse=False, spec=spec)
    return Request(system=system, messages=(User(text=text, image=frame),))


def read(reply: Reply) -> Marks | None:
    """None if it cannot be read, which says nothing of the play."""
    return answer_in(reply, Marks)


def answer_in(reply: Reply, shape: type[M]) -> M | None:
    """The last flat JSON object of that shape in its text, whatever words or fences stand round it."""
    for found in reversed(_OBJECT.findall(reply.message.text)):
        try:
            return shape.model_validate_json(found)
        except ValidationError:
            continue
    return None
