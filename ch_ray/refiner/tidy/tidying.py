"""One tidying of a harness, as a refinement lands."""

import re
from collections.abc import Iterable, Sequence

from ch_ray.harness.edits import PROMPT, Edit, Key
from ch_ray.harness.entries import Keyed, Memory, Module, Prompt, Skill, Subagent
from ch_ray.harness.value import Harness
from ch_ray.journal.conversation import estimate_tokens
from ch_ray.journal.events import Refining, Refusal
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.model_free.finding import PATH
from ch_ray.refiner.tidy.likeness import covers
from ch_ray.refiner.tidy.objections import Objections

_PLAYERS = ("agent", "subagent", "refiner")
_CALLED_BY = {"skill": "run_skill", "subagent": "execute_custom_subagent"}
_COMPARED = 200
"""The most new entries that one tidying looks for twins of."""


class Tidying:
    """It removes only what a model wrote, and never what is pinned or what another entry names."""

    def __init__(
        self,
        harness: Harness,
        brief: Refining,
        ledger: Ledger,
        objections: Objections,
        offered: Sequence[str],
    ) -> None:
        self.edits: list[Edit] = []
        self.refused: list[Refusal] = []
        self._before = self._harness = harness
        self._brief = brief
        self._ledger = ledger
        self._objections = objections
        self._offered = offered
        self._named: set[str] = set()

    def run(self, proposed: Sequence[Edit]) -> None:
        after = self._before.apply(proposed)
        for edit in proposed:
            if why := self._objections(edit, self._before, after, self._brief):
                self.refused.append(Refusal(edit.key, why))
            else:
                self._harness = self._harness.apply([edit])
        self._named = _names_in(self._harness)
        recent = (each for each in self._ledger.lineage.versions[1:] if each.step >= self._brief.first)
        self._merge([*(edit for version in recent for edit in version.edits), *proposed])
        self._retire()
        self._trim_playbook()
        self._hold_budget()

    def _merge(self, edits: Sequence[Edit]) -> None:
        for key in [*dict.fromkeys(edit.key for edit in edits if edit.entry)][-_COMPARED:]:
            for other in self._harness.shelf(key.kind).values() if key != PROMPT else ():
                new = self._harness.get(key)
                if isinstance(new, Keyed) and other.id != key.id:
                    # The older stays where they say the same, with its record.
                    self._absorb(other, new) or self._absorb(new, other)

    def _absorb(self, kept: Keyed, twin: Keyed) -> bool:
        key = _key(twin)
        # The rules keep each fact once, and will delete a lead that quotes a speech.
        if any(each.path.startswith(f"{PATH}/") for each in (kept, twin)):
            return False
        if not (covers(kept, twin) and self._may_go(twin)) or self._objections.record(key, self._brief):
            return False
        self._remove(key, f"it was merged into {kept.id}, which says or does the same")
        merged = kept.model_copy(update={"importance": max(kept.importance, twin.importance)})
        if isinstance(merged, Memory) and isinstance(twin, Memory):
            merged = merged.model_copy(update={"tags": (*dict.fromkeys(merged.tags + twin.tags),)})
        if merged != kept and not kept.pinned and isinstance(merged, Memory | Skill | Subagent):
            self._make(Edit.put(merged, f"It took in {twin.id}."))
        return True

    def _retire(self) -> None:
        most = self._objections.settings.unused_steps
        for entry in self._movable():
            key, idle = _key(entry), self._idle(entry)
            if isinstance(entry, Memory):
                if entry.confidence == 1 and idle >= most // 10:
                    self._remove(key, "it was retired: play has spoken against it")
                elif entry.importance <= 2 and idle >= most:
                    self._remove(key, f"it was retired: of little importance, and unread for {idle} steps")
            elif idle >= most and self._could_be_called(entry) and not self._has_served(entry):
                self._remove(key, f"it was retired: it has never worked, and had no call in {idle} steps")

    def _trim_playbook(self) -> None:
        """The agent may write one past the Refiner's limit, and one that was there may not fit the model."""
        text, most = self._harness.prompt, self._objections.playbook_tokens
        if estimate_tokens(text) <= most or self._harness.prompt_is_pinned:
            return
        if next(self._ledger.lineage.authors_of(PROMPT), None) in _PLAYERS or self._ledger.fitness.room:
            start = text[: len(text) * most // estimate_tokens(text)]
            kept = start.rpartition("\n")[0].strip() or start
            self._make(Edit.put(Prompt(text=kept), f"The playbook was cut to its budget of {most:,} tokens."))

    def _hold_budget(self) -> None:
        most = self._objections.settings.tokens
        over = spent_tokens(self._harness) - most
        for entry in sorted(self._movable(), key=self._worth) if over > 0 else ():
            self._remove(_key(entry), f"it was of least use, in a harness over its budget of {most:,} tokens")
            if (over := over - _tokens(entry)) <= 0:
                return

    def _worth(self, entry: Keyed) -> tuple[bool, int, int]:
        trust = entry.confidence - 3 if isinstance(entry, Memory) and entry.confidence else 0
        return self._has_served(entry), entry.importance + trust, -self._idle(entry)

    def _has_served(self, entry: Keyed) -> bool:
        return not isinstance(entry, Memory) and bool(
            entry.origin or self._ledger.service.worked[_key(entry)]
        )

    def _could_be_called(self, entry: Keyed) -> bool:
        """Advice is used by being read."""
        is_advice = isinstance(entry, Skill) and not entry.code.strip()
        return _CALLED_BY.get(_key(entry).kind) in self._offered and not is_advice

    def _idle(self, entry: Keyed) -> int:
        key, service = _key(entry), self._ledger.service
        if entry != self._before.get(key):
            return 0
        there = service.been.get(entry.location or "", 0) if isinstance(entry, Memory) else 0
        return self._ledger.steps - max(service.last.get(key, 0), there)

    def _movable(self) -> list[Keyed]:
        return [entry for entry in _written(self._harness) if self._may_go(entry)]

    def _may_go(self, entry: Keyed) -> bool:
        return entry.source in _PLAYERS and not (entry.pinned or entry.id in self._named)

    def _remove(self, key: Key, why: str) -> None:
        if self._before.get(key) is None:
            self.refused.append(Refusal(key, why))
            self.edits = [edit for edit in self.edits if edit.key != key]
            self._harness = self._harness.apply([Edit(key=key, entry=None)])
        else:
            self._make(Edit(key=key, entry=None, reason=f"{key}: {why}."))

    def _make(self, edit: Edit) -> None:
        self.edits.append(edit)
        self._harness = self._harness.apply([edit])


def spent_tokens(harness: Harness) -> int:
    """What counts against the budget: the playbook, and the entries that models have written."""
    return estimate_tokens(harness.prompt) + sum(map(_tokens, _written(harness)))


def _written(harness: Harness) -> Iterable[Keyed]:
    return (
        each for each in harness if isinstance(each, Memory | Skill | Subagent) and each.source in _PLAYERS
    )


def _tokens(entry: Keyed) -> int:
    body = "" if isinstance(entry, Memory) else entry.body
    return estimate_tokens(f"{entry.id} {entry.summary} {body}")


def _key(entry: Keyed) -> Key:
    assert isinstance(entry, Memory | Skill | Subagent | Module)
    return Key(entry.kind, entry.id)


def _names_in(harness: Harness) -> set[str]:
    """What code quotes, and the words of the playbook and of instructions. None keeps itself by its own."""
    names = set(re.findall(r"\w+", harness.prompt))
    for entry in (each for each in harness if isinstance(each, Skill | Subagent | Module)):
        pattern = r"\w+" if isinstance(entry, Subagent) else r"""(?<=["'])[^"'\n]+(?=["'])"""
        names |= set(re.findall(pattern, entry.body)) - {entry.id}
    return names
