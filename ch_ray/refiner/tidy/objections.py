"""Edits that would bloat the harness. The Refiner hears of these at once, and can do better."""

from dataclasses import dataclass

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Keyed, Prompt, Skill, Subagent
from ch_ray.harness.value import Harness
from ch_ray.journal.conversation import estimate_tokens
from ch_ray.journal.events import Refining
from ch_ray.refiner.settings import TidySettings
from ch_ray.refiner.tidy.likeness import rivals

_LEAST_PLAYBOOK = 256


@dataclass(frozen=True)
class Objections:
    """A `Veto`."""

    settings: TidySettings
    context_tokens: int
    """The agent's."""

    @property
    def playbook_tokens(self) -> int:
        """It is in every request, so it gets a quarter of the budget or of the conversation."""
        return max(min(self.settings.tokens, self.context_tokens) // 4, _LEAST_PLAYBOOK)

    def __call__(self, edit: Edit, before: Harness, after: Harness, brief: Refining) -> str | None:
        old, new = before.get(edit.key), edit.entry
        if isinstance(new, Prompt):
            size, most = estimate_tokens(new.text), self.playbook_tokens
            if size > max(most, estimate_tokens(before.prompt)):
                return (
                    f"it has about {size:,} tokens, and may have {most:,} (refiner.tidy.tokens); shorten it"
                )
        elif new is None and (record := self.record(edit.key, brief)):
            return f"it {record}, so mend it and do not delete it"
        elif old is None and isinstance(new, Skill | Subagent):
            for other in before.shelf(edit.key.kind).values():
                if (record := self._claim(other, Key(new.kind, other.id), brief)) and rivals(other, new):
                    return f"{other.id} does that job and {record}, so update it and do not add a rival"
        return None

    def record(self, key: Key, brief: Refining) -> str | None:
        """Of a proven entry, in words."""
        for use in brief.uses:
            worked = use.calls - use.errors
            if use.key == key and worked >= self.settings.proven_calls and worked > use.errors:
                return f"has worked in {worked} of {use.calls} calls"
        return None

    def _claim(self, entry: Keyed, key: Key, brief: Refining) -> str | None:
        """What an earlier run left has the benefit of the doubt, until it fails here."""
        failed = any(use.key == key and use.errors for use in brief.uses)
        return self.record(key, brief) or ("served an earlier run" if entry.origin and not failed else None)
