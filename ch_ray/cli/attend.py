"""Shows a run, a sweep or a tree while it plays, and then how it ended and how to go on."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from ch_ray.cli.display import display, showing
from ch_ray.cli.table import display_sweep, table
from ch_ray.cli.tree import tree_news, tree_summary
from ch_ray.cli.words import say, summary
from ch_ray.journal.folder import open_folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.roster import SweepStatus
from ch_ray.journal.status import Status
from ch_ray.journal.tree import TreeStatus
from ch_ray.launch import ImpatienceError, Watcher

T = TypeVar("T")


def attend(play: Callable[[Watcher], Status], command: Sequence[str]) -> None:
    status = shown(play, display())
    say(summary(status))
    reported = status.steps > 0 and open_folder(status.dir).get("report.html", count=1) is not None
    point_on(status.dir, command, reported=reported, ended=status.state != "stopped")


def attend_sweep(
    play: Callable[[Callable[[SweepStatus], None]], SweepStatus], command: Sequence[str]
) -> SweepStatus:
    status = shown(play, display_sweep())
    say(table(status))
    _conclude(status, command)
    return status


def attend_tree(play: Callable[[Callable[[TreeStatus], None]], TreeStatus], command: Sequence[str]) -> None:
    status = shown(play, showing(tree_news))
    say(tree_summary(status))
    _conclude(status, command)


def _conclude(status: SweepStatus | TreeStatus, command: Sequence[str]) -> None:
    folder = open_folder(status.dir)
    # One that was stopped writes no report, and an earlier one is out of date.
    reported = not stop_reason(folder) and folder.get("report.html", count=1) is not None
    point_on(status.dir, command, reported=reported, ended=status.state == "finished")


def shown(play: Callable[[Callable[[T], None]], T], shower: AbstractContextManager[Callable[[T], None]]) -> T:
    try:
        with shower as watch:
            status = play(watch)
            watch(status)
    except ImpatienceError:
        print("ch: ended at once. The same command with the same out= continues it.", file=sys.stderr)
        # Python would wait for the run's thread. A kill is something that a run survives.
        os._exit(130)
    return status


def point_on(folder: str, command: Sequence[str], *, reported: bool, ended: bool) -> None:
    if reported:
        say(f"Report      {open_folder(folder).child('report.html')}")
    if not ended:
        words = [each for each in command if not each.startswith("out=")]
        say(f"Continue    {shlex.join(['ch', *words, f'out={folder}'])}")
