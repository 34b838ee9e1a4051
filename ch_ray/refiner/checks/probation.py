"""The verdicts that fall due after a step. An edit is watched from the first step in which it is in play."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory, Skill, body_of
from ch_ray.journal.docket import Watch
from ch_ray.journal.events import Refusal, Ruling
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.checks.reach import callers
from ch_ray.refiner.checks.signs import Signs, harm, read_signs
from ch_ray.refiner.revision import Proposal, Revision

_FAILURES = 3
"""An entry that fails this often, and in half of its calls, is rolled back at once."""
_BARRED_WINDOWS = 10

Decision = tuple[Ruling, Edit | None]


class Probation:
    def __init__(self, ledger: Ledger, window: int) -> None:
        self._ledger = ledger
        self._window = window

    def decisions(self) -> Iterator[Decision]:
        docket = self._ledger.docket
        starts = {key: self._start(watch) for key, watch in docket.watches.items()}
        latest = max((start for start in starts.values() if start is not None), default=0)
        for key, watch in docket.watches.items():
            if decision := self._own_failures(watch):
                yield decision
            elif (start := starts[key]) is not None:
                yield from filter(None, [self._verdict(watch, start, latest)])
        for watch in docket.appeals.values():
            if self._ledger.steps == watch.since + self._window:
                yield from filter(None, [self._appeal(watch)])

    def _own_failures(self, watch: Watch) -> Decision | None:
        key = watch.edit.key
        calls, errors = self._ledger.uses[key], self._ledger.errors[key]
        if errors < _FAILURES or errors / calls < max(0.5, watch.error_rate + 0.25):
            return None
        reason = f"{errors} of its {calls} calls failed"
        return self._ruling(key, verdict="rolled back", reason=reason), _undo(watch, reason)

    def _verdict(self, watch: Watch, start: int, latest: int) -> Decision | None:
        """Harm may be slow to show, so there is a second window: unless a later edit could be its cause."""
        ledger, key, now = self._ledger, watch.edit.key, self._ledger.steps
        is_suspect = start == latest and ledger.docket.rolled_back_at <= start
        if now == start + self._window or (now > start + self._window and is_suspect):
            baseline = start if watch.baseline is None else watch.baseline
            if reason := harm(self._signs(baseline), self._signs(now)):
                reason = f"after step {start}, {reason}"
                ruling = self._ruling(key, verdict="rolled back", reason=reason, baseline=baseline)
                return ruling, _undo(watch, reason)
        if now < start + 2 * self._window or (ledger.errors[key] and ledger.uses[key] < _FAILURES):
            return None
        return self._ruling(key, verdict="kept", reason=f"no harm in steps {start + 1} to {now}"), None

    def _appeal(self, watch: Watch) -> Decision | None:
        """Play also goes badly for reasons of its own. If it is no better without the edit, that was so."""
        assert watch.baseline is not None
        before, under, without = map(self._signs, (watch.baseline, watch.since, self._ledger.steps))
        if not harm(before, without) or without.news > under.news or harm(without, under):
            return None
        reason = f"steps {watch.since + 1} to {self._ledger.steps} went no better without it"
        edit = watch.edit.model_copy(update={"reason": reason})
        return self._ruling(edit.key, verdict="restored", reason=reason), edit

    def _start(self, watch: Watch) -> int | None:
        """The step after which it came into play, if it has in the last two windows."""
        now, window = self._ledger.steps, self._window
        first = max(watch.since, now - 2 * window)
        steps = self._ledger.last_steps(now - first + window)
        key, entries = watch.edit.key, [entry for entry in (watch.before, watch.edit.entry) if entry]
        if key.kind == "memory":
            maps = {entry.location for entry in entries if isinstance(entry, Memory)}
            there = (step for step in steps if None in maps or maps & _maps_of(step))
            return next((step.number - 1 for step in there if step.number > first), None)
        if key.kind not in ("skill", "subagent") or any(map(_is_advice, entries)):
            return first
        outer = callers(key.id, self._ledger.lineage.current.skills) if key.kind == "skill" else []
        used = {key, *map(partial(Key, "skill"), outer)}
        wanted = (
            step.number
            for step in steps
            for call in step.calls
            if call.outcome.used in used or (not call.outcome.ok and f'"{key.id}"' in call.call.arguments)
        )
        # One that the agent was using is in play at once: it may have stopped because of the edit.
        return next((max(number - 1, first) for number in wanted), None)

    def _signs(self, last: int) -> Signs:
        return read_signs(self._ledger.last_steps(self._window, until=last), self._ledger.ground)

    def _ruling(self, key: Key, **fields: object) -> Ruling:
        return Ruling.model_validate({"step": self._ledger.steps, "key": key, "check": "probation", **fields})


@dataclass(frozen=True)
class NoRelapse:
    """A `Reviser`: an edit that probation has just rolled back does not come straight back."""

    ledger: Ledger
    window: int
    name = "probation"

    async def revise(self, proposal: Proposal) -> Revision:
        refused = []
        for edit in proposal.edits:
            undone = self.ledger.docket.undone.get(edit.key)
            if not undone or proposal.site.step > undone.since + _BARRED_WINDOWS * self.window:
                continue
            if body_of(edit.entry) == body_of(undone.edit.entry) != body_of(undone.before):
                refused.append(Refusal(edit.key, f"the same edit was rolled back at step {undone.since}"))
        return Revision(refused=tuple(refused))


def _maps_of(step: Step) -> set[str]:
    return {place.location for place in (step.place, *step.path)}


def _is_advice(entry: object) -> bool:
    return isinstance(entry, Skill) and not entry.code.strip()


def _undo(watch: Watch, reason: str) -> Edit:
    return Edit(key=watch.edit.key, entry=watch.before, reason=reason)
