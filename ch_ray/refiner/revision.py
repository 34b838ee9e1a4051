"""What happens to edits between their writing and their landing: some are refused, and more are added."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Protocol

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.harness.edits import Edit
from ch_ray.harness.lineage import net
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refining, Refusal, Revised


class Proposal(NamedTuple):
    site: Site
    """Its role is the author's."""
    harness: Harness
    """As it is now, without the edits."""
    edits: tuple[Edit, ...]
    brief: Refining | None = None
    """None for the agent's own edits."""

    @property
    def after(self) -> Harness:
        return self.harness.apply(self.edits)


class Revision(NamedTuple):
    edits: tuple[Edit, ...] = ()
    """Added once the refused are taken out. Each replaces any earlier edit of its entry."""
    refused: tuple[Refusal, ...] = ()
    summary: str = ""


class Reviser(Protocol):
    @property
    def name(self) -> str: ...

    async def revise(self, proposal: Proposal) -> Revision:
        """The game and the ledger stand still meanwhile."""


async def revise(
    proposal: Proposal, revisers: Iterable[Reviser], clerk: Clerk
) -> tuple[tuple[Edit, ...], list[Revised]]:
    """The edits that remain once each reviser has had its turn, and what each did."""

    async def turn(reviser: Reviser, at: str) -> Revised:
        revision = await reviser.revise(proposal._replace(site=proposal.site / reviser.name))
        return Revised(at=at, name=reviser.name, author=proposal.site.role, **revision._asdict())

    turns = []
    for reviser in revisers:
        revised = await once(clerk, (proposal.site / reviser.name).at, partial(turn, reviser))
        refused = {refusal.key for refusal in revised.refused}
        kept = (edit for edit in proposal.edits if edit.key not in refused)
        proposal = proposal._replace(edits=net(proposal.harness, (*kept, *revised.edits)))
        turns.append(revised)
    return proposal.edits, turns
