"""A task under the runner."""

import json

from ch_ray import load
from tests.manual import example
from tests.playing import call, scripted, skill, together


def act(action):
    return call("act", action=action)


def test_a_lost_task_ends_its_run_and_its_score_is_recorded_but_not_shown(play, ch):
    moves = act("PLAY 7H"), together(act("TEST"), act("ANSWER " + "Y" * 12), act("TEST"))
    run = play(scripted(*moves), "task=eleusis", "harness=minimal")
    assert run.status.reason == "the task ended without being completed"
    status = json.loads(ch("status", run.path, "--json")[1])
    assert (status["score"], status["completed"], status["presses"]) == (0, False, 3)
    assert load(run.path).status.completed is False
    assert "0 of 100, not completed" in ch("status", run.path)[1]
    assert run.outcome(1).text.startswith("Took PLAY 7H. 7H is ")
    assert run.outcome(2).text == "Error: The task is over."
    assert not any("score" in request.model_dump_json() for request in run.requests)
    assert ch("replay", run.path)[0] == 0


def test_the_act_tool_declares_the_schema_and_illegal_actions_spend_the_budget(play):
    run = play(scripted(then=act("pass")), "task=eleusis", "harness=minimal")
    assert run.status.reason == "the task's budget of 30 actions was spent"
    assert not run.outcome(1).ok
    (tools,) = {json.dumps([tool.parameters for tool in request.tools]) for request in run.requests}
    assert json.loads(tools)[0]["properties"]["action"]["pattern"].startswith("^(PLAY ")


def test_a_run_that_never_acts_ends(play):
    run = play(scripted(act("A C"), then=act("pass")), "task=hanoi", "seed=1", "limits.idle_steps=3")
    assert run.status.reason.startswith("limits.idle_steps=3 was reached")
    assert run.status.steps == 3 + run.status.presses


def test_a_skill_is_told_of_a_refusal_and_a_resumed_run_restores_the_task(play):
    code = "result = [tools['act'](action=each)['success'] for each in ('PLAY 2C', 'PLAY 1X')]"
    script, settings = scripted(skill(code), then=act("PLAY KD")), ("task=eleusis", "checkpoint_every=1")
    assert "result = [true, false]" in play(script, *settings, "limits.steps=2", out="a").outcome(1).text
    resumed = play(script, *settings, "limits.steps=3", out="a")
    assert resumed.ledger.checkpoint
    assert resumed.essence == play(script, *settings, "limits.steps=3").essence


def test_the_manuals_skill_drives_the_robot_from_the_sandbox(play):
    code = example("tasks.md", "def move(")
    run = play(scripted(skill(code)), "task=fetch-pick-and-place", "seed=3")
    assert 'result = "The task is completed."' in run.outcome(1).text
    assert (run.status.completed, run.status.score, run.status.steps) == (True, 100, 1)
