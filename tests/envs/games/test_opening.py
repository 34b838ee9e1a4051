"""ROMs, states and symbols as users have them. Every ROM here is Pebble, under some header."""

import gzip
import io
import re
from contextlib import closing
from dataclasses import replace
from hashlib import sha1
from zipfile import ZipFile

import pytest

from ch_ray.envs.catalog import open_environment
from ch_ray.envs.games.game import Pace
from ch_ray.envs.games.lantern.opening import cartridge
from ch_ray.envs.games.opening import open_title
from ch_ray.envs.games.reader import Area
from ch_ray.envs.games.symbols import Symbol, read_symbols
from ch_ray.envs.games.title import Goal, Title
from ch_ray.envs.games.titles import find_title
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError
from tests.envs.consoles.advance.build import probe
from tests.envs.consoles.test_pyboy_states import STATES
from tests.envs.games.wick import EXAMPLE, wick
from tests.envs.pebble import COUNT, LUCK, pebble


class Counts:
    def __init__(self, memory, rom, symbols):
        self.byte = lambda name: memory.byte(symbols[name].address)

    def settled(self):
        return True

    def area(self):
        return Area("", (), (), ())


PEBBLE = Title(
    "Pebble",
    "gb",
    ("PEBBLE",),
    Counts,
    {f"at_{n}": Goal(f"Count to {n}.", lambda reader, n=n: reader.byte("count") == n) for n in range(1, 6)},
    "Press RIGHT.",
    Pace(2, 2, 2),
    symbols={"count": Symbol(0, COUNT), "luck": Symbol(0, LUCK)},
)


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def settings(tmp_path):
    """Bytes become files."""

    def make(**given):
        for name, value in given.items():
            if isinstance(value, bytes):
                (tmp_path / name).write_bytes(value)
                given[name] = str(tmp_path / name)
        return EnvSettings(**given)

    return make


@pytest.fixture
def opened(settings):
    known = replace(PEBBLE, revisions={sha1(pebble()).hexdigest(): "the first"})
    return lambda **given: open_title(known, settings(**{"game": "pebble", "rom": pebble()} | given))


def test_a_rom_is_known_by_its_hash_however_it_is_packed(opened):
    packed = zipped({"read me.txt": "hi", "__MACOSX/._p.GB": "twin", "roms/p.GB": pebble()})
    for rom in (pebble(), gzip.compress(pebble()), packed):
        game, _ = opened(rom=rom)
        assert (game.rom, game.warnings) == (pebble(), ())
    [warning] = opened(rom=pebble(b"PEBBLE II"))[0].warnings
    assert "not a known revision of Pebble" in warning


