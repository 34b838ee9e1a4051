"""PyBoy's save states, field by field, so that those of older releases can be read and brought up to date.

PyBoy 2.8 means to load them itself, but expects fields that they never had.
"""

import struct
from typing import NamedTuple

from ch_ray.envs.consoles.protocol import unbanked

FORMAT = 29
"""Of PyBoy 2.8."""
OLD_FORMATS = (9, 10, 11, 12, 14, 15)
"""Of PyBoy 1.6 to 2.7."""

_LINE, _LINES, _FIRST_BLANK_LINE = 456, 154, 144
_PIXELS = 160 * 144
_BANK = 0x2000


class _Field(NamedTuple):
    name: str
    size: int
    first: int = 0
    last: int = FORMAT
    """The formats that have it."""


def _head(colour: bool) -> list[_Field]:
    """All that comes before the sound."""
    return [
        _Field("format", 1),
        _Field("boot_rom", 1),
        _Field("key0", 1, 16),
        _Field("key1", 1),
        _Field("double_speed", 1),
        _Field("colour", 1),
        _Field("hdma", 10 * colour),
        _Field("registers", 13),
        _Field("interrupt_delay", 1, 19),
        _Field("interrupts", 5),
        _Field("cycles", 8, 12),
        _Field("oam_dma", 12, 19),
        _Field("video_ram", 0x2000 + 0xA0),
        _Field("lcd_control", 4),
        _Field("lcd_status", 1),
        _Field("line", 1),
        _Field("scrolling", 5),
        _Field("object_priority", 1, 16),
        _Field("scanlines", 720, 11),
        _Field("lcd_colour", 1),
        _Field("downgraded", 1, 17),
        _Field("lcd_speed", 1),
        _Field("lcd_flags", 3, 13),
        _Field("lcd_cycles", 8, 12),
        _Field("lcd_clock", 17),
        _Field("lcd_transition", 1, 16),
        _Field("colour_video", (0x2000 + 1 + 2 * (4 + 64)) * colour),
    ]


def _middle(colour: bool) -> list[_Field]:
    """All between the sound and the cartridge's RAM."""
    return [
        _Field("scanlines", 720, 0, 10),
        _Field("old_screen", 4 * _PIXELS, 0, 9),
        _Field("screen", 5 * _PIXELS, 10),
        _Field("window", 1, 18),
        _Field("work_ram", 0x8000 if colour else 0x2000),
        _Field("ports", 0x60 + 0x4C),
        _Field("high_ram", 0x7F),
        _Field("colour_ports", 0x34, 0, 15),
        _Field("work_bank", 1, 16),
        _Field("timer_counts", 6),
        _Field("timer_control", 2),
        _Field("timer_reload", 1, 20),
        _Field("timer_cycles", 8, 12),
        _Field("timer_due", 8, 13),
        _Field("mapper", 4),
    ]


_TAIL = [_Field("joypad", 2), _Field("serial", 36, 15), _Field("super_game_boy", 0x288B, 23)]

_CARRIED = (
    *("boot_rom", "key1", "double_speed", "hdma", "registers", "interrupts", "video_ram", "lcd_control"),
    *("scrolling", "colour_video", "screen", "work_ram", "ports", "high_ram", "timer_control"),
    *("mapper", "cartridge_ram"),
)
"""What means the same in every format."""


def fields_of(state: bytes) -> dict[str, bytes] | None:
    """In the order in which they are stored. None for what is not a whole state of a known format."""
    if len(state) < 4 * _PIXELS or (version := state[0]) not in (*OLD_FORMATS, FORMAT):
        return None
    colour = bool(state[5 if version == FORMAT else 4])
    head, middle, tail = (
        [(name, size) for name, size, first, last in part if first <= version <= last]
        for part in (_head(colour), _middle(colour), _TAIL)
    )
    # On a Game Boy Color, the boot ROM takes the colour out of the picture for a cartridge that has none.
    downgraded = colour and _cut(state, head).get("downgraded") == b"\1"
    if downgraded:
        head[-1] = ("colour_video", 0)
    sound = 0
    if version >= 14:
        (samples,) = struct.unpack_from("<Q", state, sum(size for _, size in head) + 8)
        sound = 2 * (samples + 1) + (422 if version == FORMAT else 353)
    rest = len(state) - sound - sum(size for _, size in (*head, *middle, *tail))
    if version == 15 and rest % 2:
        # PyBoy 2.7 added a byte of sound and kept the format's number. All else that varies is even.
        sound, rest = sound + 1, rest - 1
    banks, extra = divmod(rest, _BANK)
    # What a mapper adds: nothing, MBC1's registers, MBC5's rumble, or a clock.
    if banks not in (1, 4, 8, 16) or extra not in ((0, 1, 2, 33) if version == FORMAT else (0, 2, 6, 10)):
        return None
    cartridge = [("cartridge_ram", banks * _BANK), ("mapper_extra", extra)]
    fields = _cut(state, [*head, ("sound", sound), *middle, *cartridge, *tail])
    return fields if fields["lcd_colour"][0] + downgraded == fields["colour"][0] else None


