"""Plays a little of a game, and holds each step against what the reader's map said that it would do."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ch_ray.envs.games.faults import fault_of
from ch_ray.envs.games.game import WAIT, Game
from ch_ray.envs.games.reader import PLAYER, Area, Reader
from ch_ray.envs.games.steps import STEPS, Prediction, cell, predict
from ch_ray.envs.progress import Progress
from ch_ray.envs.protocol import Place

STEPS_TRIED = 300
INTRO_PRESSES = 2000
"""In which the player must come to walk."""
TOLERATED = 1
"""Mismatches. A script that says nothing can look like one; a wrong address or table gives many."""

_INTERLUDE_PRESSES = 60
_BUSY_PRESSES = 30
_SAVE_EVERY = 30
_TRIES = 4
_MOVING_FLOOR = "*"
_WAYS_ON = {
    # START ends the entry of a name, and A takes the first choice everywhere else.
    "title": ("A", "A", "A", "A", "START"),
    "menu": ("B", "B", "B", "A", "A", "START"),
    "battle": ("A", "A", "A", "A", "B", "DOWN"),
}


class Mismatch(NamedTuple):
    words: str
    nearby: tuple[str, ...]
    """The map's rows about the player."""


@dataclass
class Outcome:
    intro: int = 0
    """The presses before the first step."""
    agreed: Counter[str] = field(default_factory=Counter)
    """By what the map had ahead."""
    moves: int = 0
    excused: int = 0
    """Steps that a person, a fight or a script got in the way of."""
    maps: dict[str, None] = field(default_factory=dict)
    mismatches: dict[tuple[Place, str], Mismatch] = field(default_factory=dict)
    trouble: str = ""
    """What ended the trial early."""
    milestones: dict[str, None] = field(default_factory=dict)

    @property
    def failure(self) -> str | None:
        wrong = len(self.mismatches)
        if wrong > TOLERATED:
            return f"{wrong} of {wrong + self.agreed.total()} steps did not go as the map said"
        return self.trouble or (None if self.moves else "no step moved the player as the map said")


def try_out(game: Game[Reader], progress: Progress | None = None) -> Outcome:
    """Moves the game, which should be one opened for the purpose. The same game gives the same outcome."""
    trial = _Trial(game, progress)
    try:
        trial.play()
    except _NeverWaitsError:
        trial.outcome.trouble = f"for {_BUSY_PRESSES} presses the reader never saw the game wait for a button"
    except Exception as error:
        trial.outcome.trouble = fault_of(error)
    return trial.outcome


class _NeverWaitsError(Exception):
    pass


