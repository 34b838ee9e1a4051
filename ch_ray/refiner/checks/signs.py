"""How a stretch of play went, by signs that the agent can see, and whether one went clearly worse."""

from collections.abc import Sequence
from typing import NamedTuple

from ch_ray.envs.protocol import Place
from ch_ray.journal.ground import Ground
from ch_ray.journal.steps import Step

_COLLAPSE = 5
"""New places have dried up when they fall to a fifth."""
_DEARER = 2.5


class Signs(NamedTuple):
    steps: int
    news: int
    """Cells and texts that had never been seen."""
    errors: int
    """Steps with a failed call or module, or with no call."""
    loops: int
    """Steps that repeated an earlier one of the stretch."""
    free: int
    """Steps that began with no text on the screen. Talk and fights take what they take."""
    presses: int
    """In those."""
    cells: int
    tokens: int

    @property
    def retread(self) -> float:
        return self.presses / self.cells if self.cells else 0.0

    @property
    def stride(self) -> float:
        return self.presses / self.free if self.free else 0.0


def read_signs(steps: Sequence[Step], ground: Ground) -> Signs:
    cells = {place for step in steps for place in (step.place, *step.path) if place.x is not None}
    return Signs(
        steps=len(steps),
        news=sum(news_in(step, ground) for step in steps),
        errors=sum(map(has_failed, steps)),
        loops=len(repeats(steps)),
        free=sum(not step.screen_text for step in steps),
        presses=sum(len(step.inputs) for step in steps if not step.screen_text),
        cells=len(cells),
        tokens=sum(step.usage.input + step.usage.output for step in steps),
    )


def news_in(step: Step, ground: Ground) -> int:
    facts: set[Place | str] = {*step.path, step.screen_text}
    return sum(ground.first_seen(fact) == step.number for fact in facts if fact)


def repeats(steps: Sequence[Step]) -> set[int]:
    """The steps that saw and pressed exactly what an earlier one had."""
    firsts = {(step.observation, *step.inputs): step.number for step in reversed(steps)}
    return {step.number for step in steps} - {*firsts.values()}


def has_failed(step: Step) -> bool:
    calls = [call.outcome.ok for call in step.own_calls]
    return not calls or not all(calls) or any(said.error for said in step.said)


def harm(before: Signs, after: Signs) -> str | None:
    """How `after` is clearly worse. A quiet stretch alone is not: a game has many."""
    # Early in a run there are fewer steps to compare with.
    scale = after.steps / max(before.steps, 1)
    was = Signs(*(round(value * scale) for value in before))
    if before.steps < after.steps / 2 or after.news > was.news:
        return None
    steps = f"in {after.steps} steps"
    if after.errors - was.errors >= 0.4 * after.steps:
        return f"steps with a failed call went from {was.errors} to {after.errors} {steps}"
    if after.loops - was.loops >= 0.4 * after.steps and after.news <= was.news / 2:
        return f"steps that went round a loop went from {was.loops} to {after.loops} {steps}"
    if min(was.free, after.free) >= after.steps / 2 and was.cells and (words := _worse_walking(was, after)):
        return words
    if after.tokens >= _DEARER * was.tokens > 0:
        return f"tokens went from {was.tokens:,} to {after.tokens:,} {steps}, and found no more"
    return None


def _worse_walking(was: Signs, after: Signs) -> str | None:
    """Going back over known ground to somewhere finds nothing either, but it covers as much at each press."""
    steps, retread = f"in {after.steps} steps", after.retread / max(was.retread, 1)
    fall = f"new places and texts went from {was.news} to {after.news} {steps}"
    was_finding = was.news >= after.steps
    if (
        was_finding
        and after.news <= was.news / _COLLAPSE
        and (retread >= 2 or after.cells <= was.cells / _COLLAPSE)
    ):
        return f"{fall}, over the same ground"
    if was_finding and after.news <= was.news / _DEARER and after.stride <= was.stride / _DEARER:
        return f"{fall}, since each reply did far less"
    if after.presses >= _DEARER * max(was.presses, after.steps) and retread >= _DEARER:
        return f"presses went from {was.presses} to {after.presses} {steps}, and found no more"
    return None
