"""Where each edition keeps what, and the console's memory read by those names."""

from pathlib import Path

from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.games.symbols import Symbol, Symbols

EDITIONS = ("Red", "Blue", "Yellow")
_STACK = 200

FORMER_NAMES = {
    "wMiscFlags": "wFlags_0xcd60",
    "wToggleableObjectFlags": "wMissableObjectFlags",
    "wToggleableObjectList": "wMissableObjectList",
    "wStatusFlags3": "wd72d",
    "wStatusFlags5": "wd730",
    "wStatusFlags6": "wd732",
    "wMovementFlags": "wd736",
    "HiddenEventMaps": "HiddenObjectMaps",
    "HiddenEventPointers": "HiddenObjectPointers",
}
"""What a hack calls these, if it left pret before they were renamed."""


def addresses(edition: str) -> Symbols:
    lines = (Path(__file__).parent / "addresses.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    places = {name: each[EDITIONS.index(edition)] for name, *each in rows}
    return {name: Symbol(int(at[:2], 16), int(at[3:], 16)) for name, at in places.items() if at != "-"}


class Ram:
    def __init__(self, memory: Memory, symbols: Symbols) -> None:
        self._memory = memory
        self.symbols = symbols

    def at(self, name: str) -> int:
        return self.symbols[name].address

    def byte(self, name: str, offset: int = 0) -> int:
        return self._memory.byte(self.at(name) + offset)

    def read(self, name: str, count: int, offset: int = 0) -> bytes:
        return self._memory.read(self.at(name) + offset, count)

    def pointer(self, name: str, offset: int = 0) -> int:
        return int.from_bytes(self.read(name, 2, offset), "little")

    def flag(self, name: str, number: int) -> bool:
        return bool(self.byte(name, number // 8) >> number % 8 & 1)

    def stack(self) -> bytes:
        """What is in use of it. A dump has no processor, and gives what was left there too."""
        depth = self.at("wStack") - getattr(self._memory, "stack_pointer", 0)
        depth = depth if 0 <= depth < _STACK else _STACK
        return self.read("wStack", depth, -depth)

    def is_closed_list(self, count: str, size: int) -> bool:
        """A list is a count, its records, and 0xFF. Another game's memory seldom has that just there."""
        return self.byte(count, 1 + size * self.byte(count)) == 0xFF

    def records(self, name: str, size: int, count: str, most: int) -> list[bytes]:
        """As many as the byte called `count` says, but no more than there is room for."""
        return [self.read(name, size, number * size) for number in range(min(self.byte(count), most))]
