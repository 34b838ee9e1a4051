"""The checks that only read an edit. Each is a `Reviser`; the evidence is also asked for during a pass."""

from dataclasses import dataclass

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import body_of
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refining, Refusal
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.checks.citations import unfounded
from ch_ray.refiner.checks.confidence import rated
from ch_ray.runner.revision import Proposal, Revision

_BARRED_WINDOWS = 10


def lacks_evidence(edit: Edit, before: Harness, after: Harness, brief: Refining) -> str | None:
    """A `Veto`."""
    return unfounded(edit.reason, brief.last, required=True)


class Evidence:
    """The agent's edit is of the step that it is in, so it need not name one."""

    name = "evidence"

    async def revise(self, proposal: Proposal) -> Revision:
        brief = proposal.brief
        last = brief.last if brief else proposal.site.step
        faults = ((edit.key, unfounded(edit.reason, last, required=bool(brief))) for edit in proposal.edits)
        return Revision(refused=tuple(Refusal(key, fault) for key, fault in faults if fault))


class Rating:
    name = "confidence"

    async def revise(self, proposal: Proposal) -> Revision:
        edits = (rated(edit, proposal.harness.get(edit.key)) for edit in proposal.edits)
        return Revision(edits=tuple(filter(None, edits)))


@dataclass(frozen=True)
class NoRelapse:
    """An edit that probation has just rolled back does not come straight back."""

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
