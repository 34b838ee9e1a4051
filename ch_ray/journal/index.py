"""`index/`: a run's finished chapters, so that a long run opens without its journal being read.

It is derived, and mends itself on resume. A reader takes from the journal whatever it lacks.
"""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from ch_ray.journal.chapters import STEPS, Changes, Chapter, Outline
from ch_ray.journal.events import Event
from ch_ray.journal.folder import Folder

T = TypeVar("T")

FORMAT = 1
_OUTLINE, _CHANGES = TypeAdapter(Outline), TypeAdapter(Changes)


class Index:
    """Give it every event of the run, in order."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._chapter = Chapter(0)
        self._stored = folder.sizes("index")

    def has(self, steps: int) -> bool:
        """Whether the chapters of so many steps are stored."""
        names = (_name(number, part) for number in range(steps // STEPS) for part in ("changes", "outline"))
        return not steps % STEPS and all(map(self._stored.get, names))

    def skip(self, steps: int) -> None:
        """Go on after steps that it `has`."""
        self._chapter = Chapter(steps // STEPS)

    def add(self, event: Event) -> None:
        if not (chapter := self._chapter).takes(event):
            # In this order, so that a reader who finds an outline finds the changes too.
            if not self._stored.get(name := _name(chapter.number, "changes")):
                self._folder.put(name, _CHANGES.dump_json(chapter.changes))
            if not self._stored.get(name := _name(chapter.number, "outline")):
                self._folder.put(name, _OUTLINE.dump_json(chapter.outline))
            self._chapter = Chapter(chapter.number + 1)
        self._chapter.add(event)

    def drop_later_files(self) -> None:
        """A power cut can leave chapters whose events never reached the disk."""
        for name in [name for name in self._stored if name >= f"index/{self._chapter.number:06}"]:
            self._folder.delete(name)
            del self._stored[name]


def stored_chapters(folder: Folder) -> int:
    """How many follow each other from the first."""
    names = set(folder.list("index"))
    return next(number for number in range(len(names) + 1) if _name(number, "outline") not in names)


def read_outline(folder: Folder, number: int) -> Outline | None:
    """None if it is missing or damaged, as with `read_changes`."""
    return _read(_OUTLINE, folder.get(_name(number, "outline")))


def read_changes(folder: Folder, number: int) -> Changes | None:
    return _read(_CHANGES, folder.get(_name(number, "changes")))


def _read(shape: TypeAdapter[T], data: bytes | None) -> T | None:
    try:
        return shape.validate_json(data or b"")
    except ValidationError:
        return None


def _name(number: int, part: str) -> str:
    return f"index/{number:06}.{part}.{FORMAT}.json"
