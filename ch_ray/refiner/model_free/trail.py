"""What a stretch of play shows: who said what, which doors were taken, and what was tried in vain."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ch_ray.envs.protocol import Landmark, Observation, Place
from ch_ray.journal.events import Outcome, Played
from ch_ray.journal.steps import Step
from ch_ray.refiner.model_free.sight import Sight, ahead, is_a_move

_PASSING_PAGES = re.compile(r"On the way, the screen said: (.*?)(?: The rest were refused: .*)?$", re.DOTALL)
_NAME = re.compile(r"([A-Z][\w.' ]{0,20}): ")


@dataclass
class Talk:
    """Pages that followed one another, with no walking in between."""

    place: Place
    """The speaker's cell, or the player's where nobody was faced."""
    look: str | None
    first: int
    last: int
    bag: frozenset[str]
    """As it was before."""
    pages: list[str] = field(default_factory=list)
    gained: frozenset[str] = frozenset()
    lost: frozenset[str] = frozenset()

    @property
    def words(self) -> str:
        return " ".join(self.pages)

    @property
    def name(self) -> str | None:
        """As in `Odo: Good evening.`"""
        return found[1] if (found := _NAME.match(self.words)) else None

    @property
    def matters(self) -> bool:
        """The speaker has a name, or gave or took something."""
        return bool(self.name or self.gained or self.lost)


class Trip(NamedTuple):
    """One stay in a map, ended by walking out of it."""

    first: int
    last: int
    moves: tuple[tuple[Place, str], ...]
    """Each cell that the player left, with the button that took it on."""
    door: Place
    to: Place


class Trail:
    """It reads only what the player was shown and what it did."""

    def __init__(self, steps: Sequence[Step], now: Observation) -> None:
        self.talks: list[Talk] = []
        """Those that have ended."""
        self.trips: list[Trip] = []
        self.doors: dict[Place, str] = {}
        """Seen or taken, with the map beyond."""
        self.things: dict[Place, str] = {}
        """With what each looks like."""
        self.arrived: dict[str, int] = {}
        """The first step in each map."""
        self.wide: set[str] = set()
        """The maps that are too large to be rooms."""
        self.bumps: defaultdict[Place, list[int]] = defaultdict(list)
        """The steps that walked into a cell in vain."""
        self._talk: Talk | None = None
        self._moves: list[tuple[Place, str]] = []
        self._entered = steps[0].number
        self._bag: frozenset[str] | None = None
        for step in steps:
            sight = Sight(step.place, step.observation, step.screen_text, step.landmarks)
            self._see(sight, step.number)
            for index, outcome in enumerate(call.outcome for call in step.calls if call.outcome.played):
                self._follow(outcome, sight, step.number, free=sight.is_free and not index)
        self._see(Sight(now.place, now.text, now.screen_text, now.landmarks), steps[-1].number, ended=True)

    def talks_at(self, place: Place) -> list[Talk]:
        return [talk for talk in self.talks if talk.look and talk.place == place]

    def _see(self, sight: Sight, step: int, *, ended: bool = False) -> None:
        self.arrived.setdefault(sight.place.location, step)
        self.wide.update([sight.place.location] * sight.is_wide)
        self._bag = sight.bag if self._bag is None else self._bag
        if sight.in_the_field:
            self.doors |= sight.doors
            self.things |= {place: kind for kind, place in sight.landmarks if kind != "door"}
        if sight.in_the_field and sight.screen_text:
            self._hear([sight.screen_text], sight.place, sight.faced(), step)
            return
        if talk := self._talk:
            talk.last = step if ended else step - 1
            talk.gained, talk.lost = sight.bag - talk.bag, talk.bag - sight.bag
            self.talks.append(talk)
            if talk.place not in (place for _, place in sight.landmarks):
                self.things.pop(talk.place, None)
        self._talk, self._bag = None, sight.bag

    def _hear(self, pages: Sequence[str], standing: Place, faced: Landmark | None, step: int) -> None:
        if self._talk and faced and self._talk.look and faced.place != self._talk.place:
            self._talk.last = step
            self.talks.append(self._talk)
            self._talk = None
        if not self._talk:
            place, look = (faced.place, faced.kind) if faced else self._gone(standing)
            self._talk = Talk(place, look, step, step, self._bag or frozenset())
        self._talk.pages += [page for page in dict.fromkeys(pages) if page not in self._talk.pages]

    def _gone(self, standing: Place) -> tuple[Place, str | None]:
        """What was picked up or opened has left the map by the time that its text shows."""
        beside = (ahead(standing, button) for button in ("UP", "DOWN", "LEFT", "RIGHT"))
        return next(((cell, self.things[cell]) for cell in beside if cell in self.things), (standing, None))

    def _follow(self, outcome: Outcome, sight: Sight, step: int, *, free: bool) -> None:
        assert outcome.played
        pages = _PASSING_PAGES.search(outcome.text) if sight.in_the_field and not outcome.used else None
        if pages and (spot := _one_spot(outcome.played)):
            self._hear(pages[1].split(" | "), spot[0], sight.faced(*spot), step)
        before = outcome.played.start
        for action, after in zip(outcome.played.inputs, outcome.played.places, strict=True):
            free &= is_a_move(action) and not pages
            if after.location != before.location:
                self._leave(before, action, after, step)
            elif after != before:
                self._moves.append((before, action))
            elif free and (cell := ahead(before, action)) and cell not in self.things:
                self.bumps[cell].append(step)
            before = after

    def _leave(self, before: Place, action: str, after: Place, step: int) -> None:
        # A defeat or a script may also carry the player off.
        if beyond := ahead(before, action):
            door = beyond if beyond in self.doors else before
            self.doors[door] = after.location
            self.trips.append(Trip(self._entered, step, (*self._moves, (before, action)), door, after))
        self._moves, self._entered = [], step
        self.arrived.setdefault(after.location, step)


def _one_spot(played: Played) -> tuple[Place, str | None] | None:
    """Where a call's pages were read and the way last turned, if all its presses of A were in one place."""
    spots, facing = {}, None
    for action, place in zip(played.inputs, played.places, strict=True):
        if is_a_move(action):
            facing = action
        else:
            spots[place] = facing
    return next(iter(spots.items())) if len(spots) == 1 else None