def _cut(state: bytes, sizes: list[tuple[str, int]]) -> dict[str, bytes]:
    fields, at = {}, 0
    for name, size in sizes:
        fields[name], at = state[at : at + size], at + size
    return fields


def upgrade(old: dict[str, bytes], fresh: dict[str, bytes]) -> bytes:
    """`fresh` is a state of the same cartridge in today's format. It gives the sound, link port and clocks.

    Memory, registers and banks are exact. The picture begins its line again, and no button is down.
    """
    divider, count, fraction = old["timer_counts"][:3]
    changed = {name: old[name] for name in _CARRIED if name in old} | _beam(old)
    changed |= {
        "interrupt_delay": bytes(1),
        "oam_dma": bytes(12),
        "lcd_speed": old["double_speed"],
        "work_bank": bytes([old["colour_ports"][0x24] & 7]),
        # The divider's fraction is now the low half of a counter that holds both.
        "timer_counts": bytes([divider, count, fraction, divider, 0, 0]),
        "timer_reload": bytes(1),
        "timer_due": bytes(8),
    }
    if len(old["mapper_extra"]) == len(fresh["mapper_extra"]):
        changed["mapper_extra"] = old["mapper_extra"]
    return b"".join((fresh | changed).values())


def _beam(old: dict[str, bytes]) -> dict[str, bytes]:
    """Releases time a line differently, but agree on how one begins."""
    line = min(old["line"][0], _LINES - 1)
    if not old["lcd_control"][0] & 0x80:
        mode, lasts, then = 0, _LINE * _LINES, 2
    elif line < _FIRST_BLANK_LINE:
        mode, lasts, then = 2, 80, 3
    else:
        mode, lasts, then = 1, _LINE, 1
    return {
        "line": bytes([line]),
        "lcd_status": bytes([old["lcd_status"][0] & 0xFC | mode]),
        "lcd_flags": bytes(3),
        "lcd_clock": struct.pack("<QQB", line * _LINE, line * _LINE + lasts, then),
        "lcd_transition": bytes(1),
    }


class Dump:
    """A Game Boy's `Memory`, from its work RAM and whatever else is at hand. The rest reads as zeros."""

    def __init__(self, work: bytes, high: bytes = b"", cartridge: bytes = b"", bank: int = 1) -> None:
        self._work, self._high, self._cartridge, self._bank = work, high, cartridge, bank

    def byte(self, address: int) -> int:
        bank, at = unbanked(address)
        if 0xA000 <= at < 0xC000:
            data, index = self._cartridge, (bank or 0) * _BANK + at - 0xA000
        elif 0xC000 <= at < 0xE000:
            upper = max(self._bank if bank is None else bank, 1) if len(self._work) > _BANK else 1
            data, index = self._work, at - 0xC000 + (0x1000 * (upper - 1) if at >= 0xD000 else 0)
        else:
            data, index = self._high, at - 0xFF80
        return data[index] if 0 <= index < len(data) else 0

    def read(self, address: int, count: int) -> bytes:
        return bytes(map(self.byte, range(address, address + count)))


def memory_of(data: bytes) -> Dump | None:
    """Of a PyBoy state, of work RAM (one bank or all eight, then perhaps high RAM), or of all 64 KB."""
    if fields := fields_of(data):
        bank = fields["work_bank"][0] if "work_bank" in fields else fields["colour_ports"][0x24]
        return Dump(fields["work_ram"], fields["high_ram"], fields["cartridge_ram"], bank & 7)
    if len(data) == 0x10000:
        return Dump(data[0xC000:0xE000], data[0xFF80:], data[0xA000:0xC000])
    work = next((size for size in (0x2000, 0x8000) if len(data) - size in (0, 0x7F)), None)
    return Dump(data[:work], data[work:]) if work else None
