"""Refine when it matters: on a stall, a defeat or a new area, and less often while all goes well."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.schedule import Due
from ch_ray.refiner.settings import RefinerSettings
from ch_ray.refiner.signatures import defeat_in, goes_badly


@dataclass(frozen=True)
class Timely:
    """A `Schedule`. Its windows follow one another, so no step goes unread."""

    settings: RefinerSettings
    costs_nothing: Callable[[Ledger], bool]
    """Whether the next refinement needs no model, and so need not be spared."""

    def due(self, ledger: Ledger) -> Due | None:
        settings, free = self.settings, self.costs_nothing(ledger)
        done = ledger.last_refining.last if ledger.last_refining else 0
        waited, gap = ledger.steps - done, 1 if free else min(settings.timing.gap, settings.every)
        if ledger.steps < settings.warmup or ledger.pending or (done and waited < gap):
            return None
        window = ledger.last_steps(waited)
        cause = self._event(ledger, done, window) or (free and _heard(ledger))
        if cause := cause or self._count(ledger, done, window):
            return Due(first=window[0].number, cause=cause)
        return None

    def _event(self, ledger: Ledger, done: int, window: Sequence[Step]) -> str | None:
        if (step := defeat_in(ledger.last_steps(len(window) + 1))) is not None:
            return f"The player was defeated at step {step}."
        if ledger.episodes.steps > done:
            return f"An episode ended at step {ledger.episodes.steps}."
        news, stall = ledger.ground.last_news, self.settings.timing.stall
        if done < news + stall <= ledger.steps:
            return f"Nothing new has been found since step {news}."
        if new := [name for name, step in ledger.service.arrived.items() if step > done]:
            return f"The player has come to a new area: {', '.join(new[-3:])}."
        return None

    def _count(self, ledger: Ledger, done: int, window: Sequence[Step]) -> str | None:
        settings, waited = self.settings, ledger.steps - done
        if not done:
            return "The warm-up is over."
        if waited < settings.every:
            return None
        if ledger.steps - ledger.ground.last_news >= settings.timing.stall:
            return f"Still nothing new has been found since step {ledger.ground.last_news}."
        if goes_badly(window, ledger.ground):
            return "Calls keep failing, or the player is going in circles."
        if waited >= settings.every * settings.timing.slowest:
            return f"All has gone well for {waited} steps."
        return None


def _heard(ledger: Ledger) -> str | None:
    """A hint is worth most just after it was given."""
    talking = [bool(step.screen_text) for step in ledger.last_steps(2)]
    return "A talk has ended." if talking == [True, False] else None
