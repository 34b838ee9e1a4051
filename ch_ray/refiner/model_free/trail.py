"""What a stretch of play shows: who said what, which doors were taken, and what was tried in vain."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from ch_ray.envs.protocol import Observation, Place
from ch_ray.journal.events import Outcome, Played
from ch_ray.journal.steps import Step
from ch_ray.refiner.model_free.sight import Sight, ahead, is_a_move

_PASSING_PAGES = re.compile(r"On the way, the screen said: (.*?)(?: The rest were refused: .*)?$", re.DOTALL)
_FIGHT = re.compile(r"^Wild | steps up!| used [\w ]+!|wants to (fight|battle)")
"""A page of a fight, which one call may play through with the talk before it."""
_NAME = re.compile(r"([A-Z][\w.' ]{0,20}): ")


@dataclass
class Talk:
    """Pages that followed one another, with no walking in between."""

    place: Place
    """The speaker's cell, or the player's where nobody was faced."""
    look: str | None
    standing: Place
    first: int
    last: int
    before: Counter[str]
    after: Counter[str]
    """The bag, both."""
    pages: list[str] = field(default_factory=list)
    asks: bool = False
    """It offered a choice."""

    @property
    def gained(self) -> Counter[str]:
        return self.after - self.before

    @property
    def lost(self) -> Counter[str]:
        return self.before - self.after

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
        self.fruitful: set[str] = set()
        """The maps in which the bag may have changed."""
        self.bumps: defaultdict[Place, list[int]] = defaultdict(list)
        """The steps that walked into a cell in vain."""
        self._talk: Talk | None = None
        self._moves: list[tuple[Place, str]] = []
        self._entered = steps[0].number
        self._passed: set[str] = set()
        sights = [Sight(step.place, step.observation, step.screen_text, step.landmarks) for step in steps]
        self._bag = self._latest = sights[0].bag
        for step, sight in zip(steps, sights, strict=True):
            self._see(sight, step.number)
            for index, outcome in enumerate(call.outcome for call in step.calls if call.outcome.played):
                self._follow(outcome, sight, step.number, free=sight.is_free and not index)
        self._see(Sight(now.place, now.text, now.screen_text, now.landmarks), steps[-1].number, ended=True)

    def talks_at(self, place: Place) -> list[Talk]:
        return [talk for talk in self.talks if talk.look and talk.place == place]

    def _see(self, sight: Sight, step: int, *, ended: bool = False) -> None:
        self.arrived.setdefault(sight.place.location, step)
        self.wide.update([sight.place.location] * sight.is_wide)
        bag, shown = sight.bag, {place: kind for kind, place in sight.landmarks if kind != "door"}
        talking = sight.in_the_field and bool(sight.screen_text)
        if not talking or (self._talk and self._talk.standing != sight.place):
            self._end_talk(step if ended else step - 1, bag)
        if bag != self._latest:
            self.fruitful |= self._passed
        self._latest, self._passed = bag, {sight.place.location}
        if sight.in_the_field:
            self.doors |= sight.doors
            self.things |= shown
        if talking:
            self._hear([sight.screen_text], sight.place, sight.facing, step).asks |= sight.asks
            return
        self._bag = bag
        # Not sooner: what is picked up or opened has gone by the time that its text shows.
        for place in [*self.things] if sight.in_the_field else ():
            if place not in shown and sight.would_show(place):
                del self.things[place]

    def _hear(self, pages: Sequence[str], standing: Place, facing: str, step: int) -> Talk:
        if self._talk and self._talk.standing != standing:
            self._end_talk(step, self._latest)
        if not self._talk:
            # People also talk across a counter.
            cells = (ahead(standing, facing, reach) for reach in (1, 2))
            place = next((cell for cell in cells if cell and cell in self.things), standing)
            self._talk = Talk(place, self.things.get(place), standing, step, step, self._bag, self._bag)
        self._talk.pages += [page for page in dict.fromkeys(pages) if page not in self._talk.pages]
        return self._talk

    def _end_talk(self, step: int, bag: Counter[str]) -> None:
        if talk := self._talk:
            talk.last, talk.after, self._bag, self._talk = step, bag, bag, None
            talk.pages = [*takewhile(lambda page: not _FIGHT.search(page), talk.pages)]
            self.talks += [talk] if talk.pages else []

    def _follow(self, outcome: Outcome, sight: Sight, step: int, *, free: bool) -> None:
        assert outcome.played
        pages = _PASSING_PAGES.search(outcome.text) if sight.in_the_field and not outcome.used else None
        if pages and (spot := _one_spot(outcome.played)):
            self._hear(pages[1].split(" | "), spot[0], spot[1] or sight.facing, step)
        self._passed.update(place.location for place in outcome.played.places)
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
