"""A second model's opinion of edits."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from ch_ray.agent.recap import recount
from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Spec
from ch_ray.harness.edits import Edit
from ch_ray.harness.text import diffs
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refusal
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Reply, Request, ToolSpec, User
from ch_ray.models.settings import ModelSettings
from ch_ray.values import JsonObject, shorten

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


def ask_review(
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


def read_review(reply: Reply, edits: Sequence[Edit]) -> tuple[Refusal, ...] | None:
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
