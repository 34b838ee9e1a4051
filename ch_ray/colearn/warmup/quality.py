"""Which runs and steps are worth learning from. Each refusal is a reason that names its setting."""

import io
from collections.abc import Sequence
from itertools import groupby

from PIL import Image

from ch_ray.colearn.warmup.settings import FilterSettings
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.models.history import parse_object
from ch_ray.models.protocol import Call

_BEFORE_A_MILESTONE = 5


def run_fault(ledger: Ledger, steps: Sequence[Step], filters: FilterSettings) -> str | None:
    given = sum(not milestone.presses for milestone in ledger.milestones)
    reached, ahead = len(ledger.milestones) - given, len(ledger.starts[0].milestones) - given
    if reached < (needed := min(filters.milestones, ahead)):
        return f"it reached {reached} of the {needed} milestones needed (warmup.filters.milestones)"
    if (silent := sum(not step.own_calls for step in steps)) > filters.silent * len(steps):
        return f"{silent} of its {len(steps)} steps have no call (warmup.filters.silent)"
    if (
        longest := max((len(list(same)) for _, same in groupby(map(_deed, steps))), default=0)
    ) > filters.stuck:
        return f"it did one thing {longest} times in a row (warmup.filters.stuck)"
    return None


def step_fault(steps: Sequence[Step], at: int, filters: FilterSettings, *, reasons: bool) -> str | None:
    """`reasons`: the player usually gave its reasoning, and the student is to give its own."""
    step = steps[at]
    if not step.own_calls:
        return "no call"
    if not all(called.outcome.ok for called in step.own_calls):
        return "a failed call"
    # Walking straight on repeats a button too, so what was seen must be the same as well.
    earlier = steps[max(at - filters.repeats, 0) : at]
    if any((each.observation, _deed(each)) == (step.observation, _deed(step)) for each in earlier):
        return "a repeat (warmup.filters.repeats)"
    if _is_undone(step, steps[at + 1 : at + 2 + filters.undone]):
        return "a move that was undone (warmup.filters.undone)"
    if reasons and _reasoning_length(step) < filters.reasoning:
        return "too little reasoning (warmup.filters.reasoning)"
    return None


def gives_reasons(steps: Sequence[Step], filters: FilterSettings) -> bool:
    """A short reason is a sign of a careless step only in a player whose reasons are mostly long."""
    return 2 * sum(_reasoning_length(step) >= filters.reasoning for step in steps) > len(steps)


def worth(steps: Sequence[Step], at: int) -> float:
    """The authors' sample weights, as a reward: three times before a milestone, and twice for a skill."""
    if any(step.milestones for step in steps[at : at + _BEFORE_A_MILESTONE]):
        return 1.0
    return 2 / 3 if any(called.outcome.used for called in steps[at].own_calls) else 1 / 3


def is_blank(png: bytes | None) -> bool:
    return png is not None and Image.open(io.BytesIO(png)).getcolors(1) is not None


def reasoning_in(call: Call) -> str:
    return str((parse_object(call.arguments) or {}).get("reasoning") or "")


def _reasoning_length(step: Step) -> int:
    return len(step.text) + sum(len(reasoning_in(called.call)) for called in step.own_calls)


def _deed(step: Step) -> object:
    """What a step did, whatever it said."""
    return step.inputs or [
        (called.call.name, (parse_object(called.call.arguments) or {}) | {"reasoning": ""})
        for called in step.own_calls
    ]


def _is_undone(step: Step, later: Sequence[Step]) -> bool:
    if step.milestones or step.place.x is None or not step.path or step.path[-1] == step.place:
        return False
    # Going to speak to someone and coming back is no waste, and nor is anything else that is not a walk.
    for each in later:
        if each.screen_text:
            return False
        if each.place == step.place:
            return True
        if each.milestones or len(each.path) < len(each.inputs):
            return False
    return False
