"""The live display: a panel on a terminal, and plain lines anywhere else."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ch_ray.cli.words import place, printable, rows, say
from ch_ray.journal.status import Status

T = TypeVar("T")


def announcing(lines: Iterable[str], watch: Callable[[T], None]) -> Callable[[T], None]:
    """The lines follow the first status, so that a command that is refused says only why."""
    unsaid = iter(lines)

    def show(status: T) -> None:
        watch(status)
        with suppress(BrokenPipeError):
            for line in unsaid:
                say(line)

    return show


@contextmanager
def display() -> Iterator[Callable[[Status], None]]:
    """Gives a function to call with each status."""
    if not sys.stdout.isatty():
        yield _Lines().show
        return
    live = Live(auto_refresh=False, transient=True)

    def show(status: Status) -> None:
        # Not sooner, so that a download's progress bars have the terminal to themselves.
        live.start()
        live.update(_panel(status), refresh=True)

    try:
        yield show
    finally:
        live.stop()


def _panel(status: Status) -> Panel:
    lit = len(status.milestones)
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True, min_width=11)
    table.add_column(overflow="fold")
    for name, value in rows(status).items():
        text = Text(printable(value), style="yellow" if name == "Warning" else "")
        if name == "Milestones":
            text = Text.assemble(
                ("●" * lit, "yellow"), ("○" * (status.milestones_total - lit), "dim"), " ", text
            )
        table.add_row(name, text)
    return Panel(
        table, title="ch_ray", subtitle="Ctrl-C stops it; the same command continues", border_style="dim"
    )


class _Lines:
    def __init__(self) -> None:
        self._last: Status | None = None

    def show(self, status: Status) -> None:
        last, self._last = self._last, status
        # A reader that has gone away is no reason to stop a run.
        with suppress(BrokenPipeError):
            for line in _news(last, status) if last else [f"run: {status.dir}"]:
                say(line)


def _news(last: Status, now: Status) -> Iterator[str]:
    if now.steps != last.steps:
        yield (
            f"step {now.steps} | {place(now)} | milestones {len(now.milestones)}/{now.milestones_total} | "
            f"presses {now.presses} | ${now.usd:.4f} | harness v{now.harness_version}"
        )
    for milestone in now.milestones[len(last.milestones) :]:
        yield f"milestone: {milestone.name}, at step {milestone.step} and {milestone.presses} presses"
    if now.latest_edit != last.latest_edit:
        yield f"edit: {now.latest_edit}"
    if now.latest_refusal != last.latest_refusal:
        yield f"check: {now.latest_refusal}"
    if now.reason != last.reason and now.state == "running" and now.reason != "playing":
        yield now.reason
    yield from (f"warning: {warning}" for warning in now.warnings if warning not in last.warnings)
