"""How far a run has come. This is for scoring: no agent, skill or Refiner may import it."""

from collections.abc import Collection
from typing import Protocol, runtime_checkable


class Progress(Protocol):
    @property
    def milestones(self) -> tuple[str, ...]:
        """Every milestone of the run, in the usual order. The last is the goal."""

    def met(self) -> Collection[str]:
        """Those that hold now. It is asked after every action, and the caller latches them."""


@runtime_checkable
class Scored(Protocol):
    """The `Progress` of a task, which is completed when its last milestone is met."""

    def score(self) -> float:
        """From 0 to 100."""

    def is_over(self) -> bool:
        """Whether it has ended, won or lost."""
