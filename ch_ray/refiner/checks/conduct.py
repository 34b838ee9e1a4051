"""Whether a skill that ran without an error did worse than the version that it would replace."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ch_ray.envs.protocol import Place
from ch_ray.journal.events import Played
from ch_ray.journal.ground import Ground
from ch_ray.refiner.checks.calls import TrialCall, distance
from ch_ray.values import Json

_CIRCLES = 10
"""Entering one cell this often in one call, with nothing happening, is a loop."""
_SPARE_PRESSES = 5


class Showing(NamedTuple):
    """What a skill did in a copy of the game. None of it is stored, or told to any model."""

    error: str | None
    result: Json
    played: Played
    texts: frozenset[str]
    """Those that came up on the screen."""
    interrupted: bool
    """It ended with text on the screen."""
    off_record: bool = False
    """It made a move that the recorded call did not, or the task ended, so nothing follows from it."""

    @property
    def end(self) -> Place:
        return self.played.end


class Pair(NamedTuple):
    call: TrialCall
    new: Showing
    old: Showing | None
    """The present version, from the same moment with the same seed."""


def misconduct(pairs: Sequence[Pair], ground: Ground) -> str | None:
    """The words never depend on what lay there, beyond which fault it is."""
    for call, new, old in pairs:
        if _circles(new) and not (old and _circles(old)):
            return f"it went round in circles on {call.label}"
        if old and _misses_target(call, new, old):
            return f"it did not get as near to its x and y as the present version on {call.label}"
    gains = [_approach(call, new) for call, new, old in pairs if not (old or new.interrupted or call.guessed)]
    if gains and min(gains) < 0 and max(gains) <= 0:
        return "it walked away from its x and y"
    compared = [(call, new, old) for call, new, old in pairs if old]
    same = [(call, new, old) for call, new, old in compared if new.end == old.end]
    other = [(call, new, old) for call, new, old in compared if new.end != old.end and not _target(call, new)]
    if sum(_leaves_undone(new, old) for _, new, old in same) > len(same) / 2:
        return "it left undone what the present version does"
    now, then = _yields(other, ground)
    if then.news >= 4 and now.news < then.news / 2 and now.news * then.presses <= then.news * now.presses:
        return "it ended elsewhere than the present version, and found less that was new"
    if now.is_dearer(then, by=2) or _Yield.is_dearer(*_yields(same, ground), by=1.25):
        return "it took many more presses than the present version, for no more"
    return None


class _Yield(NamedTuple):
    presses: int
    news: int

    def is_dearer(self, other: "_Yield", *, by: float) -> bool:
        return self.presses > by * max(self.news / max(other.news, 1), 1) * other.presses + _SPARE_PRESSES


def _yields(calls: Sequence[tuple[TrialCall, Showing, Showing]], ground: Ground) -> tuple[_Yield, _Yield]:
    """Of the new version and of the old, over all these calls."""

    def total(showings: Sequence[tuple[TrialCall, Showing]]) -> _Yield:
        presses = sum(len(showing.played.inputs) for _, showing in showings)
        return _Yield(presses, sum(_news(call, showing, ground) for call, showing in showings))

    return total([(call, new) for call, new, _ in calls]), total([(call, old) for call, _, old in calls])


def _leaves_undone(new: Showing, old: Showing) -> bool:
    """It brought up no text where the old one did, or left text open that the old one saw to its end."""
    return bool(old.texts and not new.texts) or new.interrupted > old.interrupted


def _circles(showing: Showing) -> bool:
    return not showing.texts and max(Counter(showing.played.path).values(), default=0) >= _CIRCLES


def _news(call: TrialCall, showing: Showing, ground: Ground) -> int:
    facts: set[Place | str] = {*showing.played.path, *showing.texts}
    return sum((ground.first_seen(fact) or call.step) >= call.step for fact in facts)


def _target(call: TrialCall, showing: Showing) -> Place | None:
    start, x, y = showing.played.start, call.args.get("x"), call.args.get("y")
    if start.x is None or not (isinstance(x, int) and isinstance(y, int)):
        return None
    return Place(start.location, x, y)


def _miss(showing: Showing, target: Place) -> float:
    """How far from the target it ended, or left the map. A door is entered from beside it."""
    places = (showing.played.start, *showing.played.places)
    last = next(place for place in reversed(places) if place.location == target.location)
    return max(distance(last, target) - (last != showing.end), 0)


def _approach(call: TrialCall, showing: Showing) -> float:
    target = _target(call, showing)
    return distance(showing.played.start, target) - _miss(showing, target) if target else 0


def _misses_target(call: TrialCall, new: Showing, old: Showing) -> bool:
    # Another way there may meet a fight, and stop for it.
    if not (target := _target(call, new)) or new.interrupted:
        return False
    return _miss(new, target) > _miss(old, target) and (_miss(old, target) <= 1 or _approach(call, new) <= 0)
