"""A run of any length in little time: the model-played example, told again and again with new numbers."""

import re
import tempfile
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from ch_ray.examples import unpack
from ch_ray.journal import events as ev
from ch_ray.journal.folder import Folder
from ch_ray.journal.index import Index
from ch_ray.journal.segments import Writer, read_events
from ch_ray.journal.status import Status

_POSITION = re.compile(r"^(step|refine)/(\d+)")


def write_long_run(folder: Folder, steps: int) -> None:
    """Its journal, index and status. It is for looking at: it cannot be replayed or continued."""
    start, *events = _example()
    assert isinstance(start, ev.Started)
    writer, index, presses = Writer(folder, 0), Index(folder), 0
    milestones: list[ev.Milestone] = []
    laps = takewhile(lambda each: not isinstance(each, ev.Observed) or each.step <= steps, _laps(events))
    for event in (each for part in ([start], laps) for each in part):
        if isinstance(event, ev.Called) and event.outcome.played:
            presses += len(event.outcome.played.inputs)
        if isinstance(event, ev.Stepped):
            # Spread evenly, since a run reaches each only once.
            names = start.milestones[len(milestones) : event.step * len(start.milestones) // steps]
            reached = tuple(ev.Milestone(name=name, step=event.step, presses=presses) for name in names)
            event = event.model_copy(update={"milestones": reached})
            milestones += reached
        writer.append(event)
        index.add(event)
    Status(
        dir=str(folder),
        state="finished",
        reason="limits.steps was reached",
        steps=steps,
        presses=presses,
        milestones=tuple(milestones),
        milestones_total=len(start.milestones),
    ).write(folder)


def _example() -> list[ev.Event]:
    with tempfile.TemporaryDirectory() as scratch:
        events = read_events(Folder(unpack("example", Path(scratch))))
        return [each for each in events if not isinstance(each, ev.Ended)]


def _laps(events: list[ev.Event]) -> Iterator[ev.Event]:
    steps = sum(isinstance(each, ev.Stepped) for each in events)
    rounds = sum(isinstance(each, ev.Refined) for each in events)
    versions = sum(ev.version_in(each) is not None for each in events)
    for lap in count():
        yield from (_moved(each, lap * steps, lap * rounds, lap * versions) for each in events)


def _moved(event: ev.Event, steps: int, rounds: int, versions: int) -> ev.Event:
    by = {
        "step": steps,
        "first": steps,
        "last": steps,
        "round": rounds,
        "base": versions,
        "harness_version": versions,
    }
    update: dict[str, object] = {name: value + by[name] for name, value in vars(event).items() if name in by}
    update["at"] = _POSITION.sub(lambda at: f"{at[1]}/{int(at[2]) + by.get(at[1], rounds)}", event.at)
    if old := ev.version_in(event):
        number = old.number + versions
        new = {
            "version": old.model_copy(
                update={"number": number, "parent": number - 1, "step": old.step + steps}
            )
        }
        update |= {"outcome": event.outcome.model_copy(update=new)} if isinstance(event, ev.Called) else new
    return event.model_copy(update=update)
