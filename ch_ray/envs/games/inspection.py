"""Reads a game from a save state or a dump of its RAM, with no ROM and no emulator."""

import zlib
from collections.abc import Mapping

from ch_ray.envs.consoles import mgba_state, pyboy_state
from ch_ray.envs.consoles.bus import EWRAM, IWRAM, Bus
from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.files import MOST_BYTES, SNAPSHOT, STATE_SUFFIXES, is_surely_rom, kind_of, read_file, unpack
from ch_ray.envs.games.faults import reading
from ch_ray.envs.games.opening import symbols_for
from ch_ray.envs.games.title import Title
from ch_ray.envs.games.titles import OURS, find_title
from ch_ray.errors import UsageError
from ch_ray.values import JsonObject

_EWRAM_SIZE, _IWRAM_SIZE = 0x40000, 0x8000
_WANTED = {
    "gb": "a state of PyBoy 1.6 to 2.8, or a dump of 8 or 32 KB of work RAM, or of all 64 KB",
    "gba": "a state of mGBA, or a dump of EWRAM and then IWRAM (288 KB)",
}


def inspect(file: str, game: str, symbols: str | None = None) -> tuple[JsonObject, tuple[str, ...]]:
    """What the title finds there, and any warning. Raises `UsageError`."""
    title = None if game in ("lantern", "gameboy") else find_title(game)
    if title is None or title.inspect is None:
        raise UsageError(f"--game {game} cannot be read without its ROM. These can: {', '.join(OURS)}.")
    data = _emulators_part(unpack(read_file("FILE", file), file, STATE_SUFFIXES))
    if is_surely_rom(data):
        raise UsageError(f"{file} is {kind_of(data)}, which holds no game in progress. Give a save state.")
    found = {"gb": pyboy_state.memory_of(data), "gba": _advance_memory(data)}
    if (memory := found[title.console]) is None:
        other = (
            "a Game Boy's memory" if found["gb"] else "a Game Boy Advance's memory" if found["gba"] else None
        )
        what = other or kind_of(data) or f"{len(data):,} bytes of an unknown kind, or truncated"
        raise UsageError(f"{file} is {what}; --game {game} needs {_WANTED[title.console]}.")
    addresses, warnings = symbols_for(title, symbols)
    with reading(f"{file} does not read as {title.name}", "Is --game right?"):
        read = title.inspect(memory, addresses)
    if read.get("recognised", True):
        return read, warnings
    if not symbols and (others := [each for each in OURS if _is_of(find_title(each), found)]):
        raise UsageError(f"{file} is not of {title.name}. Did you mean --game {' or '.join(others)}?")
    doubt = f"{file} holds no game of {title.name} that has begun, so most of this may mean nothing"
    return read, (*warnings, doubt)


def _is_of(title: Title, found: Mapping[str, Memory | None]) -> bool:
    """`found` is the memory, by console."""
    memory = found[title.console]
    return bool(memory is not None and title.inspect and title.inspect(memory, title.symbols)["recognised"])


def _emulators_part(data: bytes) -> bytes:
    """One of our snapshots holds the emulator's state, after what the view remembers."""
    if kind_of(data) != SNAPSHOT:
        return data
    try:
        return zlib.decompressobj().decompress(data.partition(b"\n")[2], MOST_BYTES).partition(b"\0")[2]
    except zlib.error:
        return b""


def _advance_memory(data: bytes) -> Memory | None:
    if len(data) == _EWRAM_SIZE + _IWRAM_SIZE:
        return Bus({EWRAM: data[:_EWRAM_SIZE], IWRAM: data[_EWRAM_SIZE:]})
    return mgba_state.memory_of(data)
