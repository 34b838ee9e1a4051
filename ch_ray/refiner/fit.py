"""Know the model: how much harness it should have, from how its calls and its edits fare."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple, get_args

from ch_ray.agent.settings import ToolName
from ch_ray.journal.events import Fitted, Level
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.settings import RefinerSettings

LEVELS: tuple[Level, ...] = get_args(Level)
_LEAN = ("get_game_state", "get_map_data", "run_skill", "execute_custom_subagent", "process_memory")
_LEAST_LOST = 4


class Fit(NamedTuple):
    level: Level
    model_free: bool
    """The model has lost the refinements to the rules."""
    reason: str = ""


def tools_at(level: Level, most: Sequence[ToolName]) -> tuple[ToolName, ...]:
    """Never one that the settings do not offer, and never none."""
    kept = {"minimal": ("press_buttons",), "lean": ("press_buttons", *_LEAN)}.get(level, most)
    return tuple(name for name in most if name in kept) or tuple(most)


@dataclass(frozen=True)
class Assessor:
    """It reads only finished steps and landed refinements, so a resumed run decides the same."""

    ledger: Ledger
    settings: RefinerSettings
    tools: Sequence[ToolName]
    terse: bool
    """The Refiner's model writes single sentences, which no check can fault."""

    @property
    def present(self) -> Fit:
        last = self.ledger.fitness.last
        return Fit(last.level, last.model_free) if last else Fit("full", model_free=False)

    def change(self) -> Fit | None:
        return self._less() or self._more() or self._by_rules() or self._by_model()

    def _less(self) -> Fit | None:
        steps, (level, free, _) = self._judged(), self.present
        lower = [each for each in LEVELS[: LEVELS.index(level)] if self._differs(each, level)]
        failed = sum(map(_is_fumbled, steps))
        if not lower or failed < ceil(self.settings.fit.failing * self.settings.fit.steps):
            return None
        why = f"{failed} of its last {len(steps)} steps had a bad call or none"
        # One that cannot use the tools as a player will not as the Refiner.
        loses = lower[-1] == "minimal" and self._refines and self.settings.model is None
        return Fit(
            lower[-1], free or loses, f"The model gets less harness ({lower[-1]}): {why}.{_RULES * loses}"
        )

    def _more(self) -> Fit | None:
        steps, (level, free, _), fit = self._judged(), self.present, self.settings.fit
        if len(steps) < fit.steps or sum(map(_is_fumbled, steps)) > fit.failing * fit.steps / 4:
            return None
        why = f"its calls were sound in its last {len(steps)} steps"
        if level in ("minimal", "lean"):
            falls = [
                new.step for old, new in self._history if LEVELS.index(new.level) < LEVELS.index(old.level)
            ]
            higher = next(each for each in LEVELS[LEVELS.index(level) :] if self._differs(each, level))
            if self._has_waited(falls):
                higher = higher if self._differs(higher, "full") else "full"
                return Fit(higher, free, f"The model gets more harness ({higher}): {why}.")
        elif level == "full" and fit.ceiling == "expert" and (need := self._need()):
            return Fit("expert", free, f"The model gets the expert's bundle: {why}, but {need}.")
        return None

    def _need(self) -> str | None:
        """Why it will not build what it lacks by itself."""
        if self.present.model_free:
            return "its own edits do not hold"
        idle = self.ledger.steps - self.ledger.ground.last_news
        return f"it has found nothing new in {idle} steps" if idle >= self.settings.fit.steps else None

    def _by_rules(self) -> Fit | None:
        rounds = self.ledger.fitness.rounds
        kept, lost = sum(each.kept for each in rounds), sum(each.lost for each in rounds)
        if not self._refines or len(rounds) < 2:
            return None
        if lost >= max(_LEAST_LOST, 2 * kept):
            why = f"In the model's last {len(rounds)} refinements, {lost} tries failed and {kept} edits held."
        elif self.terse and self.ledger.ground.last_news <= rounds[-2].step:
            why = f"Nothing new has been found since the model's edits of step {rounds[-2].step}."
        else:
            return None
        return Fit(self.present.level, model_free=True, reason=why + _RULES)

    def _by_model(self) -> Fit | None:
        level, free, _ = self.present
        falls = [new.step for old, new in self._history if new.model_free > old.model_free]
        if not free or (level == "minimal" and self.settings.model is None) or not self._has_waited(falls):
            return None
        why = f"The model may try refining again, after {self.ledger.steps - falls[-1]} steps."
        return Fit(level, model_free=False, reason=why)

    @property
    def _refines(self) -> bool:
        return self.settings.needs_a_model and not self.present.model_free

    @property
    def _history(self) -> list[tuple[Fitted, Fitted]]:
        start = Fitted(at="", step=0, level="full", tools=(), model_free=False, reason="")
        return [*pairwise((start, *self.ledger.fitness.changes))]

    def _has_waited(self, falls: Sequence[int]) -> bool:
        return self.ledger.steps - falls[-1] >= self.settings.fit.retry_steps << (len(falls) - 1)

    def _differs(self, one: Level, other: Level) -> bool:
        return tools_at(one, self.tools) != tools_at(other, self.tools)

    def _judged(self) -> list[Step]:
        """The latest steps at the present level."""
        since = max((new.step for old, new in self._history if new.level != old.level), default=0)
        return self.ledger.last_steps(min(self.settings.fit.steps, self.ledger.steps - since))


_RULES = " Rules take over the refinements; `ch view example` shows what a capable Refiner does."


def _is_fumbled(step: Step) -> bool:
    """A skill that raises, a move that a task refuses and a call that a module withholds were well made."""
    calls = [each for each in step.own_calls if each.call.name != "act" and not each.outcome.said]
    bad = any(not (each.outcome.ok or each.outcome.used or each.outcome.played) for each in calls)
    return bad or not step.own_calls
