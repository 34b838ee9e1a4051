"""What the Learner trains on."""

from typing import NamedTuple

from pydantic import Field

from ch_ray.models.protocol import Assistant, Request
from ch_ray.values import Value


class Alternative(NamedTuple):
    reply: Assistant
    probability: float


class Lesson(Value):
    request: Request
    """Exactly what the student was sent, or would be."""
    reply: Assistant
    reward: float = Field(1.0, ge=0, le=1)
    """Of this reply. Only reward weighting reads it."""
    alternatives: tuple[Alternative, ...] = ()
    """The teacher's distribution over replies, where it gives one. Only distillation reads it."""
