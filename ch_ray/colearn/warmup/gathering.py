"""From runs' journals to lessons in the student's format, with a tally of what was dropped and why."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncGenerator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import aclosing
from tempfile import TemporaryDirectory
from threading import Event

from pydantic import Field

from ch_ray.colearn.lessons import Lesson
from ch_ray.colearn.warmup.quality import gives_reasons, is_blank, run_fault, step_fault, worth
from ch_ray.colearn.warmup.reenactment import DivergedError, Turn, understudy
from ch_ray.colearn.warmup.settings import FilterSettings, WarmupSettings
from ch_ray.envs.files import is_there
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError
from ch_ray.examples import find_run, is_example
from ch_ray.journal.events import Prompted
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.journal.segments import read_events
from ch_ray.journal.status import TREE, is_running, no_run
from ch_ray.journal.steps import Step, steps_in
from ch_ray.journal.tree import is_tree
from ch_ray.models.protocol import Assistant, User
from ch_ray.paths import locate
from ch_ray.runner.beginning import begin
from ch_ray.runner.continuity import code_version, stored_settings
from ch_ray.runner.kept import Opening, reopen
from ch_ray.runner.settings import Limits, RunSettings
from ch_ray.values import Value

_FORMAT = {"view": True, "agent": True, "model": {"terse", "vision", "context_tokens"}}
"""With the harness, the settings that decide what a player is sent."""


class Tally(Value):
    run: str
    steps: int
    lessons: int = 0
    """A step of many presses makes many lessons for a student that presses one at a time."""
    dropped: dict[str, int] = Field(default_factory=dict)
    """Steps, by reason."""
    refusal: str | None = None
    """Why nothing of the run was taken."""

    def __str__(self) -> str:
        if self.refusal:
            return f"{self.run}: left out, since {self.refusal}"
        drops = "".join(f"\n  {count:,} dropped: {why}" for why, count in Counter(self.dropped).most_common())
        return f"{self.run}: {self.lessons:,} lessons from {self.steps:,} steps{drops}"


def check_runs(names: Sequence[str]) -> list[Folder]:
    """Gives all but the examples. Raises `UsageError` for one that is no run or sweep, or still plays."""
    return [run for name in names if not is_example(name) for run in _runs_in(name)]


def gather(
    student: RunSettings, warmup: WarmupSettings, cancelled: Event
) -> tuple[list[Lesson], list[Tally]]:
    """Blocks. The same journals give the same lessons. Raises `UsageError`."""
    lessons, tallies = list[Lesson](), []
    with TemporaryDirectory() as scratch:
        names = (
            str(find_run(name, scratch)) if is_example(name) else name for name in dict.fromkeys(warmup.runs)
        )
        for folder in {folder.identity: folder for name in names for folder in _runs_in(name)}.values():
            tallies.append(asyncio.run(_take(folder, student, warmup.filters, lessons, cancelled)))
    return lessons, tallies


def _runs_in(name: str) -> Iterator[Folder]:
    folder = open_folder(name if "://" in name else locate(name))
    roster = read_roster(folder)
    if is_tree(folder) and not is_running(folder):
        return _training_episodes(folder)
    if not (roster or is_tree(folder) or folder.list("journal")):
        raise no_run(folder)
    if is_running(folder):
        raise UsageError(f"{folder} is still playing. Wait for it, or end it with `ch stop`.")
    runs = [member_folder(folder, member.name) for member in roster.members] if roster else [folder]
    return (run for run in runs if run.list("journal"))


def _training_episodes(tree: Folder) -> Iterator[Folder]:
    """Those of practice worlds and training tasks. An unseen task stays unseen by the student too."""
    unseen = json.loads(tree.get(TREE) or b"")["unseen"]
    runs = (tree.child(name) for name in tree.list("runs"))
    return (run for run in runs if run.name.rsplit("-", 2)[0] not in unseen and run.list("journal"))


async def _take(
    folder: Folder, student: RunSettings, filters: FilterSettings, lessons: list[Lesson], cancelled: Event
) -> Tally:
    ledger, steps = read_run(folder), list(steps_in(read_events(folder)))
    source, tally = stored_settings(ledger), Tally(run=folder.name, steps=len(steps))
    moved = _moved(source, student)
    game = {name: getattr(source, name) for name in EnvSettings.model_fields if name != "view"} | moved
    student = student.model_copy(update=game | {"limits": Limits()})
    trusted, as_recorded = source.player == "oracle", _has_format(ledger, student)
    refusal = None if trusted else run_fault(ledger, steps, filters)
    if not (as_recorded or ledger.starts[0].spec.repeatable):
        refusal = "it cannot be repeated, and so must have been played with the student's harness and view"
    if refusal:
        return tally.model_copy(update={"refusal": refusal})
    reasons = not student.model.terse and gives_reasons(steps, filters)
    dropped, before, at = Counter[str](), len(lessons), 0
    scenes = _recorded(folder) if as_recorded else _reenacted(reopen(folder, moved), ledger, steps, student)
    try:
        async with aclosing(scenes):
            async for turns in scenes:
                if cancelled.is_set():
                    raise CancelledError
                seen = [turn for turn in turns if not is_blank(_frame(turn))]
                fault = None if trusted else step_fault(steps, at, filters, reasons=reasons)
                if fault or not seen:
                    dropped[
                        fault or ("a blank frame" if turns else "a call that the student cannot make")
                    ] += 1
                else:
                    lessons += (
                        Lesson(request=request, reply=reply, reward=worth(steps, at))
                        for request, reply in seen
                    )
                at += 1
    except DivergedError:
        dropped["the game no longer replays as it was recorded"] = len(steps) - at
    return tally.model_copy(update={"lessons": len(lessons) - before, "dropped": dict(dropped)})


def _moved(source: RunSettings, student: RunSettings) -> dict[str, str]:
    """A run from another machine takes the student's ROM and core, where its own are not here."""
    files = {"rom": (source.rom, student.rom), "core": (source.core, student.core)}
    return {
        name: ours
        for name, (theirs, ours) in files.items()
        if source.played == student.played and theirs and ours and not is_there(theirs)
    }


def _has_format(ledger: Ledger, student: RunSettings) -> bool:
    """Whether the journal holds just what the student would be sent. Its Refiner's edits then stay."""
    first, source = ledger.starts[0], stored_settings(ledger)
    return (
        source.player in ("model", "oracle")
        and ledger.origin is None
        and source.model_dump(include=_FORMAT) == student.model_dump(include=_FORMAT)  # type: ignore[arg-type]
        and (first.code == code_version() or not first.spec.repeatable)
        and first.version is not None
        and first.version.edits == begin(student).version.edits
    )


async def _recorded(folder: Folder) -> AsyncGenerator[list[Turn], None]:
    ledger, request = Ledger(), None
    for event in read_events(folder):
        step = ledger.apply(event)
        if isinstance(event, Prompted) and event.role == "agent":
            request = ledger.conversation.request(seed=0, must_call=True)
        if step and request:
            yield [
                Turn(request, Assistant(text=step.text, calls=(each.call,))) for each in step.own_calls[:1]
            ]


async def _reenacted(
    start: Opening, ledger: Ledger, steps: Sequence[Step], student: RunSettings
) -> AsyncGenerator[list[Turn], None]:
    student = student.model_copy(update={"seed": start.settings.seed})
    async with understudy(start, ledger.starts[0], student) as study:
        for step in steps:
            yield await study.follow(step, ledger.lineage.at(step.harness_version))


def _frame(turn: Turn) -> bytes | None:
    last = turn.request.messages[-1]
    return last.image if isinstance(last, User) else None
