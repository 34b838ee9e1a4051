"""The text files of a bundle, from a folder or a zip file. Nothing is run, or unpacked to disk."""

import codecs
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ch_ray.errors import UsageError

_PATTERNS = ("*.yaml", "*.json", "*.md", "skills/*", "subagents/*", "memories/*", "modules/*")
_WRITTEN = (
    *("manifest.yaml", "prompt.md", "skills/*.py", "subagents/*.md", "memories/*.md", "modules/*.py"),
    *("memory.json", "skills.json", "subagents.json", "EVOLVED_ORCHESTRATOR_POLICY.md"),
)


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def read_files(path: Path, limit_mb: int) -> dict[str, bytes]:
    """By their names within the bundle. Raises `UsageError`."""
    try:
        if path.is_dir():
            return _read(path, list(_in_folder(path)), limit_mb)
        if not path.is_file():
            raise UsageError(f"{path} is not a bundle: there is no such folder or file.")
        with zipfile.ZipFile(path) as archive:
            return _read(path, list(_in_archive(archive)), limit_mb)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"{path} is neither a folder nor a whole zip file ({error}).") from None
    except OSError as error:
        raise UsageError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def decode(data: bytes) -> str:
    """As people save text: with or without a byte order mark, and with any line ends. Raises `ValueError`."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"it is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def write_files(folder: Path, files: Mapping[str, str], *, replace: bool) -> None:
    """With `replace`, the files of a bundle in either format are deleted first. Other files stay."""
    try:
        if not replace and folder.exists() and any(folder.glob("[!.]*")):
            raise UsageError(f"{folder} is not empty. Give a new folder, or --force to replace its entries.")
        for stale in (file for name in _WRITTEN for file in folder.glob(name)):
            stale.unlink()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
    except OSError as error:
        raise UsageError(f"{error.filename or folder} cannot be written: {error.strerror}.") from None


def _read(path: Path, members: list[_Member], limit_mb: int) -> dict[str, bytes]:
    if sum(member.size for member in members) > limit_mb << 20:
        raise UsageError(f"{path} is over the limit of {limit_mb} MB for a bundle (harness.bundle_mb).")
    return {member.name: member.read() for member in sorted(members, key=lambda member: member.name)}


def _in_folder(folder: Path) -> Iterator[_Member]:
    root = folder.resolve()
    for file in (file for pattern in _PATTERNS for file in folder.glob(pattern)):
        if _is_wanted(name := file.relative_to(folder).as_posix()) and file.is_file():
            # Its text would be sent to a provider.
            if not file.resolve().is_relative_to(root):
                raise UsageError(f"{file} is a link to a file outside the bundle. Copy that file in.")
            yield _Member(name, file.stat().st_size, file.read_bytes)


def _in_archive(archive: zipfile.ZipFile) -> Iterator[_Member]:
    files = {info.filename.replace("\\", "/"): info for info in archive.infolist() if not info.is_dir()}
    files = {name: info for name, info in files.items() if not name.startswith("__MACOSX/")}
    # People zip the folder as often as its contents.
    tops = {"".join(name.partition("/")[:2]) for name in files}
    prefix = tops.pop() if len(tops) == 1 and min(tops).endswith("/") else ""
    for name, info in files.items():
        if _is_wanted(inner := name.removeprefix(prefix)):
            yield _Member(inner, info.file_size, partial(archive.read, info))


def _is_wanted(name: str) -> bool:
    path = PurePosixPath("/", name)
    leftover = path.name.startswith((".", "#")) or path.name.endswith(("~", ".bak", ".orig"))
    return not leftover and any(path.match(f"/{pattern}") for pattern in _PATTERNS)
