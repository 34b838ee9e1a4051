"""Reads any part of a journal, live or not, without what comes before it."""

import re
import threading
import zlib
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from ch_ray.journal.events import Event
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import SEGMENT, Fence, parse_event

_LINE = re.compile(rb'([0-9a-f]{8}) (\d+) \{"at":"((?:step/(\d+)/observed(?="))?[^"]*)"')
_KEPT_BYTES = 32 << 20
_AT_ONCE = 16


@dataclass(frozen=True, slots=True)
class Record:
    """An event that has passed its checksum, and is parsed only if it is wanted."""

    number: int
    at: str
    begins: int | None
    """The step that begins with it."""
    body: bytes
    segment: str


@dataclass(frozen=True)
class _Segment:
    size: int
    records: list[Record]


class Seeker:
    """Safe to share among threads. It sees the journal as it was at the last `refresh`."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.damaged: set[str] = set()
        """Segments in which a line was passed over, since it failed its checksum."""
        self.files: list[tuple[str, int]] = []
        """Each segment's name and size."""
        self._fence = Fence(folder)
        self._first_steps: dict[str, int] = {}
        self._kept: OrderedDict[str, _Segment] = OrderedDict()
        self._kept_bytes = 0
        self._lock = threading.Lock()

    def refresh(self) -> None:
        sizes = self.folder.sizes("journal")
        if self._fence.update(sizes):
            with self._lock:
                self._kept, self._kept_bytes, self._first_steps = OrderedDict(), 0, {}
        self.files = sorted(file for file in sizes.items() if SEGMENT.fullmatch(file[0]))

    def is_void(self, record: Record) -> bool:
        return record.number >= self._fence.end(record.segment)

    def parse(self, record: Record) -> Event:
        return parse_event(self.folder, record.segment, record.body)

    def since(self, step: int) -> Iterator[Record]:
        """From the beginning of a step to the journal's end. Step 0 is what precedes the first."""
        files = self.files
        if not step:
            return self._forwards(files)
        return dropwhile(lambda each: (each.begins or 0) < step, self._forwards(files[self._find(step) :]))

    def during(self, step: int) -> list[Record]:
        """Up to the beginning of the next."""
        return list(takewhile(lambda each: (each.begins or 0) <= step, self.since(step)))

    def after(self, record: Record) -> Iterator[Record]:
        files = self.files
        later = self._forwards(files[bisect_left(files, (record.segment, 0)) :])
        return dropwhile(lambda each: each.number <= record.number, later)

    def backwards(self, last: Record | None = None) -> Iterator[Record]:
        """From that record, or from the journal's end."""
        files = self.files
        end = bisect_left(files, (last.segment, 0)) + 1 if last else len(files)
        for segment in self._read(files[:end][::-1]):
            yield from (each for each in reversed(segment.records) if not last or each.number <= last.number)

    def _forwards(self, files: Sequence[tuple[str, int]]) -> Iterator[Record]:
        return (record for segment in self._read(files) for record in segment.records)

    def _find(self, step: int) -> int:
        """The segment in which a step begins. Steps are about evenly spread, so few are read."""
        files = self.files
        low, high, low_step, high_step = 0, len(files), 0, None
        guess = True
        while high - low > 1:
            middle = (low + high) // 2
            if guess and high_step is not None:
                share = (step - low_step) / max(high_step - low_step, 1)
                middle = min(max(low + int(share * (high - low)), low + 1), high - 1)
            # Halving in between bounds the search where they are not.
            guess = not guess or high_step is None
            if (first := self._first_step(files, middle, high)) is not None and first <= step:
                low, low_step = middle, first
            else:
                high, high_step = middle, first or high_step
        return low

    def _first_step(self, files: Sequence[tuple[str, int]], start: int, end: int) -> int | None:
        """The first that begins in these segments."""
        name, begun = files[start][0], (each.begins for each in self._forwards(files[start:end]))
        if first := self._first_steps.get(name) or next(filter(None, begun), None):
            self._first_steps[name] = first
        return first

    def _read(self, files: Sequence[tuple[str, int]]) -> Iterator[_Segment]:
        """The further a reader goes, the more is asked for at once: an object store is slow to answer."""
        done = 0
        while done < len(files):
            batch = files[done : done + min(max(done // 2, 1), _AT_ONCE)]
            if len(batch) == 1 or all(name in self._kept for name, _ in batch):
                yield from map(self._load, batch)
            else:
                with ThreadPoolExecutor(len(batch)) as pool:
                    segments = list(pool.map(self._load, batch))
                yield from segments
            done += len(batch)

    def _load(self, file: tuple[str, int]) -> _Segment:
        name, size = file
        with self._lock:
            if (known := self._kept.get(name)) and known.size >= size:
                self._kept.move_to_end(name)
                return known
        start, records = (known.size, known.records) if known else (0, [])
        # A line without its end is still being written, or was torn by a kill.
        *lines, _ = (self.folder.get(name, start) or b"").split(b"\n")
        checked = [_record(name, line.removesuffix(b"\r")) for line in lines]
        if None in checked[:-1]:
            self.damaged.add(name)
        end = self._fence.end(name)
        records = [*records, *(record for record in checked if record and record.number < end)]
        segment = _Segment(start + sum(map(len, lines)) + len(lines), records)
        with self._lock:
            old = self._kept.pop(name, None)
            self._kept[name] = segment
            self._kept_bytes += segment.size - (old.size if old else 0)
            while self._kept_bytes > _KEPT_BYTES and len(self._kept) > 1:
                self._kept_bytes -= self._kept.popitem(last=False)[1].size
        return segment


def _record(segment: str, line: bytes) -> Record | None:
    found = _LINE.match(line)
    if not found or int(found[1], 16) != zlib.crc32(memoryview(line)[9:]):
        return None
    step = int(found[4]) if found[4] else None
    return Record(int(found[2]), found[3].decode(), step, line[found.end(2) + 1 :], segment)
