"""The verdicts that fall due after a step. An edit is watched from the first step in which it is in play."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory, Skill
from ch_ray.journal.docket import Watch
from ch_ray.journal.events import Ruling
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.checks.reach import callers
from ch_ray.refiner.checks.signs import Signs, harm, read_signs

_FAILURES = 3
"""An entry that fails this often, and in half of its calls, is rolled back at once."""

Decision = tuple[Ruling, Edit | None]


def stretch(ledger: Ledger, last: int, length: int) -> list[Step]:
    """The steps up to `last`, as far as the ledger still has them."""
    skipped = ledger.steps - last
    return list(islice(reversed(ledger.recent), skipped, skipped + length))[::-1]


class Probation:
    def __init__(self, ledger: Ledger, window: int) -> None:
        self._ledger = ledger
        self._window = window

    def decisions(self) -> Iterator[Decision]:
        docket = self._ledger.docket
        for watch in docket.watches.values():
            yield from filter(None, [self._own_failures(watch) or self._verdict(watch)])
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

    def _verdict(self, watch: Watch) -> Decision | None:
        ledger, key = self._ledger, watch.edit.key
        start = ledger.steps - self._window
        if start < watch.since or not self._is_in_play(watch, stretch(ledger, start + 1, self._window + 1)):
            return None
        baseline = start if watch.baseline is None else watch.baseline
        if reason := harm(self._signs(baseline), self._signs(ledger.steps)):
            reason = f"after step {start}, {reason}"
            ruling = self._ruling(key, verdict="rolled back", reason=reason, baseline=baseline)
            return ruling, _undo(watch, reason)
        if ledger.errors[key] and ledger.uses[key] < _FAILURES:
            return None
        return self._ruling(
            key, verdict="kept", reason=f"no harm in steps {start + 1} to {ledger.steps}"
        ), None

    def _appeal(self, watch: Watch) -> Decision | None:
        """Play also goes badly for reasons of its own. If it is no better without the edit, that was so."""
        assert watch.baseline is not None
        before, under, without = map(self._signs, (watch.baseline, watch.since, self._ledger.steps))
        if not harm(before, without) or without.news > under.news or harm(without, under):
            return None
        reason = f"steps {watch.since + 1} to {self._ledger.steps} went no better without it"
        edit = watch.edit.model_copy(update={"reason": reason})
        return self._ruling(edit.key, verdict="restored", reason=reason), edit

    def _is_in_play(self, watch: Watch, steps: Sequence[Step]) -> bool:
        """Whether the edit can have mattered in the last of these steps."""
        key, entries = watch.edit.key, [entry for entry in (watch.before, watch.edit.entry) if entry]
        if key.kind == "memory":
            here = {None, steps[-1].place.location, *(place.location for place in steps[-1].path)}
            return any(isinstance(entry, Memory) and entry.location in here for entry in entries)
        if key.kind not in ("skill", "subagent") or any(_is_advice(entry) for entry in entries):
            return True
        # One that the agent was using is in play at once: it may have stopped because of the edit.
        outer = callers(key.id, self._ledger.lineage.current.skills) if key.kind == "skill" else []
        used = {key, *map(partial(Key, "skill"), outer)}
        return any(
            call.outcome.used in used or (not call.outcome.ok and f'"{key.id}"' in call.call.arguments)
            for step in steps
            for call in step.calls
        )

    def _signs(self, last: int) -> Signs:
        return read_signs(stretch(self._ledger, last, self._window), self._ledger.ground)

    def _ruling(self, key: Key, **fields: object) -> Ruling:
        return Ruling.model_validate({"step": self._ledger.steps, "key": key, "check": "probation", **fields})


def _is_advice(entry: object) -> bool:
    return isinstance(entry, Skill) and not entry.code.strip()


def _undo(watch: Watch, reason: str) -> Edit:
    return Edit(key=watch.edit.key, entry=watch.before, reason=reason)
