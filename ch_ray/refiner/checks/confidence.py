"""A memory's confidence follows how play goes where the memory applies."""

from collections.abc import Iterator, Sequence

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import NEUTRAL, Memory, is_skill_data
from ch_ray.journal.events import Ruling
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.checks.probation import Decision
from ch_ray.refiner.checks.signs import has_failed, news_in, repeats
from ch_ray.refiner.revision import Proposal, Revision

_FEWEST = 3
"""The steps that it takes to say anything of a memory that is about no one cell."""


class Rating:
    """A `Reviser`."""

    name = "confidence"

    async def revise(self, proposal: Proposal) -> Revision:
        edits = (_rated(edit, proposal.harness.get(edit.key)) for edit in proposal.edits)
        return Revision(edits=tuple(filter(None, edits)))


def _rated(edit: Edit, before: object) -> Edit | None:
    """The edit with the confidence that a new claim starts at, where it makes one."""
    memory = edit.entry
    if not isinstance(memory, Memory) or is_skill_data(memory):
        return None
    kept = before.confidence if isinstance(before, Memory) and before.content == memory.content else None
    entry = memory.model_copy(update={"confidence": kept or NEUTRAL})
    return None if entry == memory else edit.model_copy(update={"entry": entry})


def reweighings(ledger: Ledger, window: int) -> Iterator[Decision]:
    """For the last `window` steps. Each memory moves by one at most."""
    steps = ledger.last_steps(window)
    found = {step.number for step in steps if news_in(step, ledger.ground)}
    lost = ({step.number for step in steps if has_failed(step)} | repeats(steps)) - found
    for name, memory in sorted(ledger.lineage.current.memories.items()):
        key = Key("memory", name)
        if memory.pinned or is_skill_data(memory):
            continue
        later = [step for step in steps if step.number > ledger.docket.edited_at.get(key, 0)]
        mine = _concerning(memory, later, shown=name in ledger.conversation.shown)
        good, bad = len(mine & found), len(mine & lost)
        if good > len(mine) / 2 and (memory.coordinates or len(mine) >= _FEWEST):
            change, reason = 1, f"{good} of the {len(mine)} steps that it bears on found something new"
        elif bad > len(mine) / 2 and len(mine) >= _FEWEST:
            change, reason = -1, f"{bad} of the {len(mine)} steps that it bears on failed or looped"
        else:
            continue
        if 1 <= (confidence := (memory.confidence or NEUTRAL) + change) <= 5:
            ruling = Ruling(
                step=ledger.steps,
                key=key,
                check="confidence",
                verdict="raised" if change > 0 else "lowered",
                reason=f"to {confidence}: {reason}",
            )
            yield ruling, Edit.put(memory.model_copy(update={"confidence": confidence}), ruling.reason)


def _concerning(memory: Memory, steps: Sequence[Step], *, shown: bool) -> set[int]:
    """Those that came by its cell, or else were on its map. With no map, all, if it has been shown."""
    if memory.location is None:
        return {step.number for step in steps if shown}
    x, y = memory.coordinates or (None, None)
    return {
        step.number
        for step in steps
        for place in (step.place, *step.path)
        if place.location == memory.location
        and (x is None or y is None or abs((place.x or 0) - x) + abs((place.y or 0) - y) <= 1)
    }
