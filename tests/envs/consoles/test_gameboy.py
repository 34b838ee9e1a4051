from contextlib import closing

import pytest

from ch_ray.envs.consoles.gameboy import GameBoy
from ch_ray.envs.consoles.protocol import banked
from ch_ray.envs.games.lantern.opening import cartridge
from tests.processes import ch


@pytest.fixture
def console():
    with closing(GameBoy(cartridge(0))) as console:
        console.run(200, draw=True)
        yield console


def test_memory_reads_back_what_was_written(console):
    console.write(0xDE00, b"wick")
    assert console.read(0xDE00, 4) == b"wick"
    assert console.byte(0xDE01) == ord("i")
    assert console.read(0xDE00, 0) == b""
    assert b"wick" in console.ram()


def test_loading_a_state_brings_back_the_ram_and_the_screen(console):
    state, ram, screen = console.save(), console.ram(), console.screen()
    console.run(2, holding="START")
    console.run(10, draw=True)
    assert console.screen() != screen
    console.load(state)
    assert (console.ram(), console.screen()) == (ram, screen)


def test_its_identity_depends_on_the_cartridge(console):
    with closing(GameBoy(cartridge(1))) as other:
        assert other.identity != console.identity


def test_a_bank_of_work_ram_is_read_whichever_is_switched_in():
    console = GameBoy(cartridge(0))
    before = console.ram()
    console.write(0xFF70, b"\x05")
    console.write(0xDFFE, b"ab")
    console.write(0xFF70, b"\x01")
    assert console.read(banked(5, 0xDFFE), 2) == b"ab" != console.read(0xDFFE, 2)
    assert console.byte(banked(5, 0xDFFF)) == ord("b")
    assert console.ram() != before
    assert len(before) == 0x8000 + 0x7F


def test_one_that_a_mistake_leaves_open_says_nothing_as_python_exits(tmp_path):
    said = ch("run", "goal=nope", "player=random", "harness=minimal", f"out={tmp_path}").stderr
    assert (said.startswith("ch: goal=nope"), said.count("\n")) == (True, 1), said
