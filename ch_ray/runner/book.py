"""A run's record, open for writing: the journal, and the ledger and files that are derived from it."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from ch_ray.journal import bookmark
from ch_ray.journal.events import Ended, Event, Observed, State
from ch_ray.journal.folder import Folder
from ch_ray.journal.index import Index
from ch_ray.journal.ledger import Ledger, Reader
from ch_ray.journal.remote import RemoteFolder
from ch_ray.journal.segments import Seal, Writer, read_events
from ch_ray.journal.status import Status, summarise
from ch_ray.journal.steps import Step, steps_in
from ch_ray.journal.table import StepTable
from ch_ray.journal.uploads import Uploader

_LOCK_SECONDS = 30
"""How long the writer of a killed run may take to die."""
_REMOTE_LOCK_SECONDS = 120
"""On another node, it lives on until Ray finds that the head has gone."""
_PACES = 5
"""How many of the folder's paces go by between two chores of a kind."""


def lock_seconds(folder: Folder) -> float:
    return _REMOTE_LOCK_SECONDS if folder.remote else _LOCK_SECONDS


@contextmanager
def open_book(folder: Folder, reader: Reader | None = None) -> Iterator["Book"]:
    with folder.lock("writer", wait=lock_seconds(folder)):
        yield Book(folder, reader)


class Book:
    """`write` and the async methods never wait for an object store on the event loop. The others may."""

    def __init__(self, folder: Folder, reader: Reader | None = None) -> None:
        self.folder = folder
        self._reader = reader
        self._table = StepTable(folder)
        self._index = Index(folder)
        mark = self._open_at_bookmark()
        self.ledger = mark.ledger if mark else Ledger()
        ends: dict[int, int] = {}
        # The command that took the run up has checked the earlier records.
        for event in read_events(folder, ends, since=mark.position if mark else None, check=False):
            self._file(event, self._apply(event))
        self._table.drop_later_files()
        self._index.drop_later_files()
        self._writer = (
            Uploader(folder, Seal(ends=ends))
            if isinstance(folder, RemoteFolder)
            else Writer(folder, self.ledger.count)
        )
        self._unfiled: deque[tuple[Event, Step | None]] = deque()
        """On their way to the table and the index in an object store."""
        self._chores: dict[str, float] = {}
        self._status: Status | None = None
        self._shown: tuple[int, str] | None = None

    @property
    def epoch(self) -> int:
        return self._writer.epoch

    def write(self, event: Event) -> None:
        self._writer.append(event)
        if isinstance(self._writer, Uploader):
            self._unfiled.append((event, self._apply(event)))
            return
        frozen = bookmark.freeze(self.ledger) if self._is_worth_a_bookmark(event) else None
        self._file(event, self._apply(event))
        if frozen:
            bookmark.write_bookmark(self.folder, frozen, self._writer.position)

    async def sync(self) -> None:
        await self.folder.slow_io(self._writer.sync)

    async def share(self) -> None:
        """Let all that was written survive a kill, and be read. On a disk it does already."""
        if self.folder.remote:
            await self.sync()

    def due(self, chore: str) -> bool:
        """Whether it is time again for something that costs a request. On a disk it always is."""
        now = time.monotonic()
        if due := now - self._chores.get(chore, -math.inf) >= _PACES * self.folder.pace:
            self._chores[chore] = now
        return due

    async def history(self, first: int, last: int) -> list[Step]:
        def between(steps: Iterator[Step]) -> list[Step]:
            return [step for step in steps if first <= step.number <= last]

        recent = self.ledger.recent
        if not recent or recent[0].number <= first:
            return between(iter(recent))
        await self.share()
        return await self.folder.slow_io(between, islice(steps_in(read_events(self.folder)), last))

    def show(self, state: State, reason: str) -> Status:
        """Bring `status.json` up to date."""
        self._shown = None
        return self._show(summarise(self.folder, self.ledger, state, reason))

    async def show_playing(self, activity: str) -> None:
        if (now := (self.ledger.count, activity)) != self._shown:
            await self.folder.io(self._show, summarise(self.folder, self.ledger, "running", activity))
            self._shown = now

    def flush_steps(self) -> None:
        count = len(self._unfiled)
        self._catch_up()
        for _ in range(count):
            self._file(*self._unfiled.popleft())
        self._table.flush()

    def end(self, state: State, reason: str, seconds: float) -> Status:
        # A run that never started leaves no journal, so its settings can still be corrected.
        if not self.ledger.starts:
            return summarise(self.folder, self.ledger, state, reason)
        self.write(Ended(at=f"end/{self.epoch}", state=state, reason=reason, seconds=seconds))
        self._writer.sync()
        self.flush_steps()
        return self.show(state, reason)

    def _open_at_bookmark(self) -> bookmark.Bookmark | None:
        """Not if a reader must see every event, or a derived file has to be written again."""
        mark = None if self._reader else bookmark.read_bookmark(self.folder, Ledger)
        if not (mark and self._table.has(steps := mark.ledger.steps) and self._index.has(steps)):
            return None
        self._table.skip(steps)
        self._index.skip(steps)
        return mark

    def _is_worth_a_bookmark(self, event: Event) -> bool:
        return isinstance(event, Observed) and event.step > 1 and not self.ledger.steps % bookmark.STEPS

    def _apply(self, event: Event) -> Step | None:
        step = self.ledger.apply(event)
        if self._reader:
            self._reader(event, self.ledger)
        return step

    def _file(self, event: Event, step: Step | None) -> None:
        self._index.add(event)
        if step:
            self._table.add(step)

    def _show(self, status: Status) -> Status:
        self._catch_up()
        if status != self._status:
            status.write(self.folder)
            self._status = status
        return status

    def _catch_up(self) -> None:
        """As `share`, so that nothing derived is ever ahead of the journal."""
        if self.folder.remote:
            self._writer.sync()
