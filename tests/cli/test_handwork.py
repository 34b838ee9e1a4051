"""A person as Refiner."""

import io
import json
import re
import sys
import threading
from pathlib import Path

import pytest

from ch_ray.journal.folder import Folder
from ch_ray.journal.status import stored_status
from tests.playing import (
    DONE,
    Run,
    add,
    call,
    pass_of,
    press,
    role_of,
    scripted,
    served,
    skill,
    step_of,
    together,
    told,
)
from tests.processes import launched, wait_for

START = together(add("skill", id="hop", code="result = 1\n"), add("memory", id="door", content="North."))


def rewrite(text):
    return call("process_memory", action="update", entries=[{"id": "door", "content": text}])


def refiner(request):
    last, name, turn = pass_of(request)
    return add("memory", id=f"m{last}", content="The Refiner's.") if (name, turn) == ("memory", 1) else DONE


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Makes $EDITOR a Python script that has `path`."""

    def editor(code):
        (tmp_path / "an editor.py").write_text(
            f"import pathlib, sys\npath = pathlib.Path(sys.argv[1])\n{code}"
        )
        monkeypatch.setenv("EDITOR", f"'{sys.executable}' '{tmp_path / 'an editor.py'}'")

    return editor


def test_an_edit_by_hand_races_the_refiners_and_neither_is_lost(serve, ch, tmp_path):
    out, bundle = tmp_path / "run", tmp_path / "bundle"
    thinking, edited = threading.Event(), threading.Event()

    def script(request):
        if role_of(request) == "refiner":
            thinking.set()
        # The agent waits too, so that the Refiner's edits cannot fall due first.
        if role_of(request) == "refiner" or step_of(request) == 2:
            assert edited.wait(300)
        return scripted(START, refiner=refiner)(request)

    with launched(
        "run",
        *served(serve(script)),
        "refiner.warmup=1",
        "refiner.lag=3",
        "limits.steps=5",
        "refiner.every=999",
        f"out={out}",
    ) as process:
        assert thinking.wait(300)
        ch("harness", "export", out, bundle)
        (bundle / "memories" / "door.md").write_text("By hand.")
        (bundle / "skills" / "hop.py").unlink()
        assert ch("harness", "edit", out, "--from", bundle, "--wait", 0)[0] == 0
        edited.set()
        output = process.finish()
    run = Run(out)
    assert process.returncode == 0, output
    assert [version.author for version in run.ledger.lineage.versions[3:]] == ["person", "refiner"]
    assert {name: memory.content for name, memory in run.harness.memories.items()} == {
        "door": "By hand.",
        "m1": "The Refiner's.",
    }
    assert not run.harness.skills
    assert run.status.hand_edited
    assert "edited by hand" in (out / "report.html").read_text()


def test_a_live_runs_next_step_uses_the_edit(serve, ch, editor, tmp_path):
    server, out = serve(scripted(START)), tmp_path / "run"
    editor("(path / 'prompt.md').write_text('Mind the gap.')")
    with launched("run", *served(server), "cluster=inline", "refiner.enabled=false", f"out={out}"):
        wait_for(lambda: (status := stored_status(Folder(out))) and status.steps)
        said = ch("harness", "edit", out, "--wait", 120)[1]
        step = int(re.match(r"Version 3, after step (\d+): ~prompt\n", said)[1])
        wait_for(lambda: len(server.requests) > step)
    assert [request.system.endswith("Mind the gap.") for request in server.requests[step - 1 : step + 1]] == [
        False,
        True,
    ]


def test_a_clash_changes_nothing_and_keeps_the_persons_files(play, ch, tmp_path):
    script = scripted(START, rewrite("The agent's."))
    ch("harness", "export", play(script, "limits.steps=1", out="a").path, tmp_path / "bundle")
    (tmp_path / "bundle" / "memories" / "door.md").write_text("By hand.")
    run = play(script, "limits.steps=2", out="a")
    status, _, error = ch("harness", "edit", run.path, "--from", tmp_path / "bundle")
    assert (status, "memory door: the agent changed it first" in error) == (2, True)
    assert (Run(run.path).status.harness_version, Run(run.path).status.hand_edited) == (3, False)
    assert ch("harness", "edit", run.path, "--from", tmp_path / "bundle", "--force")[0] == 0
    assert Run(run.path).harness.memories["door"].content == "By hand."


def test_an_editor_that_fails_or_leaves_a_bad_file_loses_nothing(play, ch, editor):
    run = play(scripted(START), "limits.steps=1")
    editor("path.write_text(path.read_text() + '\\n')")
    assert ch("harness", "edit", run.path, "door")[1].startswith("Nothing changed.\nYour files are in")
    editor("sys.exit(3)")
    assert "exit status 3" in ch("harness", "edit", run.path)[2]
    editor("path.write_text('---\\nimportance: high\\n---\\nAn hour of work.')")
    status, _, error = ch("harness", "edit", run.path, "memory", "door")
    kept = Path(re.search(r"Your files are in (.*):", error)[1])
    assert (status, (kept / "memories" / "door.md").read_text()[-16:]) == (2, "An hour of work.")
    assert Run(run.path).status.harness_version == 2


def test_a_rollback_is_a_new_version_and_the_run_continues_with_it(play, ch):
    script = scripted(START, rewrite("South."))
    run = play(script, "limits.steps=2", out="a")
    assert ch("harness", "rollback", run.path, 1)[1] == "Version 4, after step 2: -memory door\n"
    run = play(script, "limits.steps=3", out="a")
    assert run.harness.hash == run.ledger.lineage.versions[1].hash
    assert "memory door is deleted" in told(run.requests[0])


def test_a_pin_keeps_agent_and_refiner_off_until_it_is_lifted(play, ch):
    def meddler(request):
        return (
            together(call("process_prompt", text="Mine."), rewrite("The Refiner's."))
            if pass_of(request)[2] == 1
            else DONE
        )

    unpin = call("process_memory", action="update", entries=[{"id": "door", "pinned": False, "content": "x"}])
    script = scripted(
        START,
        unpin,
        call("process_memory", action="delete", entries="door"),
        rewrite("Free."),
        refiner=meddler,
    )
    path = play(script, "limits.steps=1", "refiner.warmup=2", out="a").path
    assert [ch("harness", "pin", path, entry)[0] for entry in ("prompt", "memories/door", "dor")] == [0, 0, 2]
    run = play(script, "limits.steps=3", "refiner.warmup=2", out="a")
    assert run.status.harness_version == 4
    assert all("a person has pinned it" in run.outcome(step).text for step in (2, 3))
    assert "pinned: leave it" in told(run.asked("refiner")[0])
    ch("harness", "pin", path, "door", "--off")
    assert (
        play(script, "limits.steps=4", "refiner.warmup=2", out="a").harness.memories["door"].content
        == "Free."
    )


def test_proposals_wait_for_a_verdict_while_the_agent_plays_on(play, ch):
    settings = ("refiner.review=true", "refiner.warmup=1", "refiner.every=2")
    run = play(scripted(refiner=refiner), *settings, "limits.steps=4", out="a")
    assert (run.status.steps, run.status.harness_version, run.status.proposals) == (4, 0, 2)
    assert [each["id"] for each in json.loads(ch("harness", "review", run.path, "--json")[1])] == [1, 2]
    assert "+The Refiner's." in ch("harness", "review", run.path)[1]
    assert ch("harness", "review", run.path, "--reject", 1, "-m", "Too vague.")[1] == "Rejected.\n"
    assert "+memory m3" in ch("harness", "review", run.path, "--accept", 2)[1]
    assert ch("harness", "review", run.path, "--accept", 1)[0] == 2

    run = play(scripted(refiner=refiner), *settings, "limits.steps=5", out="a")
    assert ([*run.harness.memories], run.status.hand_edited) == (["m3"], True)
    assert "A person rejected your edits to memory m1. Too vague." in told(run.asked("refiner")[0])


def test_a_recorded_game_is_shown_to_the_refiner_and_not_to_the_agent(play, ch, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("UP\nup\nSTART\nB\n"))
    assert ch("play", f"out={tmp_path / 'me'}")[0] == 0
    run = play(scripted(press("B")), f"refiner.demo={tmp_path / 'me'}", "refiner.warmup=1", "limits.steps=1")
    assert re.search(
        r"# A demonstration\n.*\nFrom Home \(\d,\d\): UP x2, START", run.asked("refiner")[0].system
    )
    assert "demonstration" not in run.asked("agent")[0].system


def test_one_folder_can_be_sent_again_and_again(play, ch, tmp_path):
    run, bundle = play(scripted(START), "limits.steps=1"), tmp_path / "bundle"
    ch("harness", "export", run.path, bundle, "--format", "authors")
    ch("harness", "export", run.path, bundle, "--force")
    door, extra = bundle / "memories" / "door.md", bundle / "memories" / "extra.md"
    extra.write_text("Extra.")
    for text in ("South.", "East.", "North."):
        door.write_text(text)
        assert ch("harness", "edit", run.path, "--from", bundle)[0] == 0
        assert Run(run.path).harness.memories["door"].content == text
    extra.unlink()
    assert "-memory extra" in ch("harness", "edit", run.path, "--from", bundle)[1]
    ch("harness", "export", run.path, bundle, "--format", "authors", "--force")
    assert not (bundle / "manifest.yaml").exists()


def test_a_bundle_from_elsewhere_deletes_nothing_unasked_and_pins_outlast_it_and_a_rollback(
    play, ch, tmp_path
):
    run = play(scripted(START), "limits.steps=1")
    ch("harness", "export", run.path, tmp_path / "old", "--format", "authors", "--version", 1)
    ch("harness", "pin", run.path, "hop")
    assert "lacks memory door" in ch("harness", "edit", run.path, "--from", tmp_path / "old")[2]
    assert ch("harness", "edit", run.path, "--from", tmp_path / "old", "--force")[1].endswith(
        ": -memory door\n"
    )
    assert ch("harness", "rollback", run.path, 2)[1].endswith(": +memory door\n")
    assert Run(run.path).harness.skills["hop"].pinned
    assert ch("harness", "export", run.path, "~nobody-here/x")[0] == 2


def test_a_proposal_that_clashes_goes_on_waiting(play, ch):
    def rewriter(request):
        last, name, turn = pass_of(request)
        return call("process_prompt", text=f"Playbook {last}.") if (name, turn) == ("prompt", 1) else DONE

    path = play(
        scripted(refiner=rewriter),
        "refiner.review=true",
        "refiner.warmup=1",
        "refiner.every=1",
        "limits.steps=2",
    ).path
    ch("harness", "review", path, "--accept", 1)
    assert "Changed since it was written: prompt" in ch("harness", "review", path)[1]
    assert (ch("harness", "review", path, "--accept", 2)[0], Run(path).status.proposals) == (2, 1)
    assert ch("harness", "review", path, "--accept", 2, "--force")[0] == 0
    assert Run(path).harness.prompt == "Playbook 2."


def test_a_skill_that_is_edited_while_it_is_cut_short_runs_afresh(serve, ch, editor, tmp_path):
    note = "tools.process_memory(action='add', entries=dict(id='{}', content='x'))\n"
    server = serve(scripted(skill(note.format("old") + "import time; time.sleep(100)")))
    command = ("run", *served(server), "cluster=inline", "limits.steps=1", f"out={tmp_path / 'run'}")
    editor(f"path.write_text({note.format('new')!r})")
    with launched(*command):
        wait_for(lambda: (status := stored_status(Folder(tmp_path / "run"))) and status.harness_version == 2)
        assert "mid-step" in ch("harness", "edit", tmp_path / "run", "it", "--wait", 0)[1]
        ch("stop", tmp_path / "run")
    assert Run(tmp_path / "run").status.hand_edited
    assert ch(*command)[0] == 0
    run = Run(tmp_path / "run")
    assert (sorted(run.harness.memories), [each.step for each in run.ledger.lineage.versions]) == (
        ["new", "old"],
        [0, 1, 1, 1, 1],
    )
