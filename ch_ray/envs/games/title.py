"""All that ch_ray must be told of a game whose ROM the user brings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.games.game import Pace
from ch_ray.envs.games.reader import Reader
from ch_ray.envs.games.symbols import Symbols
from ch_ray.values import JsonObject


class Goal(NamedTuple):
    aim: str
    """What the player is told to do, where this milestone is the last."""
    met: Callable[[Any], bool]
    """Is given the game's reader."""


@dataclass(frozen=True)
class Title:
    name: str
    """As a player knows it, such as `Pokemon Red`."""
    console: Literal["gb", "gba"]
    headers: tuple[str, ...]
    """The titles that its cartridges have in their headers."""
    reader: Callable[[Memory, bytes, Symbols], Reader]
    """Is given the console's memory, the ROM and the symbols."""
    milestones: Mapping[str, Goal]
    """In the usual order."""
    guide: str
    """How the controls work and how to read an observation. Never a walkthrough."""
    pace: Pace
    goal: str | None = None
    """The milestone that ends a run by default, if not the last."""
    revisions: Mapping[str, str] = field(default_factory=dict)
    """The name of each known ROM, by its SHA-1."""
    symbols: Symbols = field(default_factory=dict)
    """`symbols=FILE` gives other addresses to these names."""
    former_names: Mapping[str, str] = field(default_factory=dict)
    """What an older symbol file may call some of them."""
    inspect: Callable[[Memory, Symbols], JsonObject] | None = None
    """What RAM alone says, for `ch inspect`. A false `recognised` says that it is not this game's."""

    def __post_init__(self) -> None:
        # A user's file has met no type checker.
        if self.console not in ("gb", "gba"):
            raise ValueError(f'console is {self.console!r}: give "gb", for a Color too, or "gba"')
        if not isinstance(self.headers, tuple):
            raise TypeError('headers must be a tuple, such as ("LANTERN",)')
