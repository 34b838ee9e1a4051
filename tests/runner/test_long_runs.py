"""What a run meets only in time: a stall, a new model version, compaction, and a full disk."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ch_ray.bench.server.gemini import Gemini
from ch_ray.cli.main import main
from ch_ray.models.protocol import Assistant
from tests.playing import press, scripted, served, step_of

STUCK = scripted(
    press("LEFT"), press("B"), press("B"), press("B"), press("B"), press("B"), press("RIGHT", "RIGHT")
)


def test_a_stall_is_shown_ends_the_run_if_asked_and_is_forgotten_once_it_is_over(
    play, serve, tmp_path, capsys
):
    def patient(request):
        """A run this short would otherwise end before the live display has looked at it."""
        deadline = time.monotonic() + 30
        while step_of(request) == 5 and "warning: " not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.02)
        return STUCK(request)

    screen, settings = sys.stdout, ["harness=minimal", "stall_warning=3", "limits.steps=7"]
    command = ["run", *served(serve(patient)), "cluster=inline", *settings, f"out={tmp_path / 'a'}"]
    assert main([*command, "limits.stalled_steps=4"]) == 0
    warning = "no progress: no new milestone, cell or text since step 1"
    assert f"warning: {warning}" in capsys.readouterr().out
    assert warning in (tmp_path / "a" / "report.html").read_text()
    main(["status", str(tmp_path / "a"), "--json"])
    status = json.loads(capsys.readouterr().out)
    assert (status["steps"], status["stalled_steps"], status["warnings"]) == (5, 4, [warning])
    assert status["reason"].startswith("limits.stalled_steps=4 was reached")
    status = play(STUCK, *settings, out="a").status
    assert (status.steps, status.stalled_steps, status.warnings) == (7, 0, ())


def test_a_new_version_of_the_providers_model_is_flagged(play, monkeypatch):
    assert play(scripted(), "limits.steps=1", out="a", provider="gemini").status.warnings == ()
    reply = Gemini.reply

    def upgraded(*arguments):
        response = reply(*arguments)
        response.body["modelVersion"] += "-002"
        return response

    monkeypatch.setattr(Gemini, "reply", upgraded)
    run = play(scripted(), "limits.steps=3", out="a", provider="gemini")
    [warning] = run.status.warnings
    assert warning.endswith("gemini-3-flash-preview, then gemini-3-flash-preview-002")
    assert "then gemini-3-flash-preview-002" in (run.path / "report.html").read_text()


@pytest.mark.parametrize(
    ("provider", "field"), [("gemini", b'"thoughtSignature"'), ("anthropic", b'"signature"')]
)
def test_thought_signatures_survive_compaction_and_resume(serve, tmp_path, provider, field):
    # The server refuses a signature that is not the one that it gave.
    server, resumed = serve(scripted()), []
    settings = [*served(server, provider), "cluster=inline", "harness=minimal", "model.context_tokens=3000"]
    for steps in (2, 7, 8, 14):
        resumed.append(len(server.requests))
        assert main(["run", *settings, f"limits.steps={steps}", f"out={tmp_path}"]) == 0
    turns = [sum(isinstance(each, Assistant) for each in request.messages) for request in server.requests]
    compacted = turns.index(0, 1)
    assert any(turns[first] for first in resumed if first > compacted)
    assert [body.count(field) for body in server.bodies] == turns


ALONE = ["unshare", "--map-root-user", "--mount"]


@pytest.mark.parametrize("how", ["gradually", "at once"])
def test_a_full_disk_stops_the_run_in_one_line_and_room_continues_it(play, tmp_path, how):
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]
    if sys.platform != "linux" or subprocess.run([*ALONE, *mount], capture_output=True).returncode:
        pytest.skip("needs Linux, and the right to mount a tmpfs in a namespace of its own")
    inside = [sys.executable, "-m", "tests.runner.small_disk", tmp_path, how]
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"'
    done = subprocess.run(
        [*ALONE, "sh", "-c", script, tmp_path, *inside],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    cause = "is nearly full" if how == "gradually" else "No space left on device"
    assert [cause in line and "the same command continues" in line for line in done.stderr.splitlines()] == [
        True
    ] * 2
    assert seen["exits"] == [1, 1, 0]
    # Only a reply that was on its way when the disk filled is asked for again.
    assert seen["requests"] == [3, 3, 6 if how == "gradually" else 7]
    assert seen["state_hash"] == play(scripted(), "limits.steps=6").status.state_hash
