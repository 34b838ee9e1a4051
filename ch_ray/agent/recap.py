"""Past steps in few words, for a model to read."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from ch_ray.envs.protocol import Place
from ch_ray.journal.events import Called
from ch_ray.journal.steps import Step
from ch_ray.values import shorten


def place_text(place: Place) -> str:
    return place.location if place.x is None else f"{place.location} ({place.x},{place.y})"


def inputs_text(inputs: Iterable[str]) -> str:
    """Such as `UP x3, A`."""
    runs = ((action, len(list(same))) for action, same in groupby(inputs))
    return ", ".join(action if count == 1 else f"{action} x{count}" for action, count in runs)


def recount(step: Step, width: int = 200) -> str:
    """Where a step began, what was on the screen, what was done and what came of it."""
    lines = [f"Step {step.number} at {place_text(step.place)}"]
    if step.screen_text:
        lines.append(f"  on screen: {shorten(step.screen_text, width)}")
    if step.text:
        lines.append(f"  said: {shorten(step.text, width)}")
    lines += (f"  {call_text(called, width)}" for called in step.own_calls[:8])
    if inner := [called for called in step.calls if called.role != "agent" and not called.outcome.ok]:
        lines.append(f"  {len(inner)} inner calls failed, the last: {call_text(inner[-1], width)}")
    if not step.own_calls:
        lines.append(f"  no call{f' (the reply was {step.flaw})' if step.flaw else ''}")
    return "\n".join(lines)


def call_text(called: Called, width: int) -> str:
    call, outcome = called.call, called.outcome
    return f"{shorten(call.name, 40)} {shorten(call.arguments, width)} -> {gist(outcome.text, width)}"


def gist(text: str, width: int) -> str:
    """Both ends of a long text, since a traceback's cause is at its end."""
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width // 2]} … {line[-width // 2 :]}"


def recount_within(window: Sequence[Step], context_tokens: int) -> list[str]:
    """The last steps, as many as fit in about half of that context at 3.5 characters a token."""
    room = int(context_tokens * 1.75)
    width = min(max(room // (3 * len(window)), 60), 1500)
    steps: list[str] = []
    for step in reversed(window):
        if (room := room - len(text := recount(step, width))) < 0 and steps:
            break
        steps.append(text)
    return steps[::-1]
