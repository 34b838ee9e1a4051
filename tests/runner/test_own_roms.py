"""Whole runs of cartridges that a user brings."""

import io
import re

import pytest

from ch_ray import api
from ch_ray.envs.games.lantern.opening import cartridge
from ch_ray.errors import RunError, UsageError
from ch_ray.launch import check
from ch_ray.refiner.signatures import find_failures
from ch_ray.runner import vetting
from ch_ray.settings import read_settings
from tests.envs.games.wick import WALLS_FOR_FLOOR, wick
from tests.envs.pebble import pebble
from tests.playing import Run, press, scripted, served

LEAVE = scripted(press("DOWN", "LEFT"), press("LEFT", "LEFT", "DOWN"))
PRICED = ("model.price.input=1", "model.price.output=1")


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    """The games that the check has played."""
    played, try_out = [], vetting.try_out
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(vetting, "_passed", set())
    monkeypatch.setattr(
        vetting, "try_out", lambda game, *more: (played.append(game), try_out(game, *more))[1]
    )
    return played


def test_the_documented_game_is_played_resumed_forked_and_replayed_with_only_its_hash(
    play, serve, ch, tmp_path
):
    game, rom = wick(tmp_path, ("    pace=", "    revisions={'0': 'none'},\n    pace="))
    (symbols := tmp_path / "wick.sym").write_text("00:cfc5 player\n")
    given = (game, f"symbols={symbols}", "harness=minimal", "checkpoint_every=1", "seed=5")
    first = play(LEAVE, *given, rom, "limits.steps=1", out="a")
    assert "not a known revision" in first.status.warnings[0]
    assert "lacks map, grid" in first.status.warnings[1]
    assert "y=4" in first.steps[0].observation

    symbols.unlink()
    moved = (tmp_path / "wick.gb").rename(tmp_path / "moved.gb")
    assert re.search("wick.gb is gone. Give rom=", ch("replay", first.path)[2])
    (tmp_path / "wick.gb").write_bytes(cartridge(1))
    with pytest.raises(UsageError, match=r"is not the ROM that .* began with"):
        play(LEAVE, *given, rom, "limits.steps=2", out="a")
    assert ch("replay", first.path, f"rom={moved}")[0] == 0
    resumed = play(LEAVE, *given, f"rom={moved}", "limits.steps=2", out="a")
    assert [each.name for each in resumed.status.milestones] == ["outside"]
    assert resumed.status.state_hash in ch("replay", first.path)[1]

    url = f"model.base_url={serve(LEAVE).url('openai')}"
    fork = api.fork(first.path, 1, url, f"rom={moved}", "limits.steps=2", f"out={tmp_path / 'b'}")
    assert fork.state_hash == resumed.status.state_hash
    for file in (file for out in "ab" for file in (tmp_path / out).rglob("*") if file.is_file()):
        assert cartridge(0)[0x200:0x300] not in file.read_bytes(), file


def test_a_new_rom_is_checked_once_and_only_before_money_is_spent(serve, tmp_path, trials):
    given = [*wick(tmp_path), *served(serve(LEAVE))]
    check(read_settings(given))
    check(read_settings([*given, *PRICED]), need_key=False)
    assert not trials
    for seed in range(2):
        check(read_settings([*given, *PRICED, f"seed={seed}"]))
        vetting._passed.clear()
    assert len(trials) == 1
    wick(tmp_path, WALLS_FOR_FLOOR)
    with pytest.raises(RunError, match=r"failed its check.*check_rom=false"):
        api.run(*given, *PRICED, f"out={tmp_path / 'out'}")
    assert not (tmp_path / "out").exists()
    check(read_settings([*given, *PRICED, "check_rom=false"]))
    assert len(trials) == 2


def test_the_doctor_reports_a_right_map_and_a_wrong_one(ch, tmp_path):
    status, out, _ = ch("doctor", *wick(tmp_path), "model=relay")
    assert status == 0
    assert re.search(r"(?s)ok +map +300 steps.*SHA-1 \w{40}.*PyBoy.*Map 0, Map 1", out)
    status, out, _ = ch("doctor", *wick(tmp_path, WALLS_FOR_FLOOR), "model=relay")
    assert status == 1
    assert re.search(r"(?s)FAIL +map.*mismatch +DOWN from Map 0.*the game blocked.* I ", out)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (("def scene", "def seen"), "no attribute 'scene'"),
        (('read("party_count")', 'read("it")'), "KeyError: 'it'"),
    ],
)
def test_a_slip_in_a_scene_or_a_milestone_gets_one_line_before_the_run_begins(slip, cause, ch, tmp_path):
    given = (*wick(tmp_path, slip), "model=relay")
    status, _, errors = ch("run", *given, "cluster=inline", f"out={tmp_path / 'a'}")
    assert (status, errors.count("\n"), cause in errors, (tmp_path / "a").exists()) == (2, 1, True, False)
    status, report, _ = ch("doctor", *given)
    assert (status, cause in report) == (2, True)


def test_any_cartridge_is_played_from_frames_alone(play, ch, tmp_path):
    (rom := tmp_path / "p.gb").write_bytes(pebble())
    given = ("game=gameboy", f"rom={rom}", "harness=minimal", "stall_warning=3")
    script = scripted(*[press("RIGHT")] * 3, then=press("A"))
    moving = play(script, *given, "limits.steps=4", out="a")
    assert not moving.status.warnings
    assert not find_failures(moving.steps, (), moving.ledger.ground)
    assert moving.requests[-1].messages[-1].image
    stuck = play(script, *given, "limits.steps=9", out="a")
    assert (stuck.status.reason, stuck.status.milestones_total) == ("limits.steps=9 was reached", 0)
    assert "no progress" in stuck.status.warnings[0]
    assert "stuck at screen" in find_failures(stuck.steps, (), stuck.ledger.ground)[0].subject
    assert "PEBBLE" in (stuck.path / "report.html").read_text()
    assert ch("replay", stuck.path)[0] == 0
    assert "is sent none" in ch("run", *given, "model=tiny", "--dry-run")[2]


def test_a_person_saves_a_state_that_a_run_begins_from(ch, tmp_path, monkeypatch):
    (rom := tmp_path / "p.gb").write_bytes(pebble())
    given, state = ("game=gameboy", f"rom={rom}"), tmp_path / "two.state"
    assert "is not a snapshot" in ch("play", *given, "--save", rom)[2]
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("sys.stdin", io.StringIO("RIGHT RIGHT\nRIGHT\n"))
    assert ch("play", *given, "checkpoint_every=2", f"out={tmp_path / 'a'}", "--save", state)[0] == 0
    status = api.run(
        *given, f"state={state}", "model=relay", "cluster=inline", "limits.steps=0", f"out={tmp_path / 'b'}"
    )
    assert status.state_hash == Run(tmp_path / "a").status.state_hash
