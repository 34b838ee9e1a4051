"""A stretch of a run's steps in brief: what a timeline shows of it, and what happened to the harness.

All that happens from the beginning of a step to the beginning of the next counts as that step's.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic_core import from_json

from ch_ray.harness.edits import Commit, Key, Version
from ch_ray.journal import events as ev
from ch_ray.journal.said import Said

STEPS = 500
EARLIER = -1
"""In place of a version's number, for an entry that is as it was when the chapter began."""


@dataclass
class Outline:
    presses: list[int] = field(default_factory=list)
    """For each of its steps, like `usd`."""
    usd: list[float] = field(default_factory=list)
    marks: dict[str, list[int]] = field(default_factory=dict)
    """The steps that had a `failure`, a `refinement`, or an edit by each kind of author."""
    places: list[tuple[int, str]] = field(default_factory=list)
    """The steps that began on another map than the one before."""
    milestones: list[ev.Milestone] = field(default_factory=list)
    start: ev.Started | None = None
    """Its last, without the starting harness."""
    ended: ev.Ended | None = None


class Landed(NamedTuple):
    step: int
    at: str
    version: Version


@dataclass(slots=True)
class Tally:
    """How an entry fared while it stayed as one version left it."""

    key: Key
    version: int
    uses: int = 0
    """A skill's or sub-agent's calls. The times that a memory was shown or read, or a module spoke."""
    errors: int = 0
    presses: int = 0
    last_use: int = 0
    last_error: int = 0


class Round(NamedTuple):
    """A refinement's window, and the failures that were found in it."""

    number: int
    first: int
    last: int
    failures: tuple[ev.Failure, ...]


@dataclass
class Changes:
    versions: list[Landed] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    proposals: dict[int, Commit] = field(default_factory=dict)
    handwork: list[ev.Edited] = field(default_factory=list)


class Chapter:
    """Give it events in order, for as long as it `takes` them."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.outline, self.changes = Outline(), Changes()
        self._step = number * STEPS
        self._edited_in: dict[Key, int] = {}
        self._tallies: dict[tuple[Key, int], Tally] = {}

    def takes(self, event: ev.Event) -> bool:
        return not isinstance(event, ev.Observed) or event.step <= (self.number + 1) * STEPS

    def add(self, event: ev.Event) -> None:
        if isinstance(event, ev.Observed):
            self._begin(event)
        elif isinstance(event, ev.Called):
            self._take(event)
        else:
            self._note(event)
        if version := ev.version_in(event):
            self.changes.versions.append(Landed(self._step, event.at, version))
            self._edited_in.update((edit.key, version.number) for edit in version.edits)
            self._mark(version.author)

    def _note(self, event: ev.Event) -> None:
        outline, changes = self.outline, self.changes
        match event:
            case ev.Started():
                outline.start, outline.ended = event.model_copy(update={"version": None}), None
            case ev.Prompted():
                for name in event.shown:
                    self._use(Key("memory", name))
                self._hear(event.said)
            case ev.Replied(reply=reply) if outline.usd:
                outline.usd[-1] += reply.usd
                self._mark("failure" if reply.flaw and event.role == "agent" else None)
            case ev.Stepped() | ev.Reached():
                outline.milestones += [each for each in event.milestones if each not in outline.milestones]
            case ev.Refining():
                changes.rounds.append(Round(event.round, event.first, event.last, event.failures))
                self._mark("refinement")
            case ev.Refined(proposal=Commit() as proposal):
                changes.proposals[event.round] = proposal
            case ev.Edited():
                changes.handwork.append(event)
            case ev.Ended():
                outline.ended = event

    def _begin(self, event: ev.Observed) -> None:
        outline, new = self.outline, event.step - self._step
        self._step = event.step
        outline.presses += [0] * new
        outline.usd += [0.0] * new
        if not outline.places or outline.places[-1][1] != event.place.location:
            outline.places.append((event.step, event.place.location))

    def _take(self, event: ev.Called) -> None:
        outcome = event.outcome
        if event.role == "refiner" or not self.outline.presses:
            return
        presses = len(outcome.played.inputs) if outcome.played else 0
        self.outline.presses[-1] += presses
        self._mark(None if outcome.ok else "failure")
        for key in outcome.inner:
            self._use(key)
        self._hear(each for each in outcome.said if Key("module", each.module) != outcome.used)
        for key in [outcome.used] if outcome.used else _memories_read(event):
            tally = self._use(key)
            tally.presses += presses
            if not outcome.ok:
                tally.errors, tally.last_error = tally.errors + 1, self._step

    def _hear(self, sayings: Iterable[Said]) -> None:
        for said in sayings:
            tally = self._use(Key("module", said.module))
            if said.error:
                tally.errors, tally.last_error = tally.errors + 1, self._step
                self._mark("failure")

    def _use(self, key: Key) -> Tally:
        version = self._edited_in.get(key, EARLIER)
        if (tally := self._tallies.get((key, version))) is None:
            tally = self._tallies[key, version] = Tally(key, version)
            self.changes.tallies.append(tally)
        tally.uses, tally.last_use = tally.uses + 1, self._step
        return tally

    def _mark(self, kind: str | None) -> None:
        if kind and self._step and self._step not in (steps := self.outline.marks.setdefault(kind, []))[-1:]:
            steps.append(self._step)


def _memories_read(event: ev.Called) -> list[Key]:
    if event.call.name == "process_memory" and event.outcome.ok:
        with suppress(ValueError):
            match from_json(event.call.arguments):
                case {"action": "read", "entries": list(entries)}:
                    names = (each.get("id") if isinstance(each, dict) else each for each in entries)
                    return [Key("memory", str(name)) for name in names]
    return []
