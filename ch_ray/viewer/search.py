"""Finds words in all that was seen, said, called and answered, by any role."""

import json
import re
import time
from collections.abc import Iterator

from ch_ray.journal import events as ev
from ch_ray.journal.seeking import Record, Seeker
from ch_ray.values import Value

HITS = 50
_SECONDS = 0.5
_AROUND = 60


class Hit(Value):
    step: int
    at: str
    source: str
    excerpt: tuple[str, str, str]
    """The match, between what comes before and after it."""


class Found(Value):
    hits: list[Hit]
    """The first in each step that has any."""
    next: int | None
    """The step from which to go on. None at the run's end."""


def search(journal: Seeker, words: str, first: int) -> Found:
    """It answers soon, with what it has so far. Case does not matter."""
    pattern, deadline = re.compile(re.escape(words), re.IGNORECASE), time.monotonic() + _SECONDS
    # Only records that hold this are parsed. It is a part of the words that JSON writes as it is.
    clue = max(re.findall(r"[ !#-\[\]-~]*", words), key=len).lower().encode()
    hits: dict[int, Hit] = {}
    step = 0
    for record in journal.since(first):
        if record.begins and step and (len(hits) >= HITS or time.monotonic() > deadline):
            return Found(hits=[*hits.values()], next=record.begins)
        step = record.begins or step
        if step in hits or clue not in record.body.lower():
            continue
        for source, text in _texts(journal.parse(record)):
            if match := pattern.search(text):
                shown = _due(journal, record) or step
                hits.setdefault(shown, Hit(step=shown, at=record.at, source=source, excerpt=_excerpt(match)))
                break
    return Found(hits=[*hits.values()], next=None)


def _excerpt(match: re.Match[str]) -> tuple[str, str, str]:
    """From its own line, cut at words."""
    head, tail = (
        match.string[: match.start()].rpartition("\n")[2],
        match.string[match.end() :].partition("\n")[0],
    )
    if len(head) > _AROUND // 2:
        head = "…" + head[-_AROUND // 2 :].split(" ", 1)[-1]
    return head, match[0], tail if len(tail) <= _AROUND else tail[:_AROUND].rsplit(" ", 1)[0] + "…"


def _due(journal: Seeker, record: Record) -> int | None:
    """The Refiner's turns are shown with the step after which they fell due, however late they came."""
    if not record.at.startswith("refine/") or record.at.endswith("/landed"):
        return None
    at = f"refine/{record.at.split('/')[1]}/brief"
    brief = next((journal.parse(each) for each in journal.backwards(record) if each.at == at), None)
    return brief.last if isinstance(brief, ev.Refining) else None


def _texts(event: ev.Event) -> Iterator[tuple[str, str]]:
    """Prompts are left out, but for what modules said: they repeat the rest."""
    match event:
        case ev.Observed():
            yield "on screen" if event.screen_text else "observation", event.screen_text
            yield "observation", event.text
        case ev.Prompted():
            yield from ((f"module {each.module}", each.error or each.text) for each in event.said)
        case ev.Replied():
            yield event.role, event.reply.message.text
        case ev.Called(call=call):
            yield f"{event.role}'s call", f"{call.name} {_readable(call.arguments)}"
            yield f"{call.name}'s result", event.outcome.text
        case ev.Stepped() | ev.Reached():
            yield from (("milestone", each.name) for each in event.milestones)
        case ev.Refining():
            yield from ((each.kind, each.detail) for each in event.failures)
    if version := ev.version_in(event):
        yield f"version {version.number}", version.reason


def _readable(arguments: str) -> str:
    """Some providers escape every letter that is not ASCII."""
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False).encode(errors="replace").decode()
    except (ValueError, RecursionError):
        return arguments