def test_a_hack_with_its_own_header_is_read_through_its_symbols(opened):
    game, _ = opened(rom=pebble(b"GRAVEL"), symbols=f"00:{LUCK:04x} count\n".encode())
    game.act("RIGHT")
    assert game.reader.byte("count") == game.reader.byte("luck") > 1
    assert "lacks luck" in game.warnings[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_forms_of_symbol_file_are_read(encoding):
    lines = [
        "01:D35E wMap ; here",
        "; a comment",
        "02024284 g 00000258 gParty",
        "03000f2c sLock",
        "12 CONSTANT",
    ]
    lines += ["08000010 l 00000004 sTwice", "08500010 l 00000004 sTwice"]
    found, warnings = read_symbols(
        "\r\n".join(lines).encode(encoding), {"sTwice": Symbol(0, 0x08500000)}, "it"
    )
    assert not warnings
    assert found == {
        "wMap": (1, 0xD35E),
        "gParty": (0, 0x02024284),
        "sLock": (0, 0x03000F2C),
        "sTwice": (0, 0x08500010),
    }


def test_every_kind_of_state_begins_in_the_middle_with_its_milestones_passed(opened):
    game, progress = opened()
    for _ in range(3):
        game.act("RIGHT")
    assert progress.met() == ["at_3"]
    battery = b"\3".ljust(0x8000, b"\0")
    for state in (game.snapshot(), gzip.compress(STATES["clock-2.5.2"]), battery, battery + bytes(48)):
        other, progress = opened(state=state)
        assert progress.met() == ["at_1", "at_2", "at_3"]
        other.act("RIGHT")
        assert progress.met()[-1] == "at_4"
    assert opened(state=game.snapshot())[0].state_hash() == game.state_hash()


def test_the_seed_changes_the_luck_even_from_a_state(opened):
    def luck(seed):
        game, _ = opened(seed=seed, state=STATES["clock-2.5.2"])
        game.act("RIGHT")
        return game.reader.byte("luck")

    assert luck(0) != luck(1) == luck(601)


WRONG = {
    "needs rom=FILE": lambda: {"rom": None},
    "holds POKEMON BLUE; game=pebble needs Pebble. Did you mean game=blue?": lambda: {
        "rom": pebble(b"POKEMON BLUE")
    },
    "Did you mean game=lantern?": lambda: {"rom": cartridge(0)},
    "game=gameboy plays it": lambda: {"rom": pebble(b"GRAVEL")},
    "is a Game Boy Advance ROM that holds PROBE": lambda: {"rom": probe(), "symbols": b"00:c000 count"},
    "holds 'a.gb', 'b.gb', and must hold one": lambda: {"rom": zipped({"a.gb": pebble(), "b.gb": pebble()})},
    "damaged archive": lambda: {"rom": zipped({"a.gb": pebble()})[:-30]},
    "unpacks to over the limit": lambda: {"rom": gzip.compress(bytes(33 << 20), 1)},
    "PyBoy cannot play: type 0xfc": lambda: {"rom": pebble(kind=0xFC)},
    "has no symbols": lambda: {"symbols": pebble()},
    "is of another game": lambda: {"symbols": b"00:c000 wOther"},
    "Nor is it this game's battery save, of 32,768 bytes": lambda: {"state": bytes(0x2001)},
    "it is of another cartridge": lambda: {"state": STATES["colour-2.5.2"]},
    "Did you mean rom=?": lambda: {"state": pebble()},
    "at or past the goal, at_2": lambda: {"state": STATES["clock-2.5.2"], "goal": "at_2"},
    "count_from=at_3 is not a milestone of this run": lambda: {"goal": "at_2", "count_from": "at_3"},
}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_file_is_refused_with_its_cause(words, opened):
    with pytest.raises(UsageError) as refusal:
        opened(**WRONG[words]())
    assert words in str(refusal.value)


def test_a_reader_that_raises_gets_one_line(ch, tmp_path):
    given = wick(tmp_path, ('"idle": 0xD93E', '"idol": 0xD93E'))
    status, _, errors = ch("run", *given, "model=relay", "--dry-run")
    assert status == 2
    assert re.fullmatch(r"ch: game=.* the reader failed at wick.py:\d+ with KeyError: 'idle'.*\n", errors)


def test_a_pokemon_rom_with_no_game_names_its_own(settings):
    with pytest.raises(UsageError, match=r"game=lantern needs Lantern.* Did you mean game=red\?"):
        open_environment(settings(rom=pebble(b"POKEMON RED")))


def test_an_advance_cartridge_is_played_from_frames_and_a_battery_save(settings):
    given = settings(game="gameboy", rom=zipped({"p.gba": probe()}), state=b"\x07".ljust(0x20000, b"\xff"))
    with closing(open_environment(given).environment) as game:
        before = game.place()
        game.act("L")
        assert game.place() == before
        game.act("RIGHT")
        assert game.place() != before
        assert game._console.byte(0x02000004) == 7


def test_an_advance_rom_that_ends_before_its_tables_is_refused(settings):
    with pytest.raises(
        UsageError, match="truncated: its 32,768 bytes end before the tables of Pokemon Emerald"
    ):
        open_environment(settings(game="emerald", rom=probe("POKEMON EMER")))


def test_a_games_file_may_be_utf_16(tmp_path):
    (tmp_path / "it.py").write_text(EXAMPLE, "utf-16")
    assert find_title(str(tmp_path / "it.py")).name == "Wick's Walk"


def test_a_game_is_found_in_a_file_a_module_or_an_entry_point(tmp_path, monkeypatch):
    wick(tmp_path)
    (tmp_path / "wick_module.py").write_text(EXAMPLE, "utf-8")
    (package := tmp_path / "wick-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: wick\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[ch_ray.games]\nwick = wick_module:WICK\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name in ("wick.py", "wick.py:WICK", "wick_module:WICK", "wick"):
        given = EnvSettings(game=name, rom="wick.gb")
        assert (given.played, open_environment(given).environment.spec.name) == ("wick", "Wick's Walk")


@pytest.mark.parametrize(
    ("game", "code", "words"),
    [
        ("it.py", "x = 1\nraise KeyError('oh')", "failed to load at line 2: KeyError: 'oh'"),
        ("it.py", "x = (", "SyntaxError"),
        ("it.py", "raise SystemExit(3)", "failed to load at line 1: SystemExit: 3"),
        ("it.py", EXAMPLE.replace('"gb"', '"gbc"'), "console is 'gbc'"),
        ("it.py", EXAMPLE.replace('("LANTERN",)', '["LANTERN"]'), "headers must be a tuple"),
        ("it.py", "x = 1", "does not name one Title"),
        ("it.py:WOCK", EXAMPLE, "it.py:WICK."),
        ("gone.py", "", "no such file"),
        ("no_such_module:IT", "", "No module named"),
        ("emerlad", "", "Did you mean emerald?"),
    ],
    ids=range(10),
)
def test_a_game_that_cannot_be_found_says_why(game, code, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it.py").write_text(code, "utf-8")
    with pytest.raises(UsageError) as refusal:
        open_environment(EnvSettings(game=game))
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            ('reader.read("party_count")', 'reader.place().location != "Map 0" and reader.read("typo")'),
            r"the milestone companion failed at wick.py:\d+ with KeyError: 'typo'",
        ),
        (
            ("menu=None", 'menu=None if self.place().location == "Map 0" else ["Yes"]'),
            r"the reader's scene\(\).menu gave a list in place of a Menu",
        ),
    ],
)
def test_a_late_fault_in_ones_own_game_is_one_line_from_the_doctor_and_from_a_run(ch, tmp_path, change, said):
    words = wick(tmp_path, change)
    status, output, _ = ch("doctor", *words, "model=relay")
    assert status
    assert re.search(said, output)
    status, _, errors = ch(
        "run", *words, "player=random", "harness=minimal", "cluster=inline", f"out={tmp_path / 'out'}"
    )
    assert status == 1
    assert re.fullmatch(f"ch: {said}.*\n", errors)


def test_the_doctor_opens_a_menu_and_names_the_line_that_asked_for_a_wrong_symbol(ch, tmp_path):
    words = wick(tmp_path, ("menu=None", 'menu=self.read("cursor") if mode == "menu" else None'))
    lines = (tmp_path / "wick.py").read_text("utf-8").splitlines()
    line = next(at for at, each in enumerate(lines, 1) if '"cursor"' in each)
    assert f"failed at wick.py:{line} with KeyError: 'cursor'" in ch("doctor", *words, "model=relay")[1]
