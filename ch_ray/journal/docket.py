"""What the checks have to go on and what they have decided: a part of the ledger."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Edit, Key, Version
from ch_ray.harness.entries import Entry, is_skill_data, only_confidence_differs
from ch_ray.journal import events as ev

if TYPE_CHECKING:
    from ch_ray.journal.ledger import Ledger

_EXTENSIONS = 2
"""How often a new edit may start an entry's probation afresh: editing is no way to put off the verdict."""
KEPT_CASES = 50
"""Of a skill's calls that worked, and as many that failed: the most that `checks.cases` may ask for."""


class Case(NamedTuple):
    """A past call of a skill."""

    step: int
    at: str
    arguments: str
    ok: bool
    presses: int
    """Of the run, as it began."""
    inputs: tuple[str, ...]
    seen: tuple[Observation, ...]


class Watch(NamedTuple):
    """An edit on probation, or one that was rolled back and may yet be restored."""

    edit: Edit
    before: Entry | None
    since: int
    """The step after which the watch began."""
    baseline: int | None = None
    """The last step of those that it is compared with, where that is not the step before its own."""
    error_rate: float = 0.0
    """Of the calls of the entry that it replaced."""
    extensions: int = 0


class Docket:
    def __init__(self) -> None:
        self.under: defaultdict[int, list[ev.Ruling]] = defaultdict(list)
        """The rulings that made each version, and those given while it was in force."""
        self.verdicts = Counter[str]()
        self.latest_refusal = ""
        self.trial_presses = 0
        self.watches: dict[Key, Watch] = {}
        self.appeals: dict[Key, Watch] = {}
        """Rollbacks whose one hearing, a window later, is still to come."""
        self.undone: dict[Key, Watch] = {}
        """Edits that were rolled back alone, so that the harm was theirs."""
        self.edited_at: dict[Key, int] = {}
        self.judged_at = 0
        self.rolled_back_at = 0
        self._on_probation: tuple[str, ...] = ()
        self._window = 0
        self._cases: dict[str, list[Case]] = {}

    @property
    def rulings(self) -> list[ev.Ruling]:
        return [ruling for _, rulings in sorted(self.under.items()) for ruling in rulings]

    @property
    def rollbacks(self) -> tuple[ev.Ruling, ...]:
        """Those that stand."""
        last = {each.key: each for each in self.rulings if each.verdict in ("rolled back", "restored")}
        standing = (each for each in last.values() if each.verdict == "rolled back")
        return tuple(sorted(standing, key=lambda each: each.step))

    def cases(self, skill: str, until: int) -> list[Case]:
        """Its latest calls up to that step, under any of its versions, in order."""
        room, kept = {True: KEPT_CASES, False: KEPT_CASES}, []
        for case in reversed(self._cases.get(skill, ())):
            if case.step <= until and room[case.ok]:
                room[case.ok] -= 1
                kept.append(case)
        return kept[::-1]

    def add(self, event: ev.Event, ledger: "Ledger") -> None:
        """Before the rest of the ledger takes the event."""
        match event:
            case ev.Started():
                self._start(event)
            case ev.Called(outcome=ev.Outcome(used=Key("skill", name), played=ev.Played() as played)):
                call = (ledger.present_step, event.at, event.call.arguments, event.outcome.ok)
                self._file(name, Case(*call, ledger.presses, played.inputs, played.seen), ledger)
            case ev.Observed() if self.appeals:
                self.appeals = {
                    key: each for key, each in self.appeals.items() if event.step <= each.since + self._window
                }
            case ev.Tried():
                self.trial_presses += event.presses
            case ev.Judged():
                self._judge(event)
        version = ev.version_in(event)
        for ruling in rulings_in(event, ledger.present_step):
            self.under[version.number if version else ledger.lineage.number].append(ruling)
            self.verdicts[ruling.verdict] += 1
            if ruling.verdict in ("refused", "rolled back"):
                self.latest_refusal = f"at step {ruling.step}, {ruling}"
        if version and version.number:
            for edit in version.edits:
                self._land(edit, version, ledger)

    def _start(self, event: ev.Started) -> None:
        match event.settings.get("checks"):
            case {"probation": True, "agent": agent, "window": int(window)}:
                self._window = window
                self._on_probation = ("refiner", "agent", "subagent", "skill") if agent else ("refiner",)
            case _:
                self._on_probation, self.watches, self.appeals = (), {}, {}

    def _file(self, skill: str, case: Case, ledger: "Ledger") -> None:
        (cases := self._cases.setdefault(skill, [])).append(case)
        if not len(cases) % (4 * KEPT_CASES):
            # A refinement under way sees the calls up to its window's end, however far the agent has gone.
            step = min((brief.last for brief in ledger.pending.values()), default=case.step - 1)
            self._cases[skill] = self.cases(skill, step) + [each for each in cases if each.step > step]

    def _land(self, edit: Edit, version: Version, ledger: "Ledger") -> None:
        key, before = edit.key, ledger.lineage.current.get(edit.key)
        if (version.author == "checks" and not version.run) or only_confidence_differs(before, edit.entry):
            return
        self.edited_at[key] = version.step
        self.appeals.pop(key, None)
        last = self.watches.pop(key, None)
        if version.run or version.author not in self._on_probation or is_skill_data(edit.entry or before):
            return
        if last is None:
            rate = ledger.errors[key] / max(ledger.uses[key], 1)
            self.watches[key] = Watch(edit, before, version.step, error_rate=rate)
        elif last.before != edit.entry:
            self.watches[key] = last._replace(
                edit=edit,
                since=version.step if last.extensions < _EXTENSIONS else last.since,
                baseline=last.since if last.baseline is None else last.baseline,
                extensions=last.extensions + 1,
            )

    def _judge(self, event: ev.Judged) -> None:
        self.judged_at = event.step
        undone = [ruling for ruling in event.rulings if ruling.verdict == "rolled back"]
        self.rolled_back_at = event.step if undone else self.rolled_back_at
        for ruling in event.rulings:
            if ruling.check != "probation":
                continue
            self.appeals.pop(ruling.key, None)
            if ruling.verdict == "restored":
                self.undone.pop(ruling.key, None)
            if (watch := self.watches.pop(ruling.key, None)) and ruling in undone:
                watch = watch._replace(since=event.step, baseline=ruling.baseline)
                self.appeals.update({ruling.key: watch} if ruling.baseline is not None else {})
                self.undone.update({ruling.key: watch} if len(undone) == 1 else {})


def rulings_in(event: ev.Event, step: int) -> tuple[ev.Ruling, ...]:
    """The verdicts that an event holds. `step` is the one at which it is read."""
    match event:
        case ev.Tried() | ev.Judged():
            return event.rulings
        # A trial has said so itself.
        case ev.Revised() if event.name != "trial":
            return tuple(
                ev.Ruling(step=step, key=key, check=event.name, verdict="refused", reason=reason)
                for key, reason in event.refused
            )
    return ()