class _Trial:
    def __init__(self, game: Game[Reader], progress: Progress | None) -> None:
        self.outcome = Outcome()
        self._game, self._reader = game, game.reader
        self._progress = progress
        self._dice = random.Random(0)
        self._tried: Counter[tuple[Place, str]] = Counter()
        self._faced: Counter[Place] = Counter()

    def play(self) -> None:
        if (intro := self._press_on(INTRO_PRESSES)) is None:
            self.outcome.trouble = (
                f"after {INTRO_PRESSES:,} presses the player still could not walk (the reader says "
                f"{self._reader.scene().mode}); a state= in which it can would skip that part"
            )
            return
        self.outcome.intro, saved = intro, b""
        for number in range(STEPS_TRIED):
            if not number % _SAVE_EVERY:
                saved = self._game.snapshot()
            self._step()
            if self._progress:
                self.outcome.milestones |= dict.fromkeys(self._progress.met())
            # A fight is taken back, not fought.
            if self._reader.scene().battle or self._press_on(_INTERLUDE_PRESSES) is None:
                self._game.restore(saved)
        # A walk may never meet a menu, and most games have one behind START.
        if "START" in self._game.spec.actions:
            self._game.act("START")
            self._game.observe(frame=False)

    def _press_on(self, most: int) -> int | None:
        """The presses that it took until the player could walk, if it can."""
        busy = 0
        for presses in range(most):
            # Each press that does not settle takes all of the game's patience.
            if (busy := 0 if self._game.waits else busy + 1) > _BUSY_PRESSES:
                raise _NeverWaitsError
            # Putting it into words is tried too, since a run does that at every step.
            self._game.observe(frame=False)
            if self._can_walk():
                return presses
            self._game.act(self._dice.choice(_WAYS_ON.get(self._reader.scene().mode, ("A", "A", "A", "B"))))
        return None

    def _can_walk(self) -> bool:
        return self._reader.scene().mode == "overworld" and self._game.waits

    def _step(self) -> None:
        start, outcome = self._game.place(), self.outcome
        button = self._choose(start)
        outcome.maps[start.location] = None
        # The first press may only turn the player, and a door or a script may hold it for a moment.
        for attempt in range(_TRIES):
            area = self._reader.area()
            said = predict(area, start.x or 0, start.y or 0, button)
            self._game.act(button)
            end, walking = self._game.place(), self._can_walk()
            if end != start or not walking or (attempt and _agrees(said, start, end)):
                break
            if attempt:
                self._game.act(WAIT)
                if not (walking := self._can_walk() and self._game.place() == start):
                    break
        ahead = cell(area.rows, *_ahead(start, button))
        if _agrees(said, start, end):
            outcome.agreed[ahead] += 1
            outcome.moves += end != start
        elif not walking or self._is_excused(area, start, button, end):
            outcome.excused += 1
        else:
            told = (
                f"to {said.leads_to}"
                if said.leads_to
                else _in_words(start, start._replace(x=said.x, y=said.y))
            )
            words = (
                f"{button} from {start.location} ({start.x},{start.y}) towards {ahead!r}: "
                f"the map said {told}, and the game {_in_words(start, end)}"
            )
            outcome.mismatches[start, button] = Mismatch(words, _nearby(area, start))

    def _choose(self, place: Place) -> str:
        """What was tried least, which takes the player into walls as well as over new ground."""
        targets = {button: Place(place.location, *_ahead(place, button)) for button in STEPS}
        self._faced[place] += 1
        button = min(
            STEPS,
            key=lambda each: (self._tried[place, each], self._faced[targets[each]], self._dice.random()),
        )
        self._tried[place, button] += 1
        self._faced[targets[button]] += 1
        return button

    def _is_excused(self, area: Area, start: Place, button: str, end: Place) -> bool:
        x, y = _ahead(start, button)
        if _MOVING_FLOOR in (cell(area.rows, x, y), cell(area.rows, start.x or 0, start.y or 0)):
            return True
        if end.location != start.location:
            return False
        # Only a script, ice or a current takes the player further than a jump.
        if abs((end.x or 0) - (start.x or 0)) + abs((end.y or 0) - (start.y or 0)) > 2:
            return True
        # Whoever is between two cells blocks both. Those who stayed where they were explain nothing.
        before, after = ({sprite[:2] for sprite in each.sprites} for each in (area, self._reader.area()))
        if any(abs(at_x - x) + abs(at_y - y) <= 2 for at_x, at_y in before ^ after):
            return True
        return end == start and any(abs(at_x - x) + abs(at_y - y) <= 1 for at_x, at_y in after)


def _ahead(place: Place, button: str) -> tuple[int, int]:
    dx, dy = STEPS[button]
    return (place.x or 0) + dx, (place.y or 0) + dy


def _agrees(said: Prediction, start: Place, end: Place) -> bool:
    stayed = end == Place(start.location, said.x, said.y)
    # Where a door leads may be settled only as it is taken, and may be on the same map.
    return end != start and not stayed if said.leads_to else stayed


def _in_words(start: Place, end: Place) -> str:
    if end.location != start.location:
        return f"to {end.location}"
    return "blocked" if end == start else f"to ({end.x},{end.y})"


def _nearby(area: Area, place: Place) -> tuple[str, ...]:
    x, y = place.x or 0, place.y or 0
    marks = {sprite[:2]: sprite.symbol for sprite in area.sprites} | {(x, y): PLAYER}
    return tuple(
        " ".join(marks.get((column, row)) or cell(area.rows, column, row) for column in range(x - 3, x + 4))
        for row in range(y - 2, y + 3)
    )
