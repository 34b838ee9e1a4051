"""As much of a libretro front end as it takes to run mGBA with no window, sound or files."""

import _ctypes
import ctypes
import shutil
import tempfile
import weakref
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int16, c_size_t, c_uint, c_void_p
from pathlib import Path

from PIL import Image

from ch_ray.envs.consoles.cores import HOW_TO_GET
from ch_ray.errors import UsageError

BUTTONS = dict(UP=4, DOWN=5, LEFT=6, RIGHT=7, A=8, B=0, START=3, SELECT=2, L=10, R=11)  # noqa: C408
NOT_A_ROM = "mGBA does not take this file for a Game Boy Advance ROM. Dump it again."

_SET_PIXEL_FORMAT = 10
_SET_MEMORY_MAPS = 0x10000 | 36
_GET_INPUT_BITMASKS = 0x10000 | 51
_ALL_BUTTONS = 256
_SAVE_RAM = 0
_PIXEL_FORMATS = ("BGR;15", "BGRX", "BGR;16")
"""Pillow's names for them, in libretro's order."""

_Environment = CFUNCTYPE(c_bool, c_uint, c_void_p)
_Video = CFUNCTYPE(None, c_void_p, c_uint, c_uint, c_size_t)
_Input = CFUNCTYPE(c_int16, c_uint, c_uint, c_uint, c_uint)


class _System(Structure):
    _fields_ = (("name", c_char_p), ("version", c_char_p), ("extensions", c_char_p), ("flags", c_bool * 2))


class _Game(Structure):
    _fields_ = (("path", c_char_p), ("data", c_char_p), ("size", c_size_t), ("meta", c_char_p))


class _Block(Structure):
    _fields_ = (
        ("flags", ctypes.c_uint64),
        ("pointer", c_void_p),
        *((name, c_size_t) for name in ("offset", "start", "select", "disconnect", "size")),
        ("space", c_char_p),
    )


class _Blocks(Structure):
    _fields_ = (("blocks", POINTER(_Block)), ("count", c_uint))


class Core:
    """One game on a copy of the core that is its alone. Use it from one thread at a time."""

    def __init__(self, path: Path, rom: bytes) -> None:
        self.blocks: dict[int, memoryview] = {}
        """The machine's own memory, by the address where each block begins. Released on closing."""
        self._pixels = _PIXEL_FORMATS[0]
        self._picture = Image.new("RGB", (240, 160))
        self._library = library = _private_copy(path)
        self.name = _name(library, path)
        # A call back into Python must wait for the interpreter's lock, several times a frame. So where
        # nothing is wanted the core is given a function of its own, which takes nothing and returns 0.
        self._nothing = library.retro_get_region
        for hook in ("video_refresh", "audio_sample", "audio_sample_batch", "input_poll", "input_state"):
            library[f"retro_set_{hook}"](self._nothing)
        for returns, names in (
            (c_bool, ("load_game", "serialize", "unserialize")),
            (c_size_t, ("serialize_size", "get_memory_size")),
            (c_void_p, ("get_memory_data",)),
        ):
            for name in names:
                getattr(library, f"retro_{name}").restype = returns
        library.retro_set_environment(environment := _Environment(self._answer))
        library.retro_init()
        if not library.retro_load_game(ctypes.byref(_Game(None, rom, len(rom), None))):
            _unload(library, self.blocks)
            raise UsageError(NOT_A_ROM)
        self._closing = weakref.finalize(self, _unload, library, self.blocks)
        self._closing.atexit = False  # A daemon thread may be in the middle of a frame.
        self.save()  # mGBA finishes setting up at its first use.
        library.retro_set_environment(self._nothing)
        del environment

    def run(self, frames: int, button: str | None) -> None:
        library = self._open()
        held = 1 << BUTTONS[button] if button else 0
        pad = _Input(lambda _port, _device, _index, key: held if key == _ALL_BUTTONS else held >> key & 1)
        library.retro_set_input_state(pad if held else self._nothing)
        for _ in range(frames):
            library.retro_run()

    def draw(self, button: str | None) -> Image.Image:
        """Run one frame, and give its picture."""
        self._open().retro_set_video_refresh(video := _Video(self._take))
        try:
            self.run(1, button)
        finally:
            self._library.retro_set_video_refresh(self._nothing)
            del video
        return self._picture

    def save(self) -> bytes:
        state = ctypes.create_string_buffer(self._open().retro_serialize_size())
        self._library.retro_serialize(state, c_size_t(len(state)))
        return state.raw

    def load(self, state: bytes) -> bool:
        """Whether the core took it. If not, nothing has changed."""
        return bool(self._open().retro_unserialize(state, c_size_t(len(state))))

    def save_data(self, at_least: int = 0) -> memoryview:
        """The cartridge's own memory. It seems to shrink once the game has shown what kind it has."""
        size = max(self._open().retro_get_memory_size(_SAVE_RAM), at_least)
        return _view(self._library.retro_get_memory_data(_SAVE_RAM), size)

    def close(self) -> None:
        self._closing()

    def _open(self) -> ctypes.CDLL:
        if not self._closing.alive:
            raise ValueError("The console is closed.")
        return self._library

    def _answer(self, request: int, data: int) -> bool:
        """Whatever is refused, such as a log or a folder to look for a BIOS in, the core does without."""
        if request == _SET_PIXEL_FORMAT:
            self._pixels = _PIXEL_FORMATS[c_uint.from_address(data).value]
        elif request == _SET_MEMORY_MAPS:
            table = _Blocks.from_address(data)
            for block in table.blocks[: table.count]:
                if block.pointer:
                    self.blocks[block.start] = _view(block.pointer + block.offset, block.size)
        return request in (_SET_PIXEL_FORMAT, _SET_MEMORY_MAPS, _GET_INPUT_BITMASKS)

    def _take(self, data: int | None, width: int, height: int, pitch: int) -> None:
        if data:  # None means the same picture again.
            pixels = ctypes.string_at(data, pitch * height)
            self._picture = Image.frombytes("RGB", (width, height), pixels, "raw", self._pixels, pitch)


def _private_copy(path: Path) -> ctypes.CDLL:
    """A core keeps its machine in globals, and the loader gives one file the same globals each time."""
    with tempfile.TemporaryDirectory(prefix="ch-core-") as folder:
        copy = str(Path(folder, path.name))
        try:
            return ctypes.CDLL(shutil.copyfile(path, copy))
        except OSError as error:
            cause = (error.strerror or str(error)).replace(f"{copy}: ", "").splitlines()[0]
            way_out = "Set TMPDIR to a folder that allows programs." if "map segment" in cause else HOW_TO_GET
            raise UsageError(f"The core {path} cannot be loaded: {cause}. {way_out}") from error


def _name(library: ctypes.CDLL, path: Path) -> str:
    system = _System()
    if hasattr(library, "retro_get_system_info"):
        library.retro_get_system_info(ctypes.byref(system))
    if system.name != b"mGBA":
        raise UsageError(f"{path} is not mGBA's libretro core. {HOW_TO_GET}")
    return f"mGBA {system.version.decode(errors='replace').replace(',', '')}"


def _view(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")


def _unload(library: ctypes.CDLL, blocks: dict[int, memoryview]) -> None:
    for block in blocks.values():
        block.release()  # So that a late read raises, and does not crash.
    library.retro_unload_game()
    library.retro_deinit()
    _ctypes.dlclose(library._handle)
