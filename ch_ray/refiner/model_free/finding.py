"""An edit that rules arrive at, with the steps that bear it out."""

import re
from collections.abc import Iterable
from zlib import crc32

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory, Skill

PATH = "trail"
"""The category of all that the rules write. They touch nothing outside it."""
_CITED = 4


def put(entry: Memory | Skill, reason: str, steps: Iterable[int]) -> Edit:
    return _citing(Edit.put(entry.model_copy(update={"source": "refiner"})), reason, steps)


def drop(key: Key, reason: str, steps: Iterable[int]) -> Edit:
    return _citing(Edit(key=key, entry=None), reason, steps)


def named(*parts: object) -> str:
    """An id that is the same whenever the same thing is found again."""
    name = re.sub(r"[\W_]+", "_", " ".join(map(str, parts)).lower().replace("'", "")).strip("_")
    return name if len(name) <= 60 else f"{name[:55]}_{mark(name)}"


def mark(text: str) -> str:
    return f"{crc32(text.encode()) % 0x10000:04x}"


def _citing(edit: Edit, reason: str, steps: Iterable[int]) -> Edit:
    cited = sorted(set(steps))[-_CITED:]
    return edit.model_copy(update={"reason": f"{reason} (step {', '.join(map(str, cited))})."})
