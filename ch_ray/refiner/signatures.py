"""The paper's four failure signatures, computed from a window of steps; and what else tells of trouble."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ch_ray.agent.recap import gist, place_text
from ch_ray.envs.protocol import Landmark
from ch_ray.journal.events import Failure, Objective
from ch_ray.journal.ground import Ground
from ch_ray.journal.steps import Step
from ch_ray.values import shorten

LOOP_VISITS = 4
"""Entering one cell this often in a window is a loop, and so are as many equal steps in a row."""
PER_KIND = 5
REMEMBERED = 20
_FAILED_STEPS = 3
_PARTY = re.compile(r"^Party: (.*)$", re.MULTILINE)
_MONEY = re.compile(r"^Money: (\d+)", re.MULTILINE)


def find_failures(
    window: Sequence[Step], objectives: Sequence[Objective], ground: Ground, *, strict: bool = False
) -> list[Failure]:
    """If `strict`, only what is still holding the player up."""
    slow = not strict or window[-1].number - ground.last_news >= LOOP_VISITS
    kinds = (
        navigation_loops(_fruitless(window, ground) if strict else window),
        failed_calls(window, strict=strict),
        stalled_objectives(window, objectives if slow else (), ground),
        missed_exploration(window, ground) if slow else (),
    )
    return [failure for kind in kinds for failure in list(kind)[:PER_KIND]]


def goes_badly(window: Sequence[Step], ground: Ground) -> bool:
    failed = sum(not step.own_calls or any(not call.outcome.ok for call in step.calls) for step in window)
    return failed >= min(_FAILED_STEPS, len(window)) or any(navigation_loops(_fruitless(window, ground)))


def _fruitless(window: Sequence[Step], ground: Ground) -> list[Step]:
    """The steps that pressed something since the last news. Pacing that brought a fight is not among them."""
    return [step for step in window if step.number > ground.last_news and step.inputs]


def defeat_in(steps: Sequence[Step]) -> int | None:
    """The first after which the whole party is down, or the player has been carried off and is poorer."""
    for before, step in pairwise(steps):
        # A skill that loses a fight plays past every screen that says so.
        if not _is_down(before) and (_is_down(step) or (_money(step) < _money(before) and _carried(before))):
            return before.number
    return None


def _is_down(step: Step) -> bool:
    health = re.findall(r"HP (?:about )?(\d+)", "".join(_PARTY.findall(step.observation)))
    return set(health) == {"0"}


def _money(step: Step) -> int:
    return int(found[1]) if (found := _MONEY.search(step.observation)) else 0


def _carried(step: Step) -> bool:
    """To another map, by a press that is no step."""
    return any(
        after.location != before.location and action not in ("UP", "DOWN", "LEFT", "RIGHT")
        for played in (call.outcome.played for call in step.calls if call.outcome.played)
        for action, (before, after) in zip(
            played.inputs, pairwise((played.start, *played.places)), strict=True
        )
    )


def navigation_loops(window: Sequence[Step]) -> Iterator[Failure]:
    visits = Counter(place for step in window for place in step.path)
    worst = {place.location: (place, count) for place, count in reversed(visits.most_common())}
    for location, (place, count) in worst.items():
        if count >= LOOP_VISITS:
            detail = f"{place_text(place)} was entered {count} times."
            yield Failure(kind="navigation loop", subject=f"circling in {location}", detail=detail)
    stuck: dict[str, Failure] = {}
    for _, group in groupby(window, key=lambda step: step.observation):
        first, *rest = group
        if len(rest) >= LOOP_VISITS:
            subject = f"stuck at {place_text(first.place)}"
            detail = (
                f"Nothing changed at {place_text(first.place)} from step {first.number} to {rest[-1].number}."
            )
            stuck[subject] = Failure(kind="navigation loop", subject=subject, detail=detail)
    yield from stuck.values()


def failed_calls(window: Sequence[Step], *, strict: bool = False) -> Iterator[Failure]:
    faults: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for step in window:
        for called in step.calls:
            subject = str(called.outcome.used or shorten(called.call.name, 60))
            if not called.outcome.ok:
                faults[subject].append((step.number, called.outcome.text))
            elif strict and not called.outcome.used and len(faults.get(subject, ())) == 1:
                # One slip that the agent put right by itself.
                del faults[subject]
        if not step.own_calls:
            faults["the reply"].append(
                (step.number, f"It was {step.flaw}." if step.flaw else "It had no call.")
            )
    for subject, seen in sorted(faults.items(), key=lambda item: -len(item[1])):
        number, text = seen[-1]
        detail = f"{subject} failed {len(seen)} times, last at step {number}: {gist(text, 600)}"
        yield Failure(kind="failed tool call", subject=subject, detail=detail)


def stalled_objectives(
    window: Sequence[Step], objectives: Sequence[Objective], ground: Ground
) -> Iterator[Failure]:
    first, last = window[0].number, window[-1].number
    for objective in objectives[:1]:
        if objective.since <= first < last:
            detail = f"{objective.text!r} has been the objective since step {objective.since}."
            yield Failure(kind="stalled objective", subject=objective.text, detail=detail)
    if last - ground.last_news >= max(len(window) // 2, LOOP_VISITS):
        detail = f"No new place or text has been found since step {ground.last_news}."
        yield Failure(kind="stalled objective", subject="nothing new", detail=detail)


def missed_exploration(window: Sequence[Step], ground: Ground) -> Iterator[Failure]:
    untried: defaultdict[str, list[Landmark]] = defaultdict(list)
    for landmark in dict.fromkeys(landmark for step in reversed(window) for landmark in step.landmarks):
        if not ground.has_tried(landmark):
            untried[landmark.place.location].append(landmark)
    for location, landmarks in untried.items():
        listed = ", ".join(f"{kind} ({place.x},{place.y})" for kind, place in landmarks[:12])
        detail = f"Seen in {location} but never tried: {listed}."
        yield Failure(kind="missed exploration", subject=location, detail=detail)


def remember(
    found: Sequence[Failure], known: Sequence[Failure], round_number: int
) -> tuple[tuple[Failure, ...], tuple[Failure, ...]]:
    """This window's failures, each with the rounds that saw it; and the latest of those that have gone."""
    before = {(failure.kind, failure.subject): failure for failure in known}
    present = []
    for failure in found:
        rounds = old.rounds if (old := before.pop((failure.kind, failure.subject), None)) else ()
        present.append(failure.model_copy(update={"rounds": (*rounds, round_number)[-REMEMBERED:]}))
    return tuple(present), tuple(
        sorted(before.values(), key=lambda failure: -failure.rounds[-1])[:REMEMBERED]
    )
