"""The live display: a picture on a terminal, and plain lines anywhere else. This has a run's."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeVar

from rich.console import RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ch_ray.cli.words import place, printable, rows, say
from ch_ray.journal.status import Status
from ch_ray.values import counted

T = TypeVar("T")


def announcing(lines: Iterable[str], watch: Callable[[T], None]) -> Callable[[T], None]:
    """The lines follow the first status, so that a command that is refused says only why."""
    unsaid = iter(lines)

    def show(status: T) -> None:
        watch(status)
        _tell(unsaid)

    return show


@contextmanager
def showing(
    news: Callable[[T | None, T], Iterable[str]], draw: Callable[[T, int, int], RenderableType] | None = None
) -> Iterator[Callable[[T], None]]:
    """Gives a function to call with each status.

    `news` is given the status before, if any, and this one. `draw` also gets the terminal's width and height.
    """
    last: T | None = None
    live = Live(auto_refresh=False, transient=True)

    def show(status: T) -> None:
        nonlocal last
        if draw and sys.stdout.isatty():
            # Not sooner, so that a download's progress bars have the terminal to themselves.
            live.start()
            live.update(draw(status, *live.console.size), refresh=True)
        else:
            _tell(news(last, status))
        last = status

    try:
        yield show
    finally:
        live.stop()


def _tell(lines: Iterable[str]) -> None:
    # A reader that has gone away is no reason to stop.
    with suppress(BrokenPipeError):
        for line in lines:
            say(line)


def display() -> AbstractContextManager[Callable[[Status], None]]:
    return showing(_news, lambda status, *_: _panel(status))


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


def _news(last: Status | None, now: Status) -> Iterator[str]:
    if last is None:
        yield f"run: {now.dir}"
        return
    for milestone in now.milestones[len(last.milestones) :]:
        presses = counted(milestone.presses, "press")
        yield f"milestone: {milestone.name}, at step {milestone.step} and {presses}"
    if now.steps != last.steps:
        yield (
            f"step {now.steps} | {place(now)} | milestones {len(now.milestones)}/{now.milestones_total} | "
            f"presses {now.presses} | ${now.usd:.4f} | harness v{now.harness_version}"
        )
    if now.latest_edit != last.latest_edit:
        yield f"edit: {now.latest_edit}"
    if now.latest_refusal != last.latest_refusal:
        yield f"check: {now.latest_refusal}"
    if now.reason != last.reason and now.state == "running" and now.reason != "playing":
        yield now.reason
    yield from (f"warning: {warning}" for warning in now.warnings if warning not in last.warnings)
