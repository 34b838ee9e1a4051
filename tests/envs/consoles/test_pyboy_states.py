"""The states in states.zip were written by seven older releases of PyBoy."""

import io
import struct
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from ch_ray.envs.consoles.gameboy import GameBoy
from ch_ray.envs.consoles.protocol import banked
from ch_ray.envs.consoles.pyboy_state import FORMAT, OLD_FORMATS, fields_of, memory_of
from ch_ray.envs.protocol import StaleSnapshotError
from tests.envs.pebble import CLOCK, COUNT, FRAMES, TICKS, pebble

with ZipFile(Path(__file__).parents[1] / "pebble" / "states.zip") as archive:
    STATES = {name.removesuffix(".state"): archive.read(name) for name in archive.namelist()}


def test_there_is_a_state_of_every_format():
    assert {state[0] for state in STATES.values()} == set(OLD_FORMATS)


@pytest.mark.parametrize("name", STATES)
def test_a_game_plays_on_from_an_old_state(name):
    rom = pebble(colour=True, kind=0x1B) if name.startswith("colour") else pebble()
    dump = memory_of(STATES[name])
    assert dump.byte(COUNT) == dump.byte(banked(0, 0xA000)) == 3
    with closing(GameBoy(rom)) as console:
        console.load_foreign(STATES[name])
        assert console.read(0xC000, 0x2000) == dump.read(0xC000, 0x2000)
        console.run(60)
        assert (console.byte(FRAMES) - dump.byte(FRAMES)) % 256 == 60
        assert (console.byte(TICKS) - dump.byte(TICKS)) % 256 in (15, 16, 17)
        console.run(2, holding="RIGHT")
        console.run(2)
        assert console.byte(COUNT) == console.byte(banked(0, 0xA000)) == 4


def test_a_state_of_todays_pyboy_is_read_in_every_bank():
    with closing(GameBoy(pebble(colour=True))) as console:
        console.run(130)
        console.write(banked(6, 0xD123), b"six")
        console.write(0xFF90, b"high")
        state = console.save()
    assert state[0] == FORMAT
    assert memory_of(state).read(banked(6, 0xD123), 3) == b"six" != memory_of(state).read(0xD123, 3)
    assert memory_of(state).read(0xFF90, 4) == b"high"


def test_a_state_that_is_cut_short_or_of_another_cartridge_is_refused():
    with closing(GameBoy(pebble())) as console:
        with pytest.raises(StaleSnapshotError, match="not a whole state"):
            console.load_foreign(STATES["clock-2.5.2"][:-1000])
        with pytest.raises(StaleSnapshotError, match="another cartridge"):
            console.load_foreign(STATES["colour-2.5.2"])
        in_a_far_bank = fields_of(STATES["clock-2.5.2"]) | {"mapper": bytes([60, 0, 1, 0])}
        with pytest.raises(StaleSnapshotError, match="another cartridge"):
            console.load_foreign(b"".join(in_a_far_bank.values()))


@pytest.mark.parametrize("kind", [0x03, 0x10, 0x1B])
def test_todays_state_of_another_mapper_is_refused(kind):
    with (
        closing(GameBoy(pebble(kind=kind))) as other,
        closing(GameBoy(pebble(kind=0x13))) as console,
        pytest.raises(StaleSnapshotError, match="another cartridge"),
    ):
        console.load_foreign(other.save())


def test_a_state_of_a_plain_cartridge_on_a_game_boy_color_is_read_and_refused_for_what_it_is():
    with closing(GameBoy(pebble())) as console:
        from pyboy import PyBoy

        forced = PyBoy(io.BytesIO(pebble()), window="null", sound_emulated=False, cgb=True)
        forced.tick(200, False, False)
        forced.save_state(state := io.BytesIO())
        assert memory_of(state.getvalue()).byte(FRAMES) == forced.memory[FRAMES] > 0
        forced.stop(save=False)
        with pytest.raises(StaleSnapshotError, match="force another console"):
            console.load_foreign(state.getvalue())


def test_the_clock_is_the_same_on_another_day(capfd):
    with closing(GameBoy(pebble())) as console:
        console.run(300)
        fields = fields_of(console.save())
        (saved_at,) = struct.unpack("d", fields["mapper_extra"][-8:])
        fields["mapper_extra"] = fields["mapper_extra"][:-8] + struct.pack("d", saved_at - 3 * 86400)
        three_days_old = b"".join(fields.values())
        console.load(three_days_old)
        console.run(300)
        assert console.read(CLOCK, 4) == bytes(4)
    assert capfd.readouterr().out == "", "it would corrupt JSON and MCP"

    from pyboy import PyBoy

    plain = PyBoy(io.BytesIO(pebble()), window="null", sound_emulated=False, log_level="CRITICAL")
    plain.load_state(io.BytesIO(three_days_old))
    plain.tick(2, False, False)
    assert plain.memory[CLOCK + 3] == 3, "left to itself, PyBoy follows the wall clock"
    plain.stop(save=False)
