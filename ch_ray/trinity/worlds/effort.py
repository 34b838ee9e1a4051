"""How much a world asks of its player, as the host measures it."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple

_STANDARD_ERRORS = 2


class Effort(NamedTuple):
    actions: Sequence[int]
    """Of each seed's winning route."""
    losses: Sequence[bool]
    """Of each episode of random play."""
    reading: Sequence[int]
    """The characters of each seed's first observation."""

    def exceeds(self, other: "Effort") -> bool:
        """A longer route; or else less luck; or else, where one answer wins, a longer question."""
        for own, others in ((self.actions, other.actions), (self.losses, other.losses)):
            if _above(own, others) or _above(others, own):
                return _above(own, others)
        return max(self.actions) == 1 and _above(self.reading, other.reading)

    def __str__(self) -> str:
        chance = 1 - fmean(self.losses)
        return f"a win takes {fmean(self.actions):.1f} actions and random play wins {chance:.0%}"


def _above(these: Sequence[int], those: Sequence[int]) -> bool:
    """By more than an axis that only stirs the dice would give."""
    error = sqrt(variance(these) / len(these) + variance(those) / len(those))
    return fmean(these) - fmean(those) > _STANDARD_ERRORS * error
