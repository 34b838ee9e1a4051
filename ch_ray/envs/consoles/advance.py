"""The Game Boy Advance, on mGBA's libretro core."""

import hashlib
import struct
import time

from PIL import Image

from ch_ray.envs.consoles.bus import EWRAM, IWRAM, ROM, Bus
from ch_ray.envs.consoles.cores import find_core
from ch_ray.envs.consoles.libretro import BUTTONS, NOT_A_ROM, Core
from ch_ray.envs.consoles.mgba_state import CLOCK, MACHINE_SIZE, SAVE_DATA, State, state_of, unpacked
from ch_ray.envs.protocol import StaleSnapshotError
from ch_ray.errors import UsageError

START = (2003, 4, 27, 10, 0, 0)
"""What a cartridge's clock shows at power-on. It then counts frames, never the wall clock.

mGBA shows it in the local time zone. No zone changed its offset in the 130 days after this date, so
every machine sees the same times for that long: 670 million frames.
"""
BATTERY_SIZES = (0x200, 0x2000, 0x8000, 0x10000, 0x20000)

_SIZE = (240, 160)
_PICTURE = 3 * _SIZE[0] * _SIZE[1]
_FRAME_COUNT = slice(0x1FC, 0x200)
_SAVE_KIND, _FLASH, _LEAST_FLASH = 0x2E0, (2, 3), 0x10000
"""Where a state says what a cartridge saves to. mGBA knows that at power-on for the games in its list."""
_COUNTS_FRAMES = 2
"""mGBA's `RTC_FAKE_EPOCH`. The core has no option for it, but takes it from a state."""
_CLOCK_FOOTER = 16
"""The bytes that the mGBA app adds to the save of a cartridge with a clock."""


class GameBoyAdvance:
    """`core` is the path of the core, and `battery` a save as the mGBA app or RetroArch keeps it."""

    buttons = tuple(BUTTONS)

    def __init__(self, rom: bytes, *, core: str | None = None, battery: bytes | None = None) -> None:
        self._core = Core(find_core(core), rom)
        if EWRAM not in self._core.blocks:
            self._core.close()
            raise UsageError(NOT_A_ROM)
        self.identity = f"{self._core.name}, ROM {hashlib.sha256(rom).hexdigest()[:16]}"
        self._bus = Bus({**{at: block for at, block in self._core.blocks.items() if at < ROM}, ROM: rom})
        self._screen = Image.new("RGB", _SIZE)
        self._room = len(self._core.save_data())
        machine = self._machine()
        try:
            self._take(machine, _save_data(battery, machine) if battery else b"")
        except UsageError:
            self._core.close()
            raise

    def run(self, frames: int, *, holding: str | None = None, draw: bool = False) -> None:
        draw = draw and frames > 0
        self._core.run(frames - draw, holding)
        if draw:
            self._screen = self._core.draw(holding)

    def byte(self, address: int) -> int:
        return self._bus.byte(address)

    def read(self, address: int, count: int) -> bytes:
        return self._bus.read(address, count)

    def write(self, address: int, data: bytes) -> None:
        self._bus.write(address, data)

    def ram(self) -> bytes:
        return self.read(EWRAM, 0x40000) + self.read(IWRAM, 0x8000)

    def screen(self) -> Image.Image:
        return self._screen.copy()

    def battery(self) -> bytes:
        """The cartridge's save data, as a `.sav` file holds it."""
        return bytes(self._core.save_data())

    def save(self) -> bytes:
        """A state that the mGBA app reads too, followed by the picture, which the core's states lack."""
        return State(self._machine(), {SAVE_DATA: self.battery()}).packed() + self._screen.tobytes()

    def load(self, state: bytes) -> None:
        found = state_of(state[:-_PICTURE])
        if (
            not found
            or SAVE_DATA not in found.extras
            or not self._take(found.machine, found.extras[SAVE_DATA])
        ):
            raise StaleSnapshotError("this mGBA cannot read the state in it.")
        self._screen = Image.frombytes("RGB", _SIZE, state[-_PICTURE:])

    def load_foreign(self, state: bytes) -> None:
        """Load a state of the mGBA app or RetroArch, and its save data if it has any. Sets the clock back.

        The picture stays until a frame is drawn. Raises `StaleSnapshotError`, having changed nothing.
        """
        theirs, ours = state_of(state), State(self._machine(), {})
        if theirs is None:
            raise StaleSnapshotError("it is not a whole mGBA save state.")
        if theirs.game != ours.game:
            raise StaleSnapshotError(f"it is a state of {theirs.game!r}, and the ROM is {ours.game!r}.")
        if theirs.rom_crc32 != ours.rom_crc32:
            raise StaleSnapshotError(
                f"it was saved on another revision of the ROM, whose CRC32 is {theirs.rom_crc32:08X}."
            )
        if theirs.version > ours.version:
            raise StaleSnapshotError(
                f"a newer mGBA than {self._core.name} saved it. core=PATH gives a newer core."
            )
        machine = bytearray(theirs.machine)
        machine[_FRAME_COUNT] = bytes(4)
        if not self._take(bytes(machine), theirs.extras.get(SAVE_DATA) or self.battery()):
            raise StaleSnapshotError("mGBA refuses it: it is damaged, or was saved with a BIOS file.")

    def close(self) -> None:
        self._core.close()

    def _machine(self) -> bytes:
        return self._core.save()[:MACHINE_SIZE]

    def _take(self, machine: bytes, save_data: bytes) -> bool:
        clock = struct.pack("<iiq", _COUNTS_FRAMES, 0, 1000 * int(time.mktime((*START, 0, 0, -1))))
        if not self._core.load(State(machine, {CLOCK: clock}).packed()):
            return False
        # Given save data in a state, the core would work on a copy that `battery` cannot see.
        memory = self._core.save_data(self._room)
        memory[:] = save_data[: len(memory)].ljust(len(memory), b"\xff")
        return True


def _save_data(battery: bytes, machine: bytes) -> bytes:
    try:
        data = unpacked(battery)
    except ValueError:
        data = b""
    for size in (len(data), len(data) - _CLOCK_FOOTER):
        if size not in BATTERY_SIZES:
            continue
        # The game would find no save in it, and begin anew with no word of why.
        if machine[_SAVE_KIND] in _FLASH and size < _LEAST_FLASH:
            raise UsageError(
                f"state= is a file of {size:,} bytes, and this game's battery save has 64 or 128 KB. "
                "Is it another game's?"
            )
        return data[:size]
    raise UsageError(
        f"A file of {len(battery):,} bytes is not a whole Game Boy Advance battery save. Copy it again."
    )
