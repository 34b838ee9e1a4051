"""What is said when a reader raises. At the wrong addresses, or of another game, it can in any way."""

import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import TypeVar

from ch_ray.envs.games.reader import Area, Battle, Creature, Menu, Reader, Scene
from ch_ray.envs.protocol import Place
from ch_ray.errors import RunError, UsageError
from ch_ray.values import shorten

T = TypeVar("T")

_NOT_THEIRS = (f"{Path(__file__).parents[2]}/", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


class ReaderError(RunError):
    """A fault in a user's reader or milestone. It ends the run resumably."""


def fault_of(error: Exception, subject: str = "the reader") -> str:
    """With the user's last line that was running, or else ours."""
    if isinstance(error, ReaderError):
        return str(error)
    frames = extract_tb(error.__traceback__)
    theirs = [each for each in frames if not each.filename.startswith(_NOT_THEIRS)]
    # A lambda at the end is usually a shared way to read memory, and its caller is at fault.
    at = ([each for each in theirs if each.name != "<lambda>"] or theirs[:1] or frames)[-1]
    cause = shorten(f"{type(error).__name__}: {error}", 160)
    return f"{subject} failed at {Path(at.filename).name}:{at.lineno} with {cause}"


@contextmanager
def reading(subject: str, way: str) -> Iterator[None]:
    """Turns a reader's failure into a `UsageError` that begins with `subject`."""
    try:
        yield
    except Exception as error:
        if isinstance(error, RunError) and not isinstance(error, ReaderError):
            raise
        raise UsageError(f"{subject}: {fault_of(error)}. {way}") from None


def blamed(subject: str, work: Callable[[], T]) -> T:
    try:
        return work()
    except RunError:
        raise
    except Exception as error:
        raise ReaderError(fault_of(error, subject)) from None


class OwnReader:
    """A `Reader` in front of a user's, which has met no type checker. It raises `ReaderError`."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def __getattr__(self, name: str) -> object:
        return getattr(self._reader, name)

    def settled(self) -> bool:
        return blamed("the reader", self._reader.settled)

    def place(self) -> Place:
        return _typed("place()", blamed("the reader", self._reader.place), Place)

    def area(self) -> Area:
        return _typed("area()", blamed("the reader", self._reader.area), Area)

    def scene(self) -> Scene:
        scene = _typed("scene()", blamed("the reader", self._reader.scene), Scene)
        parts = [("menu", scene.menu, Menu), ("battle", scene.battle, Battle)]
        for name, part, kind in (*parts, *(("party", each, Creature) for each in scene.party or ())):
            if part:
                _typed(f"scene().{name}", part, kind)
        return scene


def _typed(name: str, given: T, kind: type) -> T:
    if not all(hasattr(given, field) for field in getattr(kind, "_fields", ())):
        raise ReaderError(f"the reader's {name} gave a {type(given).__name__} in place of a {kind.__name__}")
    return given
