"""One step, or one refinement, as its events."""

from collections.abc import Iterable
from itertools import takewhile

from ch_ray.errors import UsageError
from ch_ray.journal.events import Event, Observed, Prompted, Refining, Replied
from ch_ray.journal.seeking import Record, Seeker
from ch_ray.values import Value
from ch_ray.viewer.reading import Reading
from ch_ray.viewer.timeline import totals

_OF_THE_STEP = ("brief", "trial", "landed")


class StepView(Value):
    before: Observed
    after: Observed | None
    """As the next step began."""
    events: tuple[Event, ...]
    """The rest of what happened before the next step began, but for the Refiner's turns."""
    presses: int | None
    """So far, like `usd`."""
    usd: float | None


def read_step(reading: Reading, step: int) -> StepView:
    journal = reading.journal
    first, *rest = records = step_records(journal, step)
    following = next(journal.after(records[-1]), None)
    before = journal.parse(first)
    after = journal.parse(following) if following and following.begins else None
    assert isinstance(before, Observed)
    assert isinstance(after, Observed | None)
    own = (
        each for each in rest if not each.at.startswith("refine/") or each.at.split("/")[2] in _OF_THE_STEP
    )
    presses, usd = totals(reading, step) or (None, None)
    return StepView(before=before, after=after, events=_light(journal, own), presses=presses, usd=usd)


def read_refinement(journal: Seeker, step: int, number: int) -> tuple[Event, ...]:
    """The one that fell due after that step, up to its landing. The agent may have played on meanwhile."""
    scope = f"refine/{number}/"
    brief = next((each for each in step_records(journal, step) if each.at == f"{scope}brief"), None)
    if brief is None:
        raise UsageError(f"Refinement {number} did not fall due after step {step}.")
    records = [brief]
    # A fork with another Refiner drops what had not landed, and goes on to later rounds.
    for record in takewhile(lambda each: not _is_later_landing(each, number), journal.after(brief)):
        if record.at.startswith(scope):
            records.append(record)
        if record.at == f"{scope}landed":
            break
    return _light(journal, records)


def step_records(journal: Seeker, step: int) -> list[Record]:
    """Raises `UsageError` unless the step has begun."""
    if step < 1 or not (records := journal.during(step)):
        lost = step >= 1 and next(journal.since(step), None)
        raise UsageError(
            f"Step {step} is missing from the journal." if lost else f"The run has no step {step}."
        )
    return records


def _is_later_landing(record: Record, number: int) -> bool:
    return record.at.endswith("/landed") and int(record.at.split("/")[1]) > number


def _light(journal: Seeker, records: Iterable[Record]) -> tuple[Event, ...]:
    """Without what is large and shown only as part of a request."""
    events = []
    for event in map(journal.parse, records):
        if isinstance(event, Prompted):
            said = tuple(each.model_copy(update={"carry": ()}) for each in event.said)
            blank = event.message.model_copy(update={"text": ""})
            event = event.model_copy(update={"opening": None, "message": blank, "said": said})
        elif isinstance(event, Replied):
            message = event.reply.message.model_copy(update={"opaque": _thoughts(event)})
            event = event.model_copy(update={"reply": event.reply.model_copy(update={"message": message})})
        elif isinstance(event, Refining):
            event = event.model_copy(update={"earlier": (), "uses": ()})
        events.append(event)
    return tuple(events)


def _thoughts(event: Replied) -> str:
    """The thinking that a provider has disclosed, in either of the forms in which it is kept."""
    opaque = event.reply.message.opaque
    parts = opaque.get("parts") if isinstance(opaque, dict) else None
    texts = (
        part.get("thinking") or (part.get("thought") and part.get("text"))
        for part in (parts if isinstance(parts, list) else ())
        if isinstance(part, dict)
    )
    return "\n\n".join(text for text in texts if text and isinstance(text, str))
