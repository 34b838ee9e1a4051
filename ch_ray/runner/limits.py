"""Every way in which a run finishes, and the clock that `limits.hours` reads."""

import re
import time

from ch_ray.journal.ledger import Ledger
from ch_ray.journal.status import Status
from ch_ray.runner.settings import Limits, RunSettings


class FinishedError(Exception):
    """A limit was reached in the middle of a step or a refinement. A higher one goes on from there."""


class OverBudgetError(FinishedError):
    """The sweep's budget was reached. The run has only stopped, so nothing inherits from it yet."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._origin = time.monotonic() - seconds
        self._held_at: float | None = None

    @property
    def seconds(self) -> float:
        return round((self._held_at or time.monotonic()) - self._origin, 3)

    def forgive(self, seconds: float) -> None:
        self._origin += seconds

    def hold(self, held: bool) -> None:
        """Stand still from now, or go on."""
        now = time.monotonic()
        self._origin += now - (self._held_at or now)
        self._held_at = now if held else None


def spent(ledger: Ledger, limits: Limits, seconds: float) -> str | None:
    """Why no more calls may be made."""
    if limits.usd is not None and (usd := ledger.spent.usd) and usd >= limits.usd:
        return f"limits.usd={limits.usd:g} was reached"
    if limits.calls is not None and ledger.spent.calls >= limits.calls:
        return f"limits.calls={limits.calls} was reached"
    if limits.hours is not None and seconds >= limits.hours * 3600:
        return f"limits.hours={limits.hours:g} was reached"
    return None


def played_out(ledger: Ledger, limits: Limits) -> str | None:
    """Why the game is over for this run."""
    start = ledger.starts[-1]
    if 1 < start.spec.episodes == len(ledger.episodes.ended):
        return f"all {start.spec.episodes} episodes were played"
    if any(milestone.name in start.milestones[-1:] for milestone in ledger.milestones):
        return f"the goal, {start.milestones[-1]}, was reached"
    if start.spec.budget is not None and ledger.presses >= start.spec.budget:
        return f"the task's budget of {start.spec.budget} actions was spent"
    if ledger.standing and ledger.standing.over:
        return "the task ended without being completed"
    if limits.presses is not None and ledger.presses >= limits.presses:
        return f"limits.presses={limits.presses} was reached"
    return None


def finished(ledger: Ledger, limits: Limits, seconds: float) -> str | None:
    """Why no more steps begin."""
    if reason := played_out(ledger, limits):
        return reason
    if limits.steps is not None and ledger.steps >= limits.steps:
        return f"limits.steps={limits.steps} was reached"
    if limits.stalled_steps is not None and ledger.steps - ledger.last_progress >= limits.stalled_steps:
        return (
            f"limits.stalled_steps={limits.stalled_steps} was reached: "
            f"no new milestone, cell or text since step {ledger.last_progress}"
        )
    idle = ledger.steps - ledger.last_played if ledger.starts[-1].spec.kind == "task" else 0
    if limits.idle_steps is not None and idle >= limits.idle_steps:
        return f"limits.idle_steps={limits.idle_steps} was reached: no action since step {ledger.last_played}"
    return spent(ledger, limits, seconds)


def still_finished(status: Status, settings: RunSettings) -> bool:
    """Whether what finished the run holds under these limits too. It needs no journal."""
    if status.state != "finished":
        return False
    reached = re.match(r"limits\.(\w+)=(\S+) was reached", status.reason)
    if not reached:
        return True
    limit = getattr(settings.limits, reached[1])
    return limit is not None and limit <= float(reached[2])
