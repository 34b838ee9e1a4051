"""Where the files that a user names are: on this machine, or in the parcel that `ch submit` sent.

A job's settings keep the names that the submitter gave. So a run is the same experiment on a laptop and on
any cluster, wherever its files were unpacked. Whatever reads a user's file finds it with `locate`.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

INDEX = "parcel.json"
"""Beside this package in a parcel: each name, with the path that it meant on the submitter's machine."""
FILES = "files"
"""Beside it too: the files, under those paths."""

_ROOT = Path(__file__).parents[1]
_notes: list[set[str]] = []


def locate(name: str | Path) -> Path:
    """Raises `RuntimeError` for the home of an unknown user."""
    original = _original(str(name))
    return _ROOT / FILES / original.lstrip("/") if original else Path(name).expanduser()


def absolute(name: str) -> str:
    """What the name means on the machine where it was typed. Raises as `locate` does."""
    return _original(name) or str(Path(name).expanduser().resolve())


def child_environment() -> dict[str, str]:
    """For another Python, so that it imports what this one does, from any working directory."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path)}


def cache_folder() -> Path:
    """For what can be made again. It may not exist. Raises `RuntimeError` for a user with no home."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ch_ray"


@contextmanager
def noting() -> Iterator[set[str]]:
    """Gathers every name that is looked up while the block lasts."""
    _notes.append(set())
    try:
        yield _notes[-1]
    finally:
        _notes.pop()


def _original(name: str) -> str | None:
    for names in _notes:
        names.add(name)
    return _index().get(name)


@cache
def _index() -> dict[str, str]:
    file = _ROOT / INDEX
    return dict(json.loads(file.read_bytes())["names"]) if file.is_file() else {}
