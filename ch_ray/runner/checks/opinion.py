"""The reviewer: a model that reads edits as they are about to land."""

from dataclasses import dataclass

from ch_ray.agent.protocols import Clerk
from ch_ray.envs.protocol import Spec
from ch_ray.harness.entries import is_skill_data
from ch_ray.models.protocol import RefusedError
from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.checks.review import ask_review, read_review
from ch_ray.runner.revision import Proposal, Revision

_STEPS = 20
"""Shown beside the agent's own edits."""
_TRIES = 2
NO_OPINION = "The reviewer gave no verdict, so the edits went on unreviewed."


@dataclass(frozen=True)
class Reviewer:
    clerk: Clerk
    spec: Spec
    model: ModelSettings
    name = "reviewer"

    async def revise(self, proposal: Proposal) -> Revision:
        site, harness, brief = proposal.site, proposal.harness, proposal.brief
        edits = [edit for edit in proposal.edits if not is_skill_data(edit.entry or harness.get(edit.key))]
        if not edits:
            return Revision()
        span = (brief.first, brief.last) if brief else (max(site.step - _STEPS, 1), site.step - 1)
        steps = await self.clerk.history(*span)
        for here in (site / turn for turn in range(1, _TRIES + 1)):
            request = ask_review(harness, edits, steps, self.spec, self.model, here.seed)
            try:
                replied = await self.clerk.ask((here / "reply").at, "reviewer", request)
            except RefusedError:
                break
            if (refused := read_review(replied.reply, edits)) is not None:
                return Revision(refused=refused)
        return Revision(summary=NO_OPINION)
