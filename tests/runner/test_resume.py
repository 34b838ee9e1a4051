import shutil

import pandas as pd
import pytest

from ch_ray.errors import RunError, UsageError
from ch_ray.models.protocol import Assistant
from tests.playing import DONE, add, call, pass_of, press, scripted, skill, together, turn_of

SETTINGS = (
    "refiner.warmup=2",
    "refiner.every=2",
    "refiner.lag=1",
    "checkpoint_every=3",
    "model.context_tokens=5000",
)


def refiner(request):
    last, name, turn = pass_of(request)
    edits = {
        "prompt": call("process_prompt", text=f"Playbook {last}."),
        "memory": add("memory", content=f"After {last}."),
    }
    return edits.get(name, DONE) if turn == 1 else DONE


def subagent(request):
    quit_job = call("process_subagent", action="delete", entries=["scout"])
    return [together(press("UP"), quit_job), call("run_skill", skill_id="it"), Assistant(text="Back.")][
        turn_of(request) - 1
    ]


BUSY = scripted(
    together(call("replan_objectives", objectives=["One", "Two", "Three"]), press("LEFT", "START", "B")),
    skill(
        "tools.press_buttons(random.choices(['UP', 'LEFT', 'RIGHT'], k=4))\n"
        "tools.process_memory(action='add', entries=[{'content': str(random.random())}])\n"
        "tools.complete_direct_objective()\n"
        "tools.press_buttons('DOWN')"
    ),
    add(
        "subagent",
        id="scout",
        system_instructions="Go.",
        available_tools=["press_buttons", "run_skill", "process_subagent"],
    ),
    call("execute_custom_subagent", subagent_id="scout"),
    refiner=refiner,
    subagent=subagent,
)
"""Uses everything that has a position in the journal."""


@pytest.mark.parametrize("share", range(3))
def test_a_run_cut_after_any_event_ends_as_an_unbroken_one_and_pays_for_nothing_twice(play, tmp_path, share):
    whole = play(BUSY, *SETTINGS, "limits.steps=5", out="whole")
    [name] = whole.folder.list("journal")
    lines = whole.folder.get(name).splitlines(keepends=True)
    # The Refiner's middle passes are alike, so a few of their events stand for the rest.
    cuts = [
        n
        for n, event in enumerate(whole.events, 1)
        if not event.at.startswith(("refine/2/s", "refine/1/s", "refine/2/m"))
    ]
    for cut in cuts[share::3]:
        shutil.copytree(whole.path, tmp_path / f"cut{cut}", ignore=shutil.ignore_patterns("status.json"))
        (tmp_path / f"cut{cut}" / name).write_bytes(b"".join(lines[:cut]))
        resumed = play(BUSY, *SETTINGS, "limits.steps=5", out=f"cut{cut}")
        assert resumed.essence == whole.essence, whole.events[cut - 1].at
        assert len(resumed.requests) == sum(event.kind == "replied" for event in whole.events[cut:])


@pytest.mark.parametrize("provider", ["gemini", "anthropic"])
def test_raising_a_limit_continues_as_if_it_had_always_been_higher(play, provider):
    for steps in (2, 4, 7):
        parts = play(BUSY, *SETTINGS, f"limits.steps={steps}", out="parts", provider=provider)
    assert parts.essence == play(BUSY, *SETTINGS, "limits.steps=7", provider=provider).essence


def test_a_finished_run_is_left_as_it_is_and_its_derived_files_are_mended(play):
    first = play(scripted(), "limits.steps=3", out="a")
    shutil.rmtree(first.path / "steps")
    (first.path / "status.json").write_text("{")
    again = play(scripted(), "limits.steps=3", out="a")
    assert (again.requests, again.events, again.status) == ([], first.events, first.status)
    assert list(pd.read_parquet(first.path / "steps").step) == [1, 2, 3]


def test_steps_spread_over_files_are_each_there_once(play, monkeypatch):
    monkeypatch.setattr("ch_ray.journal.table.ROWS_PER_FILE", 3)
    run = play(scripted(), "harness=minimal", "limits.steps=4", out="a")
    run.folder.put("steps/part-000000.parquet", b"damaged")
    play(scripted(), "harness=minimal", "limits.steps=9", out="a")
    assert list(pd.read_parquet(run.path / "steps").step) == list(range(1, 10))


def test_a_step_of_megabytes_is_a_row_like_any_other(play):
    essay = press("UP").model_copy(update={"text": "word " * 400_000})
    run = play(scripted(essay), "harness=minimal", "limits.steps=1")
    assert list(pd.read_parquet(run.path / "steps").text) == [run.events[3].reply.message.text]
    assert len(run.events[3].reply.message.text) > 1_500_000


@pytest.mark.parametrize("lost", ["checkpoints", "game.gb"])
def test_a_damaged_snapshot_or_cartridge_costs_only_time(play, lost):
    run = play(BUSY, *SETTINGS, "limits.steps=4", out="a")
    [name] = run.folder.list(lost) or [lost]
    run.folder.put(name, run.folder.get(name)[:-9])
    assert (
        play(BUSY, *SETTINGS, "limits.steps=6", out="a").essence
        == play(BUSY, *SETTINGS, "limits.steps=6").essence
    )


def test_another_experiment_is_refused_by_name(play):
    before = play(scripted(), "limits.steps=1", out="a")
    with pytest.raises(UsageError, match=r"seed was 0 and is now 1; refiner\.every was 50 and is now 9"):
        play(scripted(), "limits.steps=2", "seed=1", "refiner.every=9", out="a")
    assert play(scripted(), "limits.steps=1", out="a").events == before.events


def test_a_journal_that_is_gone_is_never_read_as_an_empty_run(play):
    run = play(scripted(), "limits.steps=2", out="a")
    run.folder.put(run.folder.list("journal")[0], b"")
    with pytest.raises(UsageError, match="is empty, though the run had 2 steps"):
        play(scripted(), "limits.steps=2", out="a")


def test_a_game_that_no_longer_replays_is_not_continued(play, monkeypatch):
    play(scripted(), "task=hanoi", "limits.steps=1", out="a")
    monkeypatch.setattr("ch_ray.envs.tasks.hanoi.Hanoi.state_hash", lambda _: "another")
    with pytest.raises(RunError, match="no longer lead to the state that it recorded"):
        play(scripted(), "task=hanoi", "limits.steps=2", out="a")


def test_a_change_of_code_is_flagged(play, monkeypatch):
    assert play(scripted(), "limits.steps=1", out="a").status.warnings == ()
    monkeypatch.setattr("ch_ray.runner.assembly.code_version", lambda: "9.0+next")
    [warning] = play(scripted(), "limits.steps=2", out="a").status.warnings
    assert warning.startswith("ch_ray's code or prompts changed during the run")
    assert warning.endswith("then 9.0+next")
