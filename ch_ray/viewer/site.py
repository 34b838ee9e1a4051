"""What is being served: one run, the runs of a sweep, or a tree and its episodes."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ch_ray.errors import UsageError
from ch_ray.journal.events import Observed
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.journal.seeking import Seeker
from ch_ray.journal.status import Status, is_running, no_run
from ch_ray.journal.tree import is_tree
from ch_ray.values import Value
from ch_ray.viewer.chronicle import Chronicle
from ch_ray.viewer.handwork import Courier
from ch_ray.viewer.reading import Reading
from ch_ray.viewer.wall import Wall, read_wall

if TYPE_CHECKING:
    from ch_ray.viewer.tree import OpenTree

_OPEN_RUNS = 6
_RESTING_SECONDS = 60


class Screen(Value):
    frame: bytes | None = None
    text: str = ""
    """The observation, where there is no frame."""


class OpenRun:
    def __init__(self, folder: Folder) -> None:
        self.reading = Reading(folder)
        self.courier = Courier(folder)
        self._chronicle = Chronicle(self.reading)

    @contextmanager
    def chronicle(self) -> Iterator[Chronicle]:
        with self._chronicle.lock:
            self._chronicle.catch_up()
            yield self._chronicle


class Site:
    def __init__(self, folder: Folder) -> None:
        """Raises `UsageError` for a folder that is no run, sweep or tree."""
        self.folder = folder
        self.roster = read_roster(folder)
        self.tree = _open_tree(folder) if is_tree(folder) else None
        alone = not (self.roster or self.tree)
        if alone and not (folder.get("status.json") or is_running(folder) or folder.list("journal")):
            raise no_run(folder)
        self._open: OrderedDict[str, OpenRun] = OrderedDict()
        self._opening, self._surveying = threading.Lock(), threading.Lock()
        self._wall: Wall | None = None
        self._wall_due = 0.0
        if alone:
            # The reading begins while the browser starts.
            self.run("")

    def run(self, name: str) -> OpenRun:
        """A lone run has the empty name."""
        with self._opening:
            run = self._open.pop(name, None)
            if run and run.reading.voided:
                run.reading.close()
            if run is None or run.reading.voided:
                run = OpenRun(self._folder_of(name))
            self._open[name] = run
            if len(self._open) > _OPEN_RUNS:
                self._open.popitem(last=False)[1].reading.close()
        if not run.reading.last_record:
            run.reading.refresh(0)
        return run

    def wall(self) -> Wall:
        with self._surveying:
            if self._wall is None or time.monotonic() > self._wall_due:
                began = time.monotonic()
                # The same command with a larger grid adds members.
                if (roster := read_roster(self.folder)) is None:
                    raise UsageError(f"{self.folder} is not a sweep.")
                self.roster = roster
                self._wall = read_wall(self.folder, roster)
                # A sweep that is not playing is read run by run, and a store bills for each request.
                resting = self.folder.remote and self._wall.status.state != "running"
                pause = _RESTING_SECONDS if resting else self.folder.pace
                self._wall_due = time.monotonic() + max(pause, 3 * (time.monotonic() - began))
            return self._wall

    def status_of(self, name: str) -> Status | None:
        """As its sweep gives it, which knows why a member has not begun."""
        wall = self.wall() if self.roster else None
        rows = zip(wall.members, wall.status.runs, strict=True) if wall else ()
        return next((status for member, status in rows if member.name == name), None)

    def screen(self, name: str) -> Screen:
        """As the run's latest step began. Nothing is kept, since a wall may have a thousand."""
        journal = Seeker(self._folder_of(name))
        journal.refresh()
        last = next((journal.parse(each) for each in journal.backwards() if each.begins), None)
        if not isinstance(last, Observed):
            return Screen()
        return Screen(frame=last.frame, text="" if last.frame else last.text)

    def close(self) -> None:
        for run in self._open.values():
            run.reading.close()

    def _folder_of(self, name: str) -> Folder:
        if self.tree and name in self.tree.episodes():
            return member_folder(self.folder, name)
        if not (self.roster or self.tree or name):
            return self.folder
        # A roster may have come from anyone, and must not lead out of its folder.
        if (
            not self.roster
            or ".." in name.split("/")
            or name not in (each.name for each in self.roster.members)
        ):
            raise UsageError(f"{self.folder} has no run named {name!r}.")
        return member_folder(self.folder, name)


def _open_tree(folder: Folder) -> "OpenTree":
    # The Trinity takes a second to import, which looking at a run should not wait for.
    from ch_ray.viewer.tree import OpenTree

    return OpenTree(folder)
