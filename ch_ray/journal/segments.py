"""The journal's files: `journal/EPOCH-SEQUENCE.log`, a line for each event.

A line is `CRC NUMBER JSON`. Each writer has an epoch of its own, and never touches another's files.
In an object store, a writer that has lost its lease may still be heard from: `journal/EPOCH.seal` voids that.
"""

import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ch_ray.errors import RunError, UsageError
from ch_ray.journal.events import FORMAT, Event, Started
from ch_ray.journal.folder import Folder
from ch_ray.values import Value, explain

SEGMENT_BYTES = 1 << 20
SEGMENT = re.compile(r"journal/(\d+)-\d+\.log")
_SEAL = re.compile(r"journal/\d+\.seal")
UNFINISHED = "journal/unfinished"
"""Is there while a journal is copied into an object store, which cannot rename."""
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class Position(NamedTuple):
    """Of a record."""

    number: int
    segment: str
    first: int
    """The number of that segment's first record."""
    end: int
    """The segment's bytes up to the end of this one."""


class Seal(Value):
    """What a writer in an object store found, and went on from. Whatever its forerunners add is void."""

    format: int = 1
    ends: dict[int, int]
    """For each epoch that counts, the number of the event after its last."""


class Fence:
    """Tells a reader which records the latest seal has made void. On a disk there are none."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._epoch, self._ends = 0, dict[int, int]()

    def update(self, files: Iterable[str]) -> bool:
        """From a listing of `journal/`. True if the seal is a new one, which may void what was read."""
        name = max(filter(_SEAL.fullmatch, files), default=None)
        if name is None or _epoch(name) == self._epoch:
            return False
        try:
            self._epoch, self._ends = (
                _epoch(name),
                Seal.model_validate_json(self._folder.get(name) or b"").ends,
            )
        except ValidationError:
            raise damaged(self._folder, f"{name} cannot be read") from None
        return True

    def end(self, segment: str) -> float:
        """The number from which that segment's records are void."""
        epoch = _epoch(segment)
        return self._ends.get(epoch, 0) if epoch < self._epoch else math.inf


def read_events(
    folder: Folder, ends: dict[int, int] | None = None, *, since: Position | None = None, check: bool = True
) -> Iterator[Event]:
    """Every event, in order. A writer's torn last record is dropped; other damage raises `UsageError`.

    `ends` is filled in as for a `Seal`. Records before `since` are only checked, and without `check` the
    segments before its own are not read at all.
    """
    files, number = folder.list("journal"), 0
    if UNFINISHED in files:
        raise UsageError(
            f"{folder} is a fork that has not been copied whole. Its `ch fork` command does that."
        )
    names = [name for name in files if SEGMENT.fullmatch(name)]
    if since and not check:
        names, number = [name for name in names if name >= since.segment], since.first
    fence = Fence(folder)
    fence.update(files)
    for name, following, data in zip(names, [*names[1:], None], folder.get_each(names), strict=False):
        if data is None:
            raise damaged(folder, f"{name} went missing while it was read")
        *lines, rest = data.split(b"\n")
        epoch = _epoch(name)
        may_be_torn, end = following is None or _epoch(following) != epoch, fence.end(name)
        for row, line in enumerate([*lines, rest] if rest else lines, 1):
            if number >= end:
                break
            record = checked(line) if row <= len(lines) else None
            if record is None and may_be_torn and row == len(lines) + bool(rest):
                break
            if record is None:
                raise damaged(folder, f"line {row} of {name} fails its checksum")
            if record[0] != number:
                raise damaged(folder, f"{name} has record {record[0]} where record {number} should be")
            if not since or number >= since.number:
                yield parse_event(folder, name, record[1])
            number += 1
            if ends is not None:
                ends[epoch] = number


def first_start(folder: Folder) -> Started | None:
    """How a run began, from its first record alone. None if it has not."""
    first = next(read_events(folder), None)
    return first if isinstance(first, Started) else None


class Writer:
    """Continues a journal that has `count` events. The caller holds the writer's lock."""

    def __init__(self, folder: Folder, count: int) -> None:
        self._folder = folder
        self.epoch = next_epoch(folder)
        self._count = self._first = count
        self._sequence = 0
        self._bytes = 0
        self._fault: RunError | None = None

    @property
    def _name(self) -> str:
        return segment_name(self.epoch, self._sequence)

    @property
    def position(self) -> Position:
        """Of the record that was appended last."""
        return Position(self._count - 1, self._name, self._first, self._bytes)

    def append(self, event: Event) -> None:
        if self._fault:
            # A torn record is harmless only while it stays the last.
            raise self._fault
        line = line_of(self._count, event)
        try:
            if self._bytes >= SEGMENT_BYTES:
                self.sync()
                self._sequence, self._first, self._bytes = self._sequence + 1, self._count, 0
            self._folder.append(self._name, line)
            if not self._bytes:
                self._folder.sync("journal")
        except RunError as error:
            self._fault = error
            raise
        self._count += 1
        self._bytes += len(line)

    def sync(self) -> None:
        """Make all that was appended survive a power cut."""
        if self._bytes:
            self._folder.sync(self._name)


def next_epoch(folder: Folder) -> int:
    return max(map(_epoch, filter(SEGMENT.fullmatch, folder.list("journal"))), default=0) + 1


def segment_name(epoch: int, sequence: int) -> str:
    return f"journal/{epoch:06}-{sequence:06}.log"


def seal_name(epoch: int) -> str:
    return f"journal/{epoch:06}.seal"


def line_of(number: int, event: Event) -> bytes:
    record = b"%d %s" % (number, _EVENT.dump_json(event))
    return b"%08x %s\n" % (zlib.crc32(record), record)


def _epoch(name: str) -> int:
    return int(name.removeprefix("journal/").removesuffix(".seal").partition("-")[0])


def checked(line: bytes) -> tuple[int, bytes] | None:
    checksum, _, record = line.removesuffix(b"\r").partition(b" ")
    if not record or checksum != b"%08x" % zlib.crc32(record):
        return None
    number, _, body = record.partition(b" ")
    return int(number), body


def parse_event(folder: Folder, name: str, body: bytes) -> Event:
    if body.startswith(b'{"at":"start/') and (found := json.loads(body)["format"]) > FORMAT:
        raise UsageError(f"{folder} has journal format {found}, and this ch_ray reads {FORMAT}. Upgrade it.")
    try:
        return _EVENT.validate_json(body)
    except ValidationError as error:
        raise damaged(
            folder, f"{name} has a record that this ch_ray cannot read ({explain(error)})"
        ) from None


def damaged(folder: Folder, where: str) -> UsageError:
    return UsageError(f"The journal of {folder} is damaged: {where}. Nothing was changed; restore that file.")
