"""When a refinement is due."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.settings import RefinerSettings


class Due(NamedTuple):
    first: int
    """Its window runs from this step to the last."""
    cause: str = ""
    """Why now, where it is not just the turn of the count."""
    proposer: str = "passes"


class Schedule(Protocol):
    def due(self, ledger: Ledger) -> Due | None:
        """Whether one follows the last step. A resumed run asks again, so this reads the ledger alone."""


@dataclass(frozen=True)
class Periodic:
    """The paper's: after step W, and then every F."""

    settings: RefinerSettings

    def due(self, ledger: Ledger) -> Due | None:
        if not self.settings.round_after(ledger.steps):
            return None
        return Due(first=max(ledger.steps - self.settings.every + 1, 1))


class AfterRollouts:
    """GEPA's: after each rollout."""

    def due(self, ledger: Ledger) -> Due | None:
        past = ledger.episodes.rollouts
        return Due(past[-1].first, "a rollout ended") if past and past[-1].last == ledger.steps else None
