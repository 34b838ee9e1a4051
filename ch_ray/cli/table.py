"""A sweep's status as a table: live on a terminal, and as plain lines anywhere else."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from rich.console import Group
from rich.text import Text

from ch_ray.cli.display import showing
from ch_ray.cli.students import student_lines, student_news
from ch_ray.cli.words import printable
from ch_ray.journal.roster import SweepStatus, phase
from ch_ray.journal.status import NO_PROGRESS, Status
from ch_ray.values import counted

_Row = dict[str, str]

_HEADS = ("run", "state", "steps", "presses", "milestones", "cost", "")
_HEADING = dict(zip(_HEADS, _HEADS, strict=True))
_SPARED = (("presses", 24), ("steps", 12), ("milestones", 0))
"""Each column is left out where the notes would have less room than this."""
_STYLES = {"failed": "red", "playing": "green", "waiting": "dim", "stopped": "yellow", "finished": ""}
"""In the order in which rows earn a place on a terminal that cannot hold them all."""
_TALLY_SECONDS = 60


def table(status: SweepStatus) -> str:
    lines = _aligned([_heading(status), *map(_row, status.runs)])
    if status.training:
        ending = [f"Folder      {status.dir}", f"State       {_tally(status)}"]
        return "\n".join([*([*lines, ""] if status.runs else []), *student_lines(status.training), *ending])
    return "\n".join([*lines, "", f"Sweep       {status.dir}", f"State       {_tally(status)}"])


def display_sweep() -> AbstractContextManager[Callable[[SweepStatus], None]]:
    return showing(_Lines().news, screen)


def screen(status: SweepStatus, width: int, height: int) -> Group:
    """Words that all the names have are left out. A small terminal loses counts, then parts of names."""
    students = student_lines(status.training)[: height // 2] if status.training else []
    room, runs = max(height - 5 - len(students), 1), status.runs
    if len(runs) > room:
        runs = tuple(sorted(runs, key=lambda run: list(_STYLES).index(phase(run)))[:room])
    names = [_name(run).split("-") for run in status.runs]
    alike = set(names[0]).intersection(*names) if len(names) > 1 else set()
    rows = [_heading(status)]
    for row in map(_row, runs):
        rows.append(row | {"run": "-".join(each for each in row["run"].split("-") if each not in alike)})
    lines = [
        (status.dir, "bold"),
        *zip(_aligned(_narrowed(rows, width)), ["dim", *(_STYLES[phase(run)] for run in runs)], strict=True),
        *((line, "cyan") for line in students),
        (_tally(status), ""),
        (
            (f"{len(status.runs) - room:,} more are in `ch status`. " if len(status.runs) > room else "")
            + "Ctrl-C stops it; the same command continues.",
            "dim",
        ),
    ]
    return Group(*(Text(printable(line), style, no_wrap=True, overflow="ellipsis") for line, style in lines))


def _heading(status: SweepStatus) -> _Row:
    """A task's score says more than its milestone."""
    return _HEADING | ({"milestones": "score"} if any(run.score is not None for run in status.runs) else {})


def _narrowed(rows: list[_Row], width: int) -> list[_Row]:
    def spare() -> int:
        return width - sum(size + 2 for head, size in _widths(rows).items() if head)

    for head, note in _SPARED:
        if spare() < note:
            rows = [{key: cell for key, cell in row.items() if key != head} for row in rows]
    most = max(_widths(rows)["run"] + min(spare(), 0), 8)
    # A name ends with its seed.
    return [
        row | {"run": f"{name[: most // 2 - 1]}…{name[most // 2 - most :]}"}
        if len(name := row["run"]) > most
        else row
        for row in rows
    ]


def _widths(rows: list[_Row]) -> dict[str, int]:
    return {head: max(len(row[head]) for row in rows) for head in rows[0]}


def _aligned(rows: list[_Row]) -> list[str]:
    forms = {head: f"{'>' if head in _HEADS[2:6] else '<'}{size}" for head, size in _widths(rows).items()}
    return ["  ".join(format(row[head], form) for head, form in forms.items()).rstrip() for row in rows]


class _Lines:
    def __init__(self) -> None:
        self._said: dict[str, str] = {}
        self._tallied = time.monotonic()

    def news(self, last: SweepStatus | None, status: SweepStatus) -> list[str]:
        kind = "folder" if status.training else "sweep"
        lines = [] if last else [f"{kind}: {status.dir}, with {counted(len(status.runs), 'run')}"]
        for who, news in student_news(status.training) if status.training else ():
            if self._said.get(who) != news:
                self._said[who] = news
                lines.append(f"{who}: {news}")
        # A student's runs stop and start at every iteration, which is no news.
        for run in (run for run in status.runs if not status.training or run.reason == "playing"):
            latest = f", reached {run.milestones[-1].name}" if run.milestones else ""
            usual = run.reason in ("starting", "playing", "refining") or "rate limit" in run.reason
            news = f"playing{latest}" if usual else f"{run.state}: {run.reason}".removeprefix("running: ")
            if self._said.get(run.dir) != news:
                self._said[run.dir] = news
                lines.append(f"{_name(run)}: {news}")
        if time.monotonic() - self._tallied > _TALLY_SECONDS:
            self._tallied = time.monotonic()
            lines.append(_tally(status))
        return lines


def _name(run: Status) -> str:
    return run.dir.partition("?")[0].rpartition("/")[2]


def _row(run: Status) -> _Row:
    note = (run.warnings[-1] if run.warnings else run.location) if run.reason == "playing" else run.reason
    if run.state != "running" and any(each.startswith(NO_PROGRESS) for each in run.warnings):
        note += f"; nothing new in its last {run.stalled_steps:,} steps"
    milestones = f"{len(run.milestones)}/{run.milestones_total}" if run.milestones_total else ""
    progress = milestones if run.score is None else f"{run.score:.1f}"
    counts = f"{run.steps:,}", f"{run.presses:,}", progress, _dollars(run.usd)
    return dict(zip(_HEADS, (_name(run), phase(run), *counts, " ".join(note.split())), strict=True))


def _tally(status: SweepStatus) -> str:
    steps = sum(run.steps for run in status.runs)
    return f"{status.state}: {status.reason}; {steps:,} steps, {_dollars(status.usd)}"


def _dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"
