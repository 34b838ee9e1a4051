"""A run's folder: files by name, and the locks that keep it to one writer."""

import asyncio
import fcntl
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, ParamSpec, TypeVar

from ch_ray.errors import RunError, UsageError

P = ParamSpec("P")
T = TypeVar("T")

_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT


@dataclass(frozen=True)
class Folder:
    """On a disk. `open_folder` also gives those in an object store, which can do all of this but `append`."""

    remote: ClassVar[bool] = False

    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def identity(self) -> str:
        """The same for every way to spell it."""
        return str(self.path.resolve())

    @property
    def pace(self) -> float:
        """The least seconds that whoever polls it should leave between looks. A store bills each."""
        return 0.0

    def exists(self) -> bool:
        return self.path.exists()

    def child(self, name: str) -> "Folder":
        return Folder(self.path / name)

    def put(self, name: str, data: bytes) -> None:
        """A reader sees the old file or the new one, never a part."""
        file = self.path / name
        # Hidden, so that readers of steps/ pass it over.
        partial = file.with_name(f".{file.name}.{os.getpid()}-{threading.get_native_id()}.partial")
        with self._writing():
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(data)
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)

    def append(self, name: str, data: bytes) -> None:
        """Survives a kill once this returns, and a power cut after `sync`."""
        with self._writing():
            try:
                descriptor = os.open(self._file(name), _APPENDING, 0o666)
            except FileNotFoundError:
                (self.path / name).parent.mkdir(exist_ok=True)
                descriptor = os.open(self._file(name), _APPENDING, 0o666)
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
            finally:
                os.close(descriptor)

    def sync(self, name: str) -> None:
        with self._writing():
            descriptor = os.open(self._file(name), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def require_room(self, size: int) -> None:
        with self._writing():
            free = shutil.disk_usage(self.path).free
        if free < size:
            raise RunError(
                f"The disk that holds {self} is nearly full: {free >> 10:,} KB are free, and a call needs "
                f"{size >> 10:,} KB for its reply. Make room, and the same command continues."
            )

    def get(self, name: str, start: int = 0, count: int | None = None) -> bytes | None:
        """The file, or at most `count` bytes of it from `start`."""
        try:
            with open(self._file(name), "rb") as file:  # noqa: PTH123
                file.seek(start)
                return file.read(count)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def get_each(self, names: Sequence[str]) -> Iterator[bytes | None]:
        """In order, and with only a few in memory."""
        return map(self.get, names)

    def glance(self, name: str) -> bytes | None:
        """As `get`, for polling at any rate: the answer may be `pace` seconds old."""
        return self.get(name)

    def list(self, directory: str) -> list[str]:
        """The names of a directory's files, sorted, less hidden ones."""
        try:
            names = os.listdir(self._file(directory))  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return []
        return sorted(f"{directory}/{name}" for name in names if not name.startswith("."))

    def sizes(self, directory: str) -> dict[str, int]:
        """The same names as `list`, each with its size in bytes."""
        sizes = {}
        for name in self.list(directory):
            with suppress(FileNotFoundError):
                sizes[name] = (self.path / name).stat().st_size
        return sizes

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    async def io(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """How an event loop does brief work on this folder: a disk's at once, a store's on a thread."""
        return work(*args, **kwargs)

    async def slow_io(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The same, for work that needs a thread on a disk too."""
        return await asyncio.to_thread(work, *args, **kwargs)

    @contextmanager
    def lock(self, name: str, *, wait: float) -> Iterator[None]:
        """Held until the block ends or the process dies."""
        deadline = time.monotonic() + wait
        with self._writing():
            file = (self.path / f".{name}.lock").open("ab")
        with file:
            while not _take(file.fileno(), fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    raise UsageError(f"{self} is being played by another process. `ch stop` ends that one.")
                time.sleep(0.05)
            yield

    def locked(self, name: str) -> bool:
        try:
            with (self.path / f".{name}.lock").open("rb") as file:
                return not _take(file.fileno(), fcntl.LOCK_SH)
        except (FileNotFoundError, NotADirectoryError):
            return False

    def confirm_locks(self, *, afresh: bool = False) -> None:
        """Raises `RunError` if this process has lost a lock that it took here. On a disk it cannot."""

    def _file(self, name: str) -> str:
        """For what every step does: to join two paths takes longer than to write a record."""
        return f"{self.path}/{name}"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(
                f"{self} cannot be written: {error.strerror}. Once it can, the same command continues."
            ) from None


def open_folder(address: str | Path) -> Folder:
    """The folder that a user named. Nothing is read or made."""
    if "://" in str(address):
        # Imported here so that a command on a disk does not wait for pyarrow.
        from ch_ray.journal.address import read_address
        from ch_ray.journal.remote import RemoteFolder

        return RemoteFolder.at(read_address(str(address)))
    try:
        return Folder(Path(address).expanduser().absolute())
    except RuntimeError:
        raise UsageError(f"{address} begins with the home of an unknown user.") from None


def _take(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
