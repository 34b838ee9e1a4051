"""Reads the files that `rom=`, `state=`, `symbols=` and `maze=` name, and says what a wrong one is."""

import gzip
import io
import zlib
from contextlib import suppress
from lzma import LZMAError
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from zipfile import BadZipFile, ZipFile

from ch_ray.errors import UsageError
from ch_ray.paths import locate
from ch_ray.values import shorten

ConsoleName: TypeAlias = Literal["gb", "gba"]

MOST_BYTES = 32 << 20
GAME_BOY_ROM = "a Game Boy ROM"
ADVANCE_ROM = "a Game Boy Advance ROM"
SNAPSHOT = "a ch_ray snapshot"
ROM_SUFFIXES = (".gb", ".gbc", ".sgb", ".gba")
STATE_SUFFIXES = (".state", ".sav", ".srm", ".ram", ".wram", *(f".ss{slot}" for slot in range(10)))

_ZIP, _GZIP = "a zip archive", "a gzip archive"
_SIGNS = (
    (0, b"snapshot ", SNAPSHOT),
    (0, b"PK\x03\x04", _ZIP),
    (0, b"\x1f\x8b", _GZIP),
    (0, b"7z\xbc\xaf", "a 7z archive"),
    (0, b"Rar!", "a RAR archive"),
    (0, b"\x89PNG", "a PNG picture"),
    (0, b"NES\x1a", "an NES ROM"),
    (0, b"\x80\x37\x12\x40", "a Nintendo 64 ROM"),
    (0x100, b"SEGA", "a Mega Drive ROM"),
    (0x15C, b"\x56\xcf", "a Nintendo DS ROM"),
)


class Kept(NamedTuple):
    """A run's own copies of the files that these settings name. Without one, the file is read."""

    state: bytes | None = None
    symbols: bytes | None = None
    maze: bytes | None = None
    world_file: bytes | None = None


NOTHING_KEPT = Kept()


def read_file(setting: str, name: str) -> bytes:
    """Raises `UsageError` for a file that is missing, empty or too large."""
    try:
        path = locate(name)
        if not path.is_file():
            cause = "it is not a file" if path.exists() else "there is no such file"
            raise UsageError(f"{setting}={name} cannot be read: {cause}.")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, RuntimeError) as error:
        raise UsageError(f"{setting}={name} cannot be read: {getattr(error, 'strerror', error)}.") from None
    if not 0 < len(data) <= MOST_BYTES:
        raise UsageError(
            f"{setting}={name} is {f'over the limit of {MOST_BYTES >> 20} MB' if data else 'empty'}."
        )
    return data


def is_there(name: str) -> bool:
    with suppress(OSError, RuntimeError):
        return locate(name).is_file()
    return False


def kind_of(data: bytes) -> str | None:
    """Such as `a zip archive`."""
    signed = next((kind for offset, sign, kind in _SIGNS if data.startswith(sign, offset)), None)
    # Either console's header ends in a checksum, which a ROM with no logo has too.
    if (
        len(data) >= 0xC0
        and data[0xB2] == 0x96
        and (data[3] == 0xEA or not (sum(data[0xA0:0xBE]) + 25) % 256)
    ):
        return signed or ADVANCE_ROM
    if len(data) >= 0x150 and not (sum(data[0x134:0x14E]) + 25) % 256 and data[0x148] <= 8:
        return signed or GAME_BOY_ROM
    return signed


def console_of(rom: bytes) -> ConsoleName | None:
    kind = kind_of(rom)
    return "gb" if kind == GAME_BOY_ROM else "gba" if kind == ADVANCE_ROM else None


def read_rom(name: str) -> bytes:
    """A whole one, of any game on either console."""
    rom = unpack(read_file("rom", name), f"rom={name}", ROM_SUFFIXES)
    if not (console := console_of(rom)):
        kind = kind_of(rom)
        found = f"is {kind}" if kind else f"has no Game Boy header in its {len(rom):,} bytes"
        way = " Unpack it first." if kind and kind.endswith("archive") else ""
        way = " Did you mean state=?" if kind == SNAPSHOT else way
        raise UsageError(f"rom={name} {found}; it must be a Game Boy or Game Boy Advance ROM.{way}")
    if console == "gb" and len(rom) < (size := 0x8000 << rom[0x148]):
        raise UsageError(f"rom={name} is truncated: it has {len(rom):,} of {size:,} bytes. Copy it again.")
    return rom


def header_of(rom: bytes) -> str:
    """The title in a ROM's header, and the code that follows it."""
    return (rom[0xA0:0xB0] if console_of(rom) == "gba" else rom[0x134:0x143]).decode("latin-1")


def title_of(rom: bytes) -> str:
    title = header_of(rom)[: 12 if console_of(rom) == "gba" else None].partition("\0")[0]
    return "".join(each for each in title if " " <= each <= "~").strip() or "a game with no title"


def unpack(data: bytes, subject: str, suffixes: tuple[str, ...]) -> bytes:
    """What a zip or gzip archive holds, or else the data as it is. `suffixes` choose among several files."""
    try:
        if kind_of(data) == _GZIP:
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(MOST_BYTES + 1)
        elif kind_of(data) == _ZIP:
            with (
                ZipFile(io.BytesIO(data)) as archive,
                archive.open(_member(archive, subject, suffixes)) as file,
            ):
                data = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, BadZipFile, zlib.error, LZMAError, ValueError):
        raise UsageError(f"{subject} is a truncated or damaged archive. Copy it again.") from None
    except RuntimeError:
        raise UsageError(f"{subject} has a password, or is packed in a rare way. Unpack it first.") from None
    if len(data) > MOST_BYTES:
        raise UsageError(f"{subject} unpacks to over the limit of {MOST_BYTES >> 20} MB.")
    return data


def _member(archive: ZipFile, subject: str, suffixes: tuple[str, ...]) -> str:
    # macOS packs a hidden twin beside each file.
    names = [name for name in archive.namelist() if name[-1:] != "/" and Path(name).name[:1] != "."]
    chosen = [name for name in names if name.lower().endswith(suffixes)] or names
    if len(chosen) != 1:
        listed = shorten(", ".join(map(ascii, chosen)), 120)
        raise UsageError(
            f"{subject} holds {listed or 'no file'}, and must hold one. Unpack the one you mean."
        )
    return chosen[0]


def read_state(name: str, kept: bytes | None = None) -> bytes:
    """Unpacked. `kept` is a run's copy of the file."""
    state = unpack(kept or read_file("state", name), f"state={name}", STATE_SUFFIXES)
    if is_surely_rom(state):
        raise UsageError(f"state={name} is {kind_of(state)}. Did you mean rom=?")
    return state


def is_surely_rom(data: bytes) -> bool:
    """A header's checksum is one byte, which a save meets by chance. A ROM also begins with a jump."""
    if console_of(data) == "gba":
        return data[3] == 0xEA
    return console_of(data) == "gb" and len(data) == 0x8000 << data[0x148] and 0xC3 in data[0x100:0x102]
