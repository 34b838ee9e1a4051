"""The Game Boy and Game Boy Color, on PyBoy."""

import hashlib
import io
import warnings
import weakref
from importlib.metadata import version

from PIL import Image

from ch_ray.envs.consoles import pyboy_state
from ch_ray.envs.consoles.protocol import banked, unbanked
from ch_ray.envs.protocol import StaleSnapshotError

BOOT_FRAMES = 120
"""PyBoy's own boot ROM has handed over to the cartridge by then."""

_SILENT = 100
"""Above all of PyBoy's levels, of which INFO is the highest."""
_WITH_CLOCK = (0x0F, 0x10)
_WITH_BATTERY = (0x03, 0x06, 0x09, 0x0F, 0x10, 0x13, 0x1B, 0x1E)
_MAPPERS = (*_WITH_BATTERY, 0x00, 0x01, 0x02, 0x05, 0x08, 0x11, 0x12, 0x19, 0x1A, 0x1C, 0x1D)
_SAVE_BYTES = (0x200, 0x800, 0x2000, 0x8000, 0x20000, 0x10000)
"""By the header's code. MBC2 has RAM of its own, and the code for none."""


def is_playable(rom: bytes) -> bool:
    """Whether PyBoy emulates the cartridge's hardware."""
    return rom[0x147] in _MAPPERS and rom[0x149] < len(_SAVE_BYTES) and not len(rom) % 0x4000


def save_sizes(rom: bytes) -> tuple[int, ...]:
    """The sizes that its battery save may have. Some emulators add the clock to it."""
    size = _SAVE_BYTES[rom[0x149]]
    return (size, max(size, 0x2000), size + 44, size + 48) if rom[0x147] in _WITH_BATTERY else ()


class GameBoy:
    buttons = ("UP", "DOWN", "LEFT", "RIGHT", "A", "B", "START", "SELECT")

    def __init__(self, rom: bytes, *, battery: bytes | None = None, banks: bool = True) -> None:
        """`battery` is the cartridge's RAM. Without `banks`, `ram` is only what the processor sees."""
        # Imported here, since it takes half a second that only an emulator's process should pay.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Using SDL2 binaries")
            from pyboy import PyBoy

        # PyBoy logs to stdout, where it would corrupt a stdio protocol.
        self._pyboy = PyBoy(
            io.BytesIO(rom),
            ram_file=io.BytesIO(battery.ljust(0x2000, b"\0")) if battery else None,
            window="null",
            sound_emulated=False,
            log_level=_SILENT,
        )
        # One that is left to stop itself does so after Python has begun to exit, and prints errors.
        self._stop = weakref.finalize(self, self._pyboy.stop, save=False)
        if rom[0x147] in _WITH_CLOCK:
            # Unlocked, it follows the host's clock across a save and a load.
            self._pyboy.rtc_lock_experimental(True)
        self._rom_banks = len(rom) // 0x4000
        self._colour = bool(rom[0x143] & 0x80)
        self._banks = banks and self._colour
        self._pyboy.set_emulation_speed(0)
        self._memory = self._pyboy.memory
        self.identity = f"PyBoy {version('pyboy')}, ROM {hashlib.sha256(rom).hexdigest()[:16]}"

    def run(self, frames: int, *, holding: str | None = None, draw: bool = False) -> None:
        if holding:
            self._pyboy.button_press(holding.lower())
        self._pyboy.tick(frames, draw, False)
        if holding:
            # PyBoy queues this until the next tick, outside its state: run on before saving or loading.
            self._pyboy.button_release(holding.lower())

    def byte(self, address: int) -> int:
        return int(self._memory[address]) if address <= 0xFFFF else self.read(address, 1)[0]

    def read(self, address: int, count: int) -> bytes:
        bank, start = self._locate(address)
        if not count:
            return b""
        if bank is None:
            return bytes(self._memory[start : start + count])
        # PyBoy refuses a slice that takes in the last byte of a bank.
        last = start + count - 1
        return bytes([*(self._memory[bank, start:last] if count > 1 else ()), self._memory[bank, last]])

    def write(self, address: int, data: bytes) -> None:
        bank, start = self._locate(address)
        for at, value in enumerate(data, start):
            self._memory[at if bank is None else (bank, at)] = value

    def ram(self) -> bytes:
        upper = [banked(bank, 0xD000) for bank in range(1, 8)] if self._banks else [0xD000]
        return b"".join(self.read(start, 0x1000) for start in (0xC000, *upper)) + self.read(0xFF80, 0x7F)

    @property
    def frames(self) -> int:
        """How many have passed."""
        return int(self._pyboy.frame_count)

    @property
    def stack_pointer(self) -> int:
        return int(self._pyboy.register_file.SP)

    def screen(self) -> Image.Image:
        return Image.fromarray(self._pyboy.screen.ndarray).convert("RGB")

    def save(self) -> bytes:
        state = io.BytesIO()
        self._pyboy.save_state(state)
        return state.getvalue()

    def load(self, state: bytes) -> None:
        before = self.save()
        try:
            self._pyboy.load_state(io.BytesIO(state))
        except Exception as error:  # PyBoy raises many kinds, and may have loaded a part.
            self._pyboy.load_state(io.BytesIO(before))
            raise StaleSnapshotError("this PyBoy cannot read the state in it.") from error

    def load_foreign(self, state: bytes) -> None:
        """Load a state that any release of PyBoy since 1.6 wrote. Raises `StaleSnapshotError`."""
        self.run(BOOT_FRAMES)
        theirs, ours = pyboy_state.fields_of(state), pyboy_state.fields_of(self.save())
        if theirs is None or ours is None:
            raise StaleSnapshotError("it is not a whole state of PyBoy 1.6 to 2.8.")
        is_current = state[0] == pyboy_state.FORMAT
        sized = ("work_ram", "cartridge_ram", *["mapper_extra"] * is_current)
        # PyBoy would take another mapper's registers for the joypad's, and read past the end of the ROM.
        if (
            any(len(theirs[part]) != len(ours[part]) for part in sized)
            or theirs["mapper"][0] >= self._rom_banks
        ):
            raise StaleSnapshotError(
                "it is of another cartridge, or PyBoy was told to force another console."
            )
        # Sound is not emulated here, and a button that was down would stay down.
        current = theirs | {"sound": ours["sound"], "joypad": ours["joypad"]}
        self.load(b"".join(current.values()) if is_current else pyboy_state.upgrade(theirs, ours))

    def close(self) -> None:
        self._stop()

    def _locate(self, address: int) -> tuple[int | None, int]:
        bank, start = unbanked(address)
        if bank is None or start < 0xC000:
            return bank, start
        # As on the console, bank 0 of the upper half is bank 1.
        return max(bank, 1) if self._colour else None, start
