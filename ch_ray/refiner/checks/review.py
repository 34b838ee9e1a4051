"""The reviewer: a second model that reads edits as they are about to land."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from ch_ray.agent.protocols import Clerk
from ch_ray.agent.recap import recount
from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Spec
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import is_skill_data
from ch_ray.harness.text import diffs
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refusal
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import RefusedError, Reply, Request, ToolSpec, User
from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.revision import Proposal, Revision
from ch_ray.values import JsonObject, shorten

_STEPS = 20
"""Shown beside the agent's own edits."""
_TRIES = 2
NO_OPINION = "The reviewer gave no verdict, so the edits went on unreviewed."
_OBJECTION: JsonObject = {
    "type": "object",
    "properties": {"edit": {"type": "integer", "description": "Its number."}, "reason": {"type": "string"}},
    "required": ["edit", "reason"],
}
_TOOL = ToolSpec(
    name="review",
    description="Give your verdict. Every edit that you do not refuse will land.",
    parameters={
        "type": "object",
        "properties": {"refuse": {"type": "array", "items": _OBJECTION}},
        "required": ["refuse"],
    },
)


class _Objection(BaseModel):
    edit: int
    reason: str = ""


class _Review(BaseModel):
    refuse: list[_Objection]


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
            request = _request(harness, edits, steps, self.spec, self.model, here.seed)
            try:
                replied = await self.clerk.ask((here / "reply").at, "reviewer", request)
            except RefusedError:
                break
            if (refused := _refusals(replied.reply, edits)) is not None:
                return Revision(refused=refused)
        return Revision(summary=NO_OPINION)


def _request(
    harness: Harness,
    edits: Sequence[Edit],
    steps: Sequence[Step],
    spec: Spec,
    model: ModelSettings,
    seed: int,
) -> Request:
    """The steps and the edits each get about a third of the model's context."""
    room, changes = model.context_tokens, diffs(harness, edits)
    width = min(max(room // (3 * max(len(steps), 1)), 60), 600)
    told = "\n".join(recount(step, width) for step in steps)[-room:]
    shown = [(edit, changes[str(edit.key)]) for edit in edits]
    text = render("ch_ray.refiner", "review", terse=False, steps=told, edits=shown, room=room // len(edits))
    system = render("ch_ray.refiner", "reviewer", terse=False, spec=spec)
    return Request(system=system, messages=(User(text=text),), tools=(_TOOL,), must_call=True, seed=seed)


def _refusals(reply: Reply, edits: Sequence[Edit]) -> tuple[Refusal, ...] | None:
    """None for a reply that holds no verdict."""
    try:
        reviews = [
            _Review.model_validate_json(c.arguments) for c in reply.message.calls if c.name == _TOOL.name
        ]
    except ValidationError:
        return None
    reasons = {
        each.edit: shorten(each.reason, 300).rstrip(".") for review in reviews for each in review.refuse
    }
    if not reviews or not set(reasons) <= set(range(1, len(edits) + 1)):
        return None
    return tuple(
        Refusal(edits[number - 1].key, f"the reviewer says: {why}") for number, why in reasons.items()
    )
