import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from ch_ray.cli.main import COMMANDS, main
from ch_ray.journal.code import code_version
from tests.manual import ROOT
from tests.playing import add, call, press, scripted, served
from tests.processes import CH


@pytest.fixture
def edited(play):
    rewrite = call(
        "process_skill",
        action="update",
        entries=[{"id": "hop", "code": "a = 1\nb = 3\n"}],
        reasoning="Mend b.",
    )
    return play(
        scripted(add("skill", id="hop", code="a = 1\nb = 2\n"), rewrite, add("memory", content="\x1b[2Jboo")),
        "limits.steps=3",
    )


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_each_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    assert re.search(r"examples?:\n  ch ", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("command", "group"),
    [("run", "model"), ("run", "harness"), ("sweep", "experiment"), ("colearn", "preset")],
)
def test_the_help_names_every_preset(command, group, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    words = set(re.findall(r"[\w-]+", capsys.readouterr().out))
    assert {file.stem for file in (ROOT / "conf" / group).glob("*.yaml")} - words == set()


def test_the_version_is_the_one_that_a_run_records(ch):
    assert ch("--version") == (0, f"ch_ray {code_version()}\n", "")


def test_status_counts_one_call_in_the_singular(ch, play):
    assert " for 1 call: " in ch("status", play(scripted(press("A")), "limits.steps=1").path)[1]


def test_status_has_the_promised_keys(ch, edited):
    status = json.loads(ch("status", edited.path, "--json")[1])
    promised = "state reason steps presses milestones harness_version model_calls tokens usd state_hash"
    assert set(promised.split()) <= set(status)
    assert set(status["tokens"]) == {"input", "cached", "output"}
    assert "finished: limits.steps=3 was reached" in ch("status", edited.path)[1]
    assert "is not running" in ch("stop", edited.path)[1]


def test_harness_show_log_and_diff(ch, edited):
    shown = json.loads(ch("harness", "show", edited.path, "1", "--json")[1])
    assert (shown["version"], shown["skills"]["hop"]["code"], shown["memories"], shown["modules"]) == (
        1,
        "a = 1\nb = 2\n",
        {},
        {},
    )
    assert re.search(r"v2 +step 2 +agent +~skill hop\n +Mend b\.", ch("harness", "log", edited.path)[1])
    assert "\n a = 1\n-b = 2\n+b = 3\n" in ch("harness", "diff", edited.path, 2)[1]
    assert "\n+b = 3\n" in ch("harness", "diff", edited.path)[1]
    assert "\n-b = 3\n" in ch("harness", "diff", edited.path, 3, 1)[1]
    assert r"\x1b[2Jboo" in ch("harness", "show", edited.path)[1]
    assert ch("harness", "diff", edited.path, 9)[::2] == (
        2,
        "ch: The run has no version 9: it has 0 to 3.\n",
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run limits.step=3", "limits.step is not a setting. Did you mean limits.steps?"),
        ("run steps=3", "Did you mean limits.steps or refiner.fit.steps"),
        ("run limits.steps=-1", "limits.steps is '-1': input should be greater than or equal to 0"),
        ("run limits.usd=nan", "limits.usd is 'nan'"),
        ("run refiner.every=0", "refiner.every"),
        ("run seed=0,1", "seed is '0,1'"),
        ("run view=all", "'local', 'explored' or 'full'"),
        ("run model=gemini-flsh", "Did you mean gemini-flash?"),
        ("run harness=", "Choose from:"),
        ("run model=gemini-flash", "GEMINI_API_KEY"),
        ("run game=lanturn", "Did you mean lantern?"),
        ("run task=chess", "`ch trinity tasks` lists the tasks"),
        ("run goal=moon", "not a milestone"),
        ("run agent.tools=[fly]", "agent.tools"),
        ("run model=gemini-flash model.base_url=http://127.0.0.1:9 limits.usd=0", "allows no call"),
        ("run minimal", "Write key=value"),
        ("run out=file", "it is a file"),
        ("run out=~nobody-here/a", "the home of an unknown user"),
        ("replay . --to ~nobody-here/a.gif", "the home of a user"),
        ("run out=file/inside", "cannot be used as a folder"),
        ("run --fast", "unrecognized arguments"),
        ("status nowhere", "there is no such folder"),
        ("status file", "is not a run"),
        ("stop .", "it has no journal"),
        ("report .", "it has no journal"),
        ("harness log .", "it has no journal"),
        ("fly", "invalid choice"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(ch, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    status, out, error = ch(*arguments.split())
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert words in error
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_terminal_gets_a_live_panel_and_then_the_summary(serve, tmp_path):
    server = serve(scripted(add("memory", id="[bold]x", content="x"), press("LEFT")))
    ours, theirs = pty.openpty()
    command = [*CH, "run", *served(server), "cluster=inline", "limits.steps=2", f"out={tmp_path}"]
    with subprocess.Popen(
        command, stdout=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    panel, _, summary = shown.decode().rpartition("╯")
    assert process.returncode == 0
    assert all(
        word in panel
        for word in ("Step", "Place", "Milestones", "Presses", "$0.0000", "version 1", "+memory [bold]x")
    )
    assert "report.html" in summary
