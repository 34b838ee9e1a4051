import gzip
import json
import zlib
from pathlib import Path

import pytest

from ch_ray.envs.consoles.pyboy_state import fields_of
from ch_ray.envs.games.red import RED
from tests.envs.consoles.test_pyboy_states import STATES
from tests.envs.pebble import pebble

DATA = Path(__file__).parents[3] / "shared" / "data"


def assert_holds(found, expected, where):
    """`found` may have more keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}[{number}]")
    else:
        assert found == expected, where


@pytest.mark.parametrize("game", ["red", "crystal", "emerald"])
def test_every_real_state_decodes_to_what_is_expected(game, ch):
    if not (DATA / game).is_dir():
        pytest.skip(f"no shared data: {DATA / game} has real states")
    expected = json.loads((DATA / game / "expected.json").read_text())
    files = {file.name.partition(".")[0]: file for file in (DATA / game).glob("*.gz")}
    assert files.keys() == expected.keys()
    for name, file in files.items():
        status, out, errors = ch("inspect", file, "--game", game, "--json")
        assert (status, errors) == (0, "")
        assert_holds(json.loads(out), expected[name], name)


def test_every_form_of_the_same_memory_reads_the_same(ch, tmp_path):
    (game := tmp_path / "mine.py").write_text(
        "from dataclasses import replace\n"
        "from ch_ray.envs.games import red\n"
        "def inspect(memory, _): return {'counts': [{'now': memory.byte(0xC000)}], 'on': True}\n"
        "MINE = replace(red.RED, inspect=inspect)"
    )
    state = STATES["clock-2.5.2"]
    work = fields_of(state)["work_ram"]
    snapshot = b"snapshot 1, PyBoy 2.5.2, ROM 0\n" + zlib.compress(b"{}\0" + state)
    for data in (state, gzip.compress(state), snapshot, work, work * 4, bytes(0xC000) + work + bytes(0x2000)):
        (tmp_path / "file").write_bytes(data)
        assert ch("inspect", tmp_path / "file", "--game", game) == (0, "counts  now 3\non      yes\n", "")


WRONG = {
    "is a Game Boy ROM": pebble,
    "is a Game Boy Advance's memory": lambda: bytes(0x48000),
    "of an unknown kind, or truncated": lambda: STATES["clock-2.5.2"][:-7],
    "damaged archive": lambda: gzip.compress(bytes(0x2000))[:-9],
}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_file_gets_one_line(words, ch, tmp_path):
    (tmp_path / "file").write_bytes(WRONG[words]())
    status, out, errors = ch("inspect", tmp_path / "file", "--game", "red")
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_the_memory_of_another_game_is_refused_and_that_of_none_is_doubted(ch, tmp_path):
    ram, file = bytearray(0x2000), tmp_path / "file"
    file.write_bytes(ram)
    status, _, errors = ch("inspect", file, "--game", "red")
    assert (status, "holds no game of Pokemon Red that has begun" in errors) == (0, True)
    for count in ("wPartyCount", "wNumBagItems"):
        ram[RED.symbols[count].address - 0xC000 + 1] = 0xFF
    file.write_bytes(ram)
    assert ch("inspect", file, "--game", "red")[::2] == (0, "")
    for game in ("yellow", "crystal"):
        status, out, errors = ch("inspect", file, "--game", game)
        assert (status, out, errors.endswith("Did you mean --game red or blue?\n")) == (2, "", True)
