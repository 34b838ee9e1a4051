"""Where to go next, concluded from all that was said and all that was seen."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ch_ray.envs.protocol import Place
from ch_ray.refiner.model_free.trail import Talk, Trail

PATIENCE = 120
"""A lead that has not been followed in this many steps may be out of reach, and is dropped."""
_SIDES = re.compile(r"\b(north|south|east|west)\b", re.IGNORECASE)
_WARNING = re.compile(r"\b(nobody|never|not|don't|can't)\b", re.IGNORECASE)


class Lead(NamedTuple):
    place: Place
    """A door, or something to speak to."""
    what: str
    why: str
    steps: tuple[int, ...]
    """Where its grounds were heard. The last made it a lead."""


class Bearing(NamedTuple):
    location: str
    side: str
    why: str
    step: int


def best_lead(trail: Trail, step: int) -> Lead | None:
    for talk in _by_weight(trail, step):
        for lead in (*_uses_of_gifts(talk, trail), *_things_named(talk, trail), *_maps_named(talk, trail)):
            return lead
    return None


def best_bearing(trail: Trail, step: int) -> Bearing | None:
    """A point of the compass that was named, until a new map or an item shows that it has served."""
    served = max((talk.last for talk in trail.talks if talk.gained or talk.lost), default=0)
    for talk in _by_weight(trail, step):
        sides = {side.lower() for side in _SIDES.findall(talk.words)}
        pending = talk.last >= served and max(trail.arrived.values()) <= talk.last
        if len(sides) == 1 and pending and not _WARNING.search(talk.words):
            return Bearing(_outdoors(talk.place.location, trail), sides.pop(), _told(talk), talk.last)
    return None


def way_to(lead: Lead, trail: Trail) -> list[Place]:
    """The doors from where it was heard, through the fewest maps. Empty if no way is known."""
    start = next(talk.place.location for talk in trail.talks if talk.last == lead.steps[-1])
    ways: dict[str, list[Place]] = {start: []}
    queue = deque(ways)
    while queue:
        here = queue.popleft()
        for door, beyond in trail.doors.items():
            if door.location == here and beyond not in ways:
                ways[beyond] = [*ways[here], door]
                queue.append(beyond)
    return ways.get(lead.place.location, [])


def _by_weight(trail: Trail, step: int) -> list[Talk]:
    """First hearings, from the latest. One that matters outranks small talk."""
    first = {talk.words: talk for talk in reversed(trail.talks)}.values()
    talks = (talk for talk in first if step - talk.last <= PATIENCE)
    return sorted(talks, key=lambda talk: (not talk.matters, -talk.last))


def _outdoors(location: str, trail: Trail) -> str:
    """Directions that are given in a room are for the map outside it."""
    beyond = {to for door, to in trail.doors.items() if door.location == location}
    return beyond.pop() if len(beyond) == 1 and location not in trail.wide else location


def _uses_of_gifts(talk: Talk, trail: Trail) -> Iterator[Lead]:
    """Whoever spoke of a thing before the player had it. A key is a key, whatever it is called."""
    for item in sorted(talk.gained):
        for earlier in reversed(trail.talks):
            wanted = earlier.last < talk.first and _names(earlier.words, item.split()[-1])
            if wanted and earlier.place != talk.place and _awaits(earlier.place, talk, trail):
                why = f'You now have the {item}, and were told there: "{earlier.words}"'
                yield Lead(earlier.place, _called(earlier.place, trail), why, (earlier.last, talk.last))


def _things_named(talk: Talk, trail: Trail) -> Iterator[Lead]:
    """Speaking to someone again is worth the walk only once the bag has changed, and not on gossip."""
    for place, look in trail.things.items():
        what, heard = _called(place, trail), trail.talks_at(place)
        changed = not heard or (talk.matters and heard[-1].after != talk.after)
        if changed and (_names(talk.words, what) or _names(talk.words, look)) and _awaits(place, talk, trail):
            yield Lead(place, what, _told(talk), (talk.last,))


def _maps_named(talk: Talk, trail: Trail) -> Iterator[Lead]:
    """A map that is still unseen, by its name or by its first word, as Odo is of Odo's Workshop."""
    for door, beyond in trail.doors.items():
        if beyond not in trail.arrived and _names(talk.words, re.split(r"'s | (?=\D)", beyond)[0]):
            yield Lead(door, f"the door to {beyond}", _told(talk), (talk.last,))


def _awaits(place: Place, talk: Talk, trail: Trail) -> bool:
    """It is still there, and has not been spoken to since."""
    return place in trail.things and all(each.last < talk.first for each in trail.talks_at(place))


def _called(place: Place, trail: Trail) -> str:
    names = (talk.name for talk in trail.talks_at(place) if talk.name)
    return next(names, f"the {trail.things[place]}")


def _told(talk: Talk) -> str:
    return f'You were told: "{talk.words}"'


def _names(words: str, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(name.removeprefix('the '))}\b", words, re.IGNORECASE))
