"""One run as a point of data: what is known of it, and what is only bounded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ch_ray.journal.folder import Folder
from ch_ray.report.measures.digest import Arrival, Digest
from ch_ray.report.measures.estimates import Span, at_least, exactly

Currency = Literal["presses", "usd", "calls"]


class Block(NamedTuple):
    """What the two runs of a pair have in common."""

    world: int
    seed: int


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    folder: Folder
    condition: str
    state: str
    reason: str
    digest: Digest
    lineage: str
    """The same for runs that shared a harness as they played, and for no others."""
    count_from: str | None

    @property
    def block(self) -> Block:
        return Block(self.digest.world, self.digest.seed)

    @property
    def finished(self) -> bool:
        return self.state == "finished"

    @property
    def won(self) -> bool:
        return any(arrival.name in self.digest.milestones[-1:] for arrival in self.arrivals)

    @cached_property
    def uncounted(self) -> int:
        """The presses before `count_from`: all of them, in a run that never got there."""
        if self.count_from not in self.digest.milestones:
            return 0
        reached = (each.presses for each in self.digest.arrivals if each.name == self.count_from)
        return next(reached, self.digest.presses)

    @cached_property
    def arrivals(self) -> tuple[Arrival, ...]:
        return tuple(
            each.model_copy(update={"presses": max(each.presses - self.uncounted, 0)})
            for each in self.digest.arrivals
        )

    @property
    def presses(self) -> int:
        return self.digest.presses - self.uncounted

    def spent(self, currency: Currency) -> float:
        return self.presses if currency == "presses" else getattr(self.digest.bill, currency)

    def milestones_within(self, budget: float, currency: Currency) -> int:
        return sum(getattr(arrival, currency) <= budget for arrival in self.arrivals)

    def presses_to(self, milestone: str) -> Span:
        reached = (exactly(each.presses) for each in self.arrivals if each.name == milestone)
        return next(reached, at_least(self.presses))

    def presses_to_count(self, count: int) -> Span:
        """Until it had that many milestones, whichever they were."""
        enough = count <= len(self.arrivals)
        return exactly(self.arrivals[count - 1].presses) if enough else at_least(self.presses)

    def total(self, so_far: float | None) -> Span | None:
        """Of something that grows for as long as the run goes on."""
        return None if so_far is None else exactly(so_far) if self.finished else at_least(so_far)

    @property
    def reached(self) -> Span:
        count = len(self.arrivals)
        return Span(count, count if self.finished else max(count, len(self.digest.milestones)))

    @property
    def completion(self) -> Span | None:
        """None for a game with no milestones."""
        total = len(self.digest.milestones)
        return Span(self.reached.low / total, self.reached.high / total) if total else None

    @property
    def score(self) -> Span | None:
        """A task's, as it stands. None for a game."""
        return None if self.digest.score is None else exactly(self.digest.score)
