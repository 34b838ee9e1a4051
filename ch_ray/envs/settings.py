"""Which game or task a run plays."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field, TypeAdapter, field_validator

from ch_ray.values import JsonObject, UserPath, Value

View = Literal["local", "explored", "full"]

ARC = "arc:"
WORLD = "world:"
_CODE_FILE = re.compile(r"(.+\.py)(:\w+)?")


def source_and_name(code: str) -> tuple[str, str]:
    """Of `FILE.py`, `FILE.py:name` or `module:name`. A bare word is a name with no source."""
    source, _, name = (code + ":" * code.endswith(".py")).rpartition(":")
    return source, name


class EnvSettings(Value):
    game: str = "lantern"
    """lantern, red, blue, yellow, crystal, emerald, gameboy (any ROM, from frames alone), or your own."""
    task: str | None = None
    """In place of the game: one of `ch trinity tasks`, `FILE.py[:Class]`, `world:FILE` or `arc:FOLDER`."""
    episodes: int = Field(1, ge=1, le=10_000)
    """The instances of the task that one run plays in a row, with one harness."""
    maze: str | None = Field(None, min_length=1)
    """A maze file for `task=micromouse`, in place of a generated maze. The run keeps a copy."""
    world: int = Field(0, ge=0, lt=2**32)
    """Picks Lantern's layout."""
    rom: UserPath | None = None
    """The cartridge, zipped or not. The run keeps its hash, and a copy only of Lantern's."""
    state: str | None = Field(None, min_length=1)
    """A snapshot, an emulator's save state or a battery save to start from. The run keeps a copy."""
    symbols: str | None = Field(None, min_length=1)
    """A .sym file with the addresses of a hack or another revision. The run keeps a copy."""
    core: UserPath | None = None
    """mGBA's libretro core, if it is not where the system keeps it."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds sampling, skills and Lantern's dice. Any other game idles for `seed` mod 600 frames first."""
    view: View = "local"
    """How much of the map is shown: the screen and a margin, all that was seen so far, or all of it."""
    goal: str | None = None
    """The milestone that ends the run, if not the game's usual one."""
    count_from: str | None = None
    """The milestone from which reports count presses, if not from the start."""
    resettable: bool = False
    """The run may send the game back to its start, as GEPA needs. No player can."""
    check_rom: bool = True
    """Before a new ROM's first paid call, hold its map against a little play, and stop if they differ."""

    @field_validator("game", "task")
    @classmethod
    def _anywhere(cls, name: str | None) -> str | None:
        """A file must be the same one in every actor."""
        for kind in (ARC, WORLD):
            if name and name.startswith(kind):
                return kind + TypeAdapter(UserPath).validate_python(name.removeprefix(kind) or ".")
        file = _CODE_FILE.fullmatch(name or "")
        return TypeAdapter(UserPath).validate_python(file[1]) + (file[2] or "") if file else name

    @property
    def played(self) -> str:
        """The game or task in one word, wherever its file is."""
        named = self.game if self.task is None else self.task
        if named.startswith(ARC):
            return f"arc-{Path(named).name}"
        if named.startswith(WORLD):
            return f"world-{Path(named).stem}"
        source, name = source_and_name(named)
        return name.lower() or Path(source).stem

    @property
    def world_file(self) -> str | None:
        """That of `task=world:FILE`. The run keeps a copy."""
        return self.task.removeprefix(WORLD) if self.task and self.task.startswith(WORLD) else None

    @property
    def unplaced(self) -> JsonObject:
        """`game` and `task`, less the folders of their files, which may move."""
        return {"game": Path(self.game).name, "task": self.task and Path(self.task).name}
