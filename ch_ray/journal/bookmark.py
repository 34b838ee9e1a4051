"""`bookmark`: the ledger as a recent step began, so that a long run resumes at once.

It only saves time. One that is damaged, of other code or of another journal is passed over.
"""

import io
import pickle
import zlib
from typing import TYPE_CHECKING, NamedTuple

import pydantic

from ch_ray.journal.code import code_version
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import SEGMENT, Position
from ch_ray.values import Value

if TYPE_CHECKING:
    from ch_ray.journal.ledger import Ledger

FILE = "bookmark"
STEPS = 1000
"""Between two. `steps/` and `index/` both begin a file there."""

_CONTAINERS = {
    "builtins": ("dict", "int", "list", "set"),
    "collections": ("Counter", "defaultdict", "deque"),
}
_DATA = (
    *("ch_ray.envs.protocol", "ch_ray.models.protocol"),
    *(f"ch_ray.harness.{name}" for name in ("edits", "entries", "interface", "lineage", "value")),
    *(f"ch_ray.journal.{name}" for name in ("conversation", "docket", "episodes", "events", "fitness")),
    *(f"ch_ray.journal.{name}" for name in ("ground", "ledger", "patches", "said", "service", "steps")),
)
"""The modules whose classes a ledger is made of. None of those reads a file or runs code."""


class Bookmark(NamedTuple):
    ledger: "Ledger"
    position: Position
    """Of the event that begins the ledger's next step."""


class _Heading(Value):
    code: str
    position: Position
    checksum: int
    """Of the ledger, the journal's earlier segments' names and sizes, and its own up to that event."""


class _Unpickler(pickle.Unpickler):
    """A run's folder may come from anyone, so its pickle may name nothing but data."""

    def find_class(self, module: str, name: str) -> type:
        if name in _CONTAINERS.get(module, ()) or (module in _DATA and name.isidentifier()):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a ledger")


def freeze(ledger: "Ledger") -> bytes:
    return pickle.dumps(ledger, protocol=5)


def thaw(frozen: bytes) -> object:
    return _Unpickler(io.BytesIO(frozen)).load()


def write_bookmark(folder: Folder, frozen: bytes, position: Position) -> None:
    heading = _Heading(code=_code(), position=position, checksum=_checksum(folder, frozen, position))
    folder.put(FILE, b"%s\n%s" % (heading.model_dump_json().encode(), frozen))


def read_bookmark(folder: Folder, kind: type["Ledger"]) -> Bookmark | None:
    """A run in an object store has none."""
    first, _, frozen = (b"" if folder.remote else folder.get(FILE) or b"").partition(b"\n")
    try:
        heading = _Heading.model_validate_json(first)
        if heading.code != _code() or heading.checksum != _checksum(folder, frozen, heading.position):
            return None
        ledger = thaw(frozen)
    except Exception:  # Unpickling raises many kinds.
        return None
    return Bookmark(ledger, heading.position) if isinstance(ledger, kind) else None


def _code() -> str:
    return f"{code_version()}, pydantic {pydantic.VERSION}"


def _checksum(folder: Folder, frozen: bytes, position: Position) -> int:
    sizes = folder.sizes("journal")
    earlier = [
        (name, size) for name, size in sizes.items() if SEGMENT.fullmatch(name) and name < position.segment
    ]
    own = folder.get(position.segment, count=position.end) if position.segment in sizes else None
    return zlib.crc32(repr(earlier).encode() + (own or b""), zlib.crc32(frozen))
