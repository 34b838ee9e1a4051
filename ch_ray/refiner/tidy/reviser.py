"""Puts the tidying of the harness among a refinement's revisions."""

from collections.abc import Sequence
from dataclasses import dataclass

from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.revision import Proposal, Revision
from ch_ray.refiner.tidy.objections import Objections
from ch_ray.refiner.tidy.tidying import Tidying
from ch_ray.values import shorten


@dataclass(frozen=True)
class Tidy:
    """A `Reviser`."""

    ledger: Ledger
    objections: Objections
    tools: Sequence[str]
    """The most that the agent is offered."""
    name: str = "tidy"

    async def revise(self, proposal: Proposal) -> Revision:
        assert proposal.brief, "the agent's own edits are tidied with the next refinement"
        fitted = self.ledger.fitness.last
        offered = fitted.tools if fitted else self.tools
        tidying = Tidying(proposal.harness, proposal.brief, self.ledger, self.objections, offered)
        tidying.run(proposal.edits)
        summary = shorten(" ".join(edit.reason for edit in tidying.edits), 600)
        return Revision(tuple(tidying.edits), tuple(tidying.refused), summary)
