"""A tree, in the parts that its report has."""

import threading
from base64 import b64encode
from hashlib import sha256

from ch_ray.journal.folder import Folder
from ch_ray.journal.status import TREE
from ch_ray.journal.tree import TreeStatus, read_tree_status
from ch_ray.report.tables.table import Table, Words
from ch_ray.report.trinity import parts
from ch_ray.report.trinity.cards import Story
from ch_ray.trinity.archive import Archive
from ch_ray.values import Value


class Grid(Value):
    title: str
    note: str
    folded: bool
    head: list[tuple[str, bool]]
    """Each column's title, and whether it has numbers."""
    body: list[list[Words]]


class Shown(Value):
    id: str
    title: str
    note: str
    plates: list[tuple[str, str]]
    """An SVG in base64, and its caption."""
    grids: list[Grid]
    stories: list[Story]


class Heading(Value):
    """What may change at any time."""

    status: TreeStatus
    subtitle: str
    abouts: list[str]
    headline: dict[str, str]
    cost: Shown
    edition: str
    """It changes when the parts do."""
    pause: float
    """The seconds until it is worth asking again."""


class OpenTree:
    """Its records are read, and its figures drawn, once for each edition."""

    def __init__(self, folder: Folder) -> None:
        """Raises `UsageError` if it is damaged."""
        self._folder, self._lock = folder, threading.Lock()
        self._edition = self._look()
        self._archive = Archive.read(folder)
        self._parts: list[Shown] | None = None

    def heading(self) -> Heading:
        with self._lock:
            if (edition := self._look()) != self._edition:
                self._archive, self._edition, self._parts = Archive.read(self._folder), edition, None
            archive = self._archive
        plan, status = archive.plan, read_tree_status(self._folder)
        return Heading(
            status=status,
            subtitle=parts.subtitle(plan),
            abouts=parts.abouts(plan, status),
            headline=parts.headline(archive, status),
            cost=_shown(parts.cost_part(plan, status)),
            edition=edition,
            pause=max(1, self._folder.pace) * (1 if status.state == "running" else 4),
        )

    def recorded(self) -> list[Shown]:
        """Of the last heading's edition."""
        with self._lock:
            self._parts = self._parts or [*map(_shown, parts.recorded_parts(self._archive))]
            return self._parts

    def episodes(self) -> list[str]:
        """Those that are here: a tree may have been copied without the rest."""
        return [name.removeprefix("runs/") for name in self._folder.list("runs")]

    def _look(self) -> str:
        files = (self._folder.get(TREE), self._folder.sizes("rounds"), self._folder.sizes("offers"))
        return sha256(repr(files).encode()).hexdigest()


def _shown(part: parts.Part) -> Shown:
    section = part.section
    return Shown(
        id=section.id,
        title=section.title,
        note=section.note,
        plates=[(b64encode(plate.svg).decode(), plate.caption) for plate in section.plates],
        grids=[
            _grid(table, folded=table in section.details) for table in (*section.tables, *section.details)
        ],
        stories=list(part.stories),
    )


def _grid(table: Table, *, folded: bool) -> Grid:
    head = [(column.title, column.numeric) for column in table.head]
    return Grid(title=table.title, note=table.note, folded=folded, head=head, body=table.body)
