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
    """It made a move that the recorded call did not, so nothing is known of the rest."""

    @property
    def end(self) -> Place:
        return (self.played.start, *self.played.places)[-1]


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
    other = [each for each in compared if each[1].end != each[2].end and not _target(*each[:2])]
    undone = sum(
        bool(old.texts and not new.texts) or new.interrupted > old.interrupted for _, new, old in same
    )
    if undone > len(same) / 2:
        return "it left undone what the present version does"
    for calls, slack in ((same, 1.25), (other, 2.0)):
        presses, before = (sum(len(each[side].played.inputs) for each in calls) for side in (1, 2))
        news, found = (sum(_news(each[0], each[side], ground) for each in calls) for side in (1, 2))
        if calls is other and found >= 4 and news < found / 2 and news * before <= found * presses:
            return "it ended elsewhere than the present version, and found less that was new"
        if presses > slack * max(news / max(found, 1), 1) * before + 5:
            return "it took many more presses than the present version, for no more"
    return None


def _circles(showing: Showing) -> bool:
    return not showing.texts and max(Counter(showing.played.path).values(), default=0) >= _CIRCLES


def _news(call: TrialCall, showing: Showing, ground: Ground) -> int:
    facts: set[Place | str] = {*showing.played.path, *showing.texts}
    return sum((ground.first_seen(fact) or call.step) >= call.step for fact in facts)


def _target(call: TrialCall, showing: Showing) -> Place | None:
    start, x, y = showing.played.start, call.args.get("x"), call.args.get("y")
    walks = isinstance(x, int) and isinstance(y, int) and start.x is not None
    return Place(start.location, x, y) if walks and isinstance(x, int) and isinstance(y, int) else None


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
