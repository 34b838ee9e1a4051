"""Memories of doors, dialogue, dead ends and leads. A model reads the words, and code the tags."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ch_ray.envs.protocol import Place
from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory
from ch_ray.journal.steps import Step
from ch_ray.refiner.model_free.finding import PATH, drop, mark, named, put
from ch_ray.refiner.model_free.leads import Lead, best_bearing, best_lead, way_to
from ch_ray.refiner.model_free.trail import Talk, Trail
from ch_ray.values import shorten

IN_VAIN = 3
"""So many tries make a dead end."""
_SPEECH = 600


def remember(trail: Trail, steps: Sequence[Step], since: int, known: Mapping[str, Memory]) -> Iterator[Edit]:
    """A fact is written only if the steps from `since` show it, so one that was retired stays so."""
    now = steps[-1].number
    lead = best_lead(trail, now)
    yield from _doors(trail, since)
    yield from _dialogue(trail, since, known)
    yield from _dead_ends(trail, since, lead, known, now)
    yield from _walls(trail, since, known)
    yield from _refusals(steps, since)
    yield from _directions(trail, lead, known, now)


def _doors(trail: Trail, since: int) -> Iterator[Edit]:
    for trip in (each for each in trail.trips if each.last >= since):
        here, beyond = trip.door.location, trip.to.location
        content = f"The door {_at(trip.door)} leads to {beyond}."
        name = named("door", here, trip.door.x, trip.door.y)
        memory = _memory(name, content, trip.door, "door", f"to:{beyond}", importance=3)
        yield put(memory, f"Walked from {here} to {beyond}", [trip.last])


def _dialogue(trail: Trail, since: int, known: Mapping[str, Memory]) -> Iterator[Edit]:
    for talk in (each for each in trail.talks if each.last >= since):
        who, spent = talk.name or talk.look or "voice", _is_spent(talk.place, trail)
        content = f'{talk.name or f"The {who}"} {_at(talk.place)}: "{shorten(_speech(talk), _SPEECH)}"'
        content += "".join(f" You got the {item}." for item in sorted(talk.gained))
        content += "".join(f" It took the {item}." for item in sorted(talk.lost))
        name, tags = named("said", who, mark(talk.words)), ("dialogue", f"who:{who}", *["spent"] * spent)
        memory = _memory(name, content, talk.place, *tags, importance=3 if spent else 4)
        yield put(memory, f"Heard in {talk.place.location}", [talk.first, talk.last])
        for old in () if spent else known.values():
            if "spent" in old.tags and _cell(old) == talk.place and old.id != name:
                tags = tuple(tag for tag in old.tags if tag != "spent")
                yield put(old.model_copy(update={"tags": tags}), "It had more to say", [talk.last])


def _speech(talk: Talk) -> str:
    return talk.words.removeprefix(f"{talk.name}: ")


def _is_spent(place: Place, trail: Trail) -> bool:
    """It has one speech and no name, and has asked, given and taken nothing."""
    talks = trail.talks_at(place)
    matters = any(talk.matters or talk.asks or talk.words.endswith("?") for talk in talks)
    return place in trail.things and len({talk.words for talk in talks}) == 1 and not matters


def _dead_ends(
    trail: Trail, since: int, lead: Lead | None, known: Mapping[str, Memory], now: int
) -> Iterator[Edit]:
    """A map whose only doors lead back, and in which all that was seen is spent."""
    for entry, leaving in zip(trail.trips, trail.trips[1:], strict=False):
        room, name = entry.to.location, named("dead end", entry.to.location)
        beyond = {to for door, to in trail.doors.items() if door.location == room}
        spent = all(_is_spent(place, trail) for place in trail.things if place.location == room)
        # More doors may lie out of sight in anything larger than a room.
        spent &= room not in trail.fruitful | trail.wide
        if beyond == {entry.door.location} and spent and not (lead and lead.place.location == room):
            if leaving.last >= since:
                content = f"{room}, behind the door {_at(entry.door)}, is a dead end: nothing came of it."
                memory = _memory(name, content, entry.door, "dead end", f"to:{room}", importance=3)
                yield put(memory, f"Went through {room} for nothing", [entry.last, leaving.last])
        elif name in known:
            yield drop(Key("memory", name), f"There is more to {room}", [now])


def _walls(trail: Trail, since: int, known: Mapping[str, Memory]) -> Iterator[Edit]:
    crossed = {cell: trip.last for trip in trail.trips for cell, _ in trip.moves}
    for cell, steps in trail.bumps.items():
        name = named("blocked", *cell)
        if crossed.get(cell, 0) >= steps[-1]:
            if name in known:
                yield drop(Key("memory", name), "It has been crossed since", [crossed[cell]])
        elif len(steps) >= IN_VAIN and steps[-1] >= since:
            memory = _memory(
                name, f"The way is blocked {_at(cell)}.", cell, "dead end", "blocked", importance=1
            )
            yield put(memory, "Walked into it again and again", steps)


def _refusals(steps: Sequence[Step], since: int) -> Iterator[Edit]:
    """A task's dead ends: the actions that it refuses, by the kind of its answer."""
    refused: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for step in steps:
        for called in (each for each in step.calls if each.call.name == "act" and not each.outcome.ok):
            answer = shorten(called.outcome.text.removeprefix("Error: "), 200)
            kind = re.sub(r"\b(\d+|[A-Z])\b|'.*?'|`.*?`", "", answer)
            refused[kind].append((step.number, shorten(called.call.arguments, 80), answer))
    for kind, cases in refused.items():
        if len(cases) >= IN_VAIN and cases[-1][0] >= since:
            content = f"Actions like {cases[0][1]} keep being refused: {cases[0][2]}"
            memory = _memory(named("refused", mark(kind)), content, None, "dead end", "refused", importance=4)
            yield put(memory, f"Refused {len(cases)} times", (case[0] for case in cases))


def _directions(trail: Trail, lead: Lead | None, known: Mapping[str, Memory], now: int) -> Iterator[Edit]:
    wanted: dict[str, Edit] = {}
    if lead:
        way = ", then ".join(f"the door {_at(door)}" for door in way_to(lead, trail))
        content = f"Go to {lead.what} {_at(lead.place)}{way and f', by {way}'}. {lead.why}"
        memory = _memory("lead", shorten(content, _SPEECH), lead.place, "lead", importance=5)
        wanted[memory.id] = put(memory, f"What was said points to {lead.what}", lead.steps)
    if bearing := best_bearing(trail, now):
        content = shorten(f"Look to the {bearing.side} in {bearing.location}. {bearing.why}", _SPEECH)
        memory = _memory("bearing", content, Place(bearing.location), "bearing", bearing.side, importance=5)
        wanted[memory.id] = put(memory, f"What was said points {bearing.side}", [bearing.step])
    yield from wanted.values()
    for name in ("lead", "bearing"):
        if name in known and name not in wanted:
            yield drop(Key("memory", name), f"The {name} was followed, or has gone cold", [now])


def _memory(name: str, content: str, place: Place | None, *tags: str, importance: int) -> Memory:
    where = (
        {"location": place.location, "coordinates": None if place.x is None else place[1:]} if place else {}
    )
    fields = {"id": name, "content": content, "path": f"{PATH}/{tags[0]}", "tags": tags, **where}
    return Memory.model_validate(fields | {"importance": importance})


def _cell(memory: Memory) -> Place:
    return Place(memory.location or "", *(memory.coordinates or ()))


def _at(place: Place) -> str:
    return f"at ({place.x},{place.y}) in {place.location}"
