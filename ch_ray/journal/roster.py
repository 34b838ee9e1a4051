"""`sweep.json`: the runs of a sweep. Each is an ordinary run, in `runs/NAME/`."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationError

from ch_ray.errors import UsageError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.records import read_record, write_record
from ch_ray.journal.status import ROSTER, Status, is_running, read_status
from ch_ray.journal.training import TrainingStatus, read_training_status
from ch_ray.journal.tree import TreeStatus, is_tree, read_tree_status
from ch_ray.values import JsonObject, Value

STATUS = "sweep-status.json"
"""Derived. While a sweep plays, it alone knows which runs wait."""
FORMAT = 1
_PHASES = ("playing", "waiting", "finished", "stopped", "failed")


class Member(Value):
    name: str
    cell: dict[str, str]
    """Its value for each setting that the sweep varies, such as `harness` and `seed`."""
    condition: str
    """Its label in reports. Runs with the same one differ only in game, model, seed and world."""
    after: str | None = None
    """The member whose harness it inherits."""
    inherits: Literal["same", "new"] | None = None
    """Whether that member played the same world."""
    given: dict[str, str] = Field(default_factory=dict)
    """Its settings as they were typed."""
    settings: JsonObject = Field(default_factory=dict)
    """What they came to, less the defaults."""


class Roster(Value):
    format: int = FORMAT
    members: tuple[Member, ...]

    def write(self, folder: Folder) -> None:
        write_record(folder, ROSTER, self)


class SweepStatus(Value):
    format: int = 1
    dir: str
    state: State
    reason: str
    usd: float
    runs: tuple[Status, ...]
    """In the roster's order."""
    training: TrainingStatus | None = None
    """Where the folder is one of `ch colearn`."""

    def write(self, folder: Folder) -> None:
        folder.put(STATUS, self.model_dump_json().encode())


def read_roster(folder: Folder) -> Roster | None:
    """None if the folder is not a sweep."""
    way_out = (
        "Delete it, and give the sweep's commands again in their order: "
        "--dry-run shows that they find their runs."
    )
    return read_record(folder, ROSTER, Roster, way_out)


def member_folder(sweep: Folder, name: str) -> Folder:
    return sweep.child(f"runs/{name}")


def read_sweep_status(folder: Folder, roster: Roster) -> SweepStatus:
    """A run that has not begun, or cannot be read, is a row with its reason."""
    live = is_running(folder)
    if training := read_training_status(folder, live=live):
        statuses = zip(roster.members, member_statuses(folder, roster.members), strict=True)
        rows = tuple(training.of_run(member.name, run) for member, run in statuses)
        whole = {"state": training.state, "reason": training.reason, "training": training}
        usd = training.usd + sum(row.usd for row in rows)
        return SweepStatus.model_validate({"dir": str(folder), "usd": usd, "runs": rows, **whole})
    if live:
        with suppress(ValidationError):
            stored = SweepStatus.model_validate_json(folder.get(STATUS) or b"")
            if stored.state == "running" and len(stored.runs) == len(roster.members):
                # It may be mounted at another path here than where it plays.
                dirs = (str(member_folder(folder, member.name)) for member in roster.members)
                runs = (run.model_copy(update={"dir": at}) for run, at in zip(stored.runs, dirs, strict=True))
                return stored.model_copy(update={"dir": str(folder), "runs": tuple(runs)})
    return sum_up(folder, member_statuses(folder, roster.members), live=live)


def is_waiting(run: Folder) -> bool:
    """Whether it is a member of a live sweep that has yet to play it."""
    place, mark, options = str(run).partition("?") if run.remote else (str(run), "", "")
    if not place.endswith(member := f"/runs/{run.name}"):
        return False
    sweep = open_folder(place.removesuffix(member) + mark + options)
    roster = read_roster(sweep) if is_running(sweep) else None
    rows = read_sweep_status(sweep, roster).runs if roster else ()
    return any(row.dir == str(run) and row.state == "running" for row in rows)


def read_any_status(folder: Folder) -> Status | SweepStatus | TreeStatus:
    if is_tree(folder):
        return read_tree_status(folder)
    roster = read_roster(folder)
    return read_sweep_status(folder, roster) if roster else read_status(folder)


def member_statuses(folder: Folder, members: Sequence[Member]) -> tuple[Status, ...]:
    return _statuses([member_folder(folder, each.name) for each in members])


def run_statuses(folder: Folder) -> dict[str, Status]:
    """Of all in `runs/`, by name: a sweep's members, or a tree's episodes."""
    runs = [folder.child(name) for name in folder.list("runs")]
    return {run.name: status for run, status in zip(runs, _statuses(runs), strict=True)}


def _statuses(runs: Sequence[Folder]) -> tuple[Status, ...]:
    with ThreadPoolExecutor(16) as threads:
        return tuple(threads.map(_member_status, runs))


def phase(run: Status) -> str:
    """Its state, with `running` told apart as `playing` and `waiting`."""
    if run.state != "running":
        return run.state
    return "waiting" if run.reason.startswith("waiting for") else "playing"


def sum_up(folder: Folder, runs: tuple[Status, ...], *, live: bool, cause: str | None = None) -> SweepStatus:
    counts = Counter(map(phase, runs))
    tally = ", ".join(f"{counts[name]:,} {name}" for name in _PHASES if counts[name])
    ended: State = (
        "failed" if counts["failed"] else "finished" if counts["finished"] == len(runs) else "stopped"
    )
    return SweepStatus(
        dir=str(folder),
        state="running" if live else ended,
        reason=f"{tally} ({cause})" if cause else tally,
        usd=sum(run.usd for run in runs),
        runs=runs,
    )


def _member_status(folder: Folder) -> Status:
    try:
        return read_status(folder)
    except UsageError as error:
        if folder.list("journal"):
            return Status(dir=str(folder), state="failed", reason=str(error))
        return Status(dir=str(folder), state="stopped", reason="it has not begun")
