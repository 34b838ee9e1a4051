"""Episodes as a model reads them, and the check that it quotes them truly."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ch_ray.journal.events import Prompted
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import read_events
from ch_ray.journal.steps import Step, StepFold
from ch_ray.trinity.records import Citation, Result
from ch_ray.values import nearest, shorten

_SEEN, _SAID = 900, 240
_LEAST_QUOTE = 8
_MOST_CITATIONS = 12


class Transcript(NamedTuple):
    result: Result
    steps: dict[int, str]
    """By number: what the Explorer was sent, what it did, and what came of it."""
    actions: tuple[str, ...]
    opening: str
    """The first observation, in full."""

    def shown(self, most: int) -> str:
        """With at most that many steps: the first and the last."""
        result, lines = self.result, [f"Step {number}. {text}" for number, text in self.steps.items()]
        if (extra := len(lines) - most) > 0:
            lines[most // 2 : most // 2 + extra] = [f"({extra} steps are left out)"]
        ending = "completed" if result.completed else "not completed"
        return "\n".join([f"## {result.episode}: {ending}, score {result.score:g}", *lines])


def read_transcript(folder: Folder, result: Result) -> Transcript:
    fold, sent, opening, steps, actions = StepFold(), "", "", {}, []
    for event in read_events(folder):
        if isinstance(event, Prompted) and event.role == "agent":
            sent = event.message.text.rpartition(f"Step {fold.open.number}\n" if fold.open else "\0")[2]
        if step := fold.add(event):
            steps[step.number] = f"Sent: {_cut(sent, _SEEN)}\n  {_deeds(step)}"
            actions += step.inputs
            opening = opening or step.observation
    return Transcript(result, steps, tuple(actions), opening)


def _deeds(step: Step) -> str:
    deeds = [
        f"Called: {each.call.name} {shorten(each.call.arguments, _SAID)} "
        f"-> {shorten(each.outcome.text, _SAID)}"
        for each in step.own_calls
    ]
    return "\n  ".join(deeds) or f"Called nothing. {shorten(step.text, _SAID)}"


def _cut(text: str, length: int) -> str:
    """Lines stay lines, since a board may be drawn in them. What modules say is at the end."""
    text = text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"
    return text.strip().replace("\n", "\n    ")


def state_text(state: object) -> str:
    """With each long list cut to its first items."""

    def cut(value: object) -> object:
        if isinstance(value, dict):
            return {key: cut(each) for key, each in value.items()}
        if isinstance(value, list):
            return [*map(cut, value[:12]), *[f"… {len(value):,} in all"] * (len(value) > 12)]
        return shorten(value, 300) if isinstance(value, str) and len(value) > 300 else value

    return shorten(json.dumps(cut(state), ensure_ascii=False), 3000)


def miscited(evidence: Sequence[Citation], transcripts: Iterable[Transcript]) -> str | None:
    """What is wrong with the evidence, in words for whoever gave it."""
    known = {each.result.episode: each for each in transcripts}
    if not 0 < len(evidence) <= _MOST_CITATIONS:
        return f"Cite from 1 to {_MOST_CITATIONS} steps."
    for each in evidence:
        if each.episode not in known:
            return f"You were shown no episode {shorten(each.episode, 80)}.{nearest(each.episode, known)}"
        if each.step not in (steps := known[each.episode].steps):
            return f"{each.episode} has no step {each.step}."
        if len(quote := " ".join(each.quote.split())) < _LEAST_QUOTE:
            return f"A quote has at least {_LEAST_QUOTE} characters, and {quote!r} has not."
        if quote not in " ".join(steps[each.step].split()):
            return f"Step {each.step} of {each.episode} does not say {shorten(quote, 80)!r}. Copy its words."
    return None
