"""Skills made of sequences that worked more than once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ch_ray.agent.recap import inputs_text
from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Place, Spec
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Skill
from ch_ray.journal.steps import Step
from ch_ray.refiner.model_free.finding import PATH, mark, named, put
from ch_ray.refiner.model_free.trail import Trail, Trip
from ch_ray.values import shorten

_SHORTEST = 3
_LONGEST = 8
"""Of a sequence that no door or text brings to an end."""
_REPEATS = 3
_SEQUENCES = 5
_COUNTER = re.compile(r"\nActions left: \d+$")


def make_macros(
    trail: Trail, steps: Sequence[Step], since: int, known: Mapping[str, Skill], spec: Spec
) -> Iterator[Edit]:
    """Only of sequences that the steps from `since` repeat."""
    yield from _walks(trail, since, known)
    yield from _reading(trail, since, known)
    if steps[-1].place.x is None:
        yield from _sequence(steps, since, known, spec)


def _walks(trail: Trail, since: int, known: Mapping[str, Skill]) -> Iterator[Edit]:
    """The shortest of the walks that came into a map at one cell and left it by one door."""
    repeats: defaultdict[tuple[Place, Place], list[Trip]] = defaultdict(list)
    for trip in trail.trips:
        repeats[trip.moves[0][0], trip.door].append(trip)
    for (start, _), trips in repeats.items():
        moves, beyond = min(map(_straightened, trips), key=len), trips[-1].to.location
        name = named("walk", *start, "to", beyond)
        shorter = name not in known or len(moves) < known[name].code.count("): '")
        if len(trips) > 1 and trips[-1].last >= since and len(moves) >= _SHORTEST and shorter:
            route = {(cell.x, cell.y): button for cell, button in moves}
            skill = _skill(
                name,
                f"Walks to {beyond} from ({start.x},{start.y}) in {start.location}, or from any cell on "
                f"the way, in {len(moves)} presses. It stops at any text. No args.",
                render(__package__, "walk", terse=False, location=repr(start.location), route=repr(route)),
            )
            yield put(skill, f"Walked this way {len(trips)} times", (trip.last for trip in trips))


def _straightened(trip: Trip) -> list[tuple[Place, str]]:
    """Without the stretches that came back to where they began."""
    last = {cell: index for index, (cell, _) in enumerate(trip.moves)}
    moves, index = [], 0
    while index < len(trip.moves):
        index = last[trip.moves[index][0]]
        moves.append(trip.moves[index])
        index += 1
    return moves


def _reading(trail: Trail, since: int, known: Mapping[str, Skill]) -> Iterator[Edit]:
    long = [talk.last for talk in trail.talks if len(talk.pages) > 1]
    if len(long) >= _REPEATS and long[-1] >= since and "read_on" not in known:
        description = (
            "Turns the pages of the text on screen until it ends or asks, and returns them. No args."
        )
        skill = _skill("read_on", description, render(__package__, "read_on", terse=False))
        yield put(skill, f"Turned the pages of {len(long)} talks", long)


def _sequence(steps: Sequence[Step], since: int, known: Mapping[str, Skill], spec: Spec) -> Iterator[Edit]:
    """Where there is no map: the run of actions that saves most, of those that led somewhere new."""
    made = [skill for skill in known.values() if skill.path == f"{PATH}/macro"]
    ends = {
        run: at
        for run, at in _fruitful_runs(steps).items()
        # A long run is less likely to come twice by chance.
        if len(at) * len(run) >= _REPEATS * _SHORTEST and at[-1] >= since
    }
    fresh = [run for run in ends if not any(repr([*run])[1:-1] in skill.code for skill in made)]
    if fresh and len(made) < _SEQUENCES:
        run = max(fresh, key=lambda each: len(each) * len(ends[each]))
        code = render(__package__, "sequence", terse=False, actions=repr([*run]), kind=spec.kind)
        description = f"Does {shorten(inputs_text(run), 200)}, and stops at a refusal. No args."
        skill = _skill(named("sequence", mark(repr(run))), description, code)
        yield put(skill, f"It led somewhere new {len(ends[run])} times", ends[run])


def _fruitful_runs(steps: Sequence[Step]) -> dict[tuple[str, ...], list[int]]:
    """For each run of actions that was not refused, the steps where it ended in a sight not met before."""
    ends: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    free_from: dict[tuple[str, ...], int] = {}
    actions, clean_from, met = list[str](), 0, set[str]()
    for step, after in pairwise(steps):
        actions += step.inputs
        if not all(call.outcome.ok for call in step.calls):
            clean_from = len(actions)
        met.add(_COUNTER.sub("", step.observation))
        if _COUNTER.sub("", after.observation) in met:
            continue
        for length in range(_SHORTEST, min(_LONGEST, len(actions) - clean_from) + 1):
            run = tuple(actions[-length:])
            # Occurrences that overlap are one.
            if len(set(run)) > 1 and len(actions) - length >= free_from.get(run, 0):
                ends[run].append(after.number)
                free_from[run] = len(actions)
    return ends


def _skill(name: str, description: str, code: str) -> Skill:
    return Skill(id=name, path=f"{PATH}/macro", description=description, code=code + "\n")
