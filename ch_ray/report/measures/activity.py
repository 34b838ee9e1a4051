"""How a run edited and used its harness."""

from bisect import bisect_left
from collections import Counter, defaultdict
from hashlib import sha256
from typing import Literal

from ch_ray.harness.edits import Author, Key, Version
from ch_ray.harness.entries import Entry, Keyed, Kind, Skill, Subagent
from ch_ray.journal.events import Called, Edited, Event, Prompted, Refined, Replied, version_in
from ch_ray.journal.ledger import Ledger
from ch_ray.report.measures.digest import EntryUse, Handoffs, Revision
from ch_ray.report.scores.targets import target_of

STANDS = 5
ADVANCES = 10

_Count = Literal["edits", "calls", "clean", "stood", "inherited", "presses"]


def instructions(subagent: Subagent) -> str:
    """All that a sub-agent is told of its job, whoever calls it."""
    parts = (subagent.system_instructions, subagent.directive, subagent.return_condition)
    return "\n\n".join(filter(None, map(str.strip, parts)))


def text_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


class Activity:
    """Is shown every event, with the ledger just after it."""

    def __init__(self) -> None:
        self.authors: Counter[Author] = Counter()
        self.revisions: defaultdict[str, list[Revision]] = defaultdict(list)
        self.edits: defaultdict[Kind, Counter[int]] = defaultdict(Counter)
        """By step, like `walks`."""
        self.walks: Counter[int] = Counter()
        self._counts: defaultdict[Key, Counter[_Count]] = defaultdict(Counter)
        self._inherited: set[Key] = set()
        self._navigators: set[Key] = set()
        self._unshaken: defaultdict[Key, list[int]] = defaultdict(list)
        """The steps of an entry's clean calls since its last edit."""
        self._handoffs: list[tuple[int, bool]] = []
        self._turns = 0

    def add(self, event: Event, ledger: Ledger) -> None:
        step = ledger.present_step
        match event:
            case Called(outcome=outcome) if outcome.used:
                self._call(outcome.used, step, ok=outcome.ok)
                self._counts[outcome.used]["presses"] += len(outcome.played.inputs) if outcome.played else 0
            case Prompted():
                for key in (Key("memory", name) for name in event.shown):
                    self._counts[key].update({"calls": 1, "inherited": key in self._inherited})
            case Replied(role="subagent"):
                self._turns += 1
        if version := version_in(event):
            # Any other event brings the starting bundle, or the version of a run that shares the lineage.
            self._change(version, step, own=isinstance(event, Called | Refined | Edited))

    def entries(self) -> tuple[EntryUse, ...]:
        return tuple(
            EntryUse(
                kind=key.kind,
                id=key.id,
                edits=counts["edits"],
                calls=counts["calls"],
                clean=counts["clean"],
                stood=counts["stood"],
                inherited=counts["inherited"],
                presses=counts["presses"],
            )
            for key, counts in self._counts.items()
        )

    def handoffs(self, milestone_steps: list[int]) -> Handoffs:
        return Handoffs(
            count=len(self._handoffs),
            clean=sum(ok for _, ok in self._handoffs),
            turns=self._turns,
            advanced=sum(
                any(0 <= later - step <= ADVANCES for later in milestone_steps) for step, _ in self._handoffs
            ),
        )

    def _call(self, key: Key, step: int, *, ok: bool) -> None:
        self._counts[key].update({"calls": 1, "clean": ok, "stood": ok, "inherited": key in self._inherited})
        if ok:
            self._unshaken[key].append(step)
        if key in self._navigators:
            self.walks[step] += 1
        if key.kind == "subagent":
            self._handoffs.append((step, ok))

    def _change(self, version: Version, step: int, *, own: bool) -> None:
        for edit in version.edits:
            key, counts = edit.key, self._counts[edit.key]
            if not version.number and isinstance(edit.entry, Keyed) and edit.entry.origin:
                self._inherited.add(key)
            calls = self._unshaken.pop(key, [])
            counts["stood"] -= len(calls) - bisect_left(calls, step - STANDS)
            self._follow(key, edit.entry, version.number, step)
            self.authors[version.author] += own
            # A skill writes memories as a program writes to a file, and would drown all else.
            if own and version.author not in ("skill", "checks"):
                counts["edits"] += 1
                self.edits[key.kind][step] += 1

    def _follow(self, key: Key, entry: Entry | None, version: int, step: int) -> None:
        self._navigators.discard(key)
        match entry:
            case None:
                self._inherited.discard(key)
            case Skill() if target_of(entry.code) is not None:
                self._navigators.add(key)
            case Subagent() if text := instructions(entry):
                earlier = self.revisions[key.id]
                if not earlier or earlier[-1].text_hash != text_hash(text):
                    earlier.append(Revision(version=version, step=step, text_hash=text_hash(text)))
