import json
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from ch_ray import api
from ch_ray.agent.modules.workshop import Workshop
from ch_ray.errors import UsageError
from ch_ray.harness.entries import Memory
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.kept import reopen
from ch_ray.runner.replay import replay
from tests.agent.modules.making import DIARY, NO_LEFT, QUIET, TELLER, act, bundle, constant, module
from tests.agent.modules.rehearsal import Rehearsal
from tests.playing import Run, call, press, results, scripted, served, together, told


def test_modules_run_in_the_order_of_their_classes_and_the_carry_survives_a_resume(play, tmp_path):
    start, script = bundle(tmp_path, TELLER, DIARY), scripted(press("UP", "DOWN"))
    whole = play(script, QUIET, start, "limits.steps=4")
    assert [told(request).splitlines()[-1] for request in whole.requests] == [
        f"[teller] {count} so far" for count in (0, 2, 3, 4)
    ]
    assert whole.requests[0].system.endswith("[teller] It counts your moves.")
    assert whole.ledger.modules.carries == {"diary": ["UP", "DOWN", "RIGHT", "LEFT"]}
    play(script, QUIET, start, "limits.steps=2", out="broken")
    assert play(script, QUIET, start, "limits.steps=4", out="broken").essence == whole.essence


def test_a_harness_without_modules_starts_no_workshop_and_ignored_modules_change_no_request(
    play, tmp_path, monkeypatch
):
    ignored = play(
        scripted(), QUIET, bundle(tmp_path, DIARY, TELLER, NO_LEFT), "agent.modules=ignore", "limits.steps=3"
    )
    monkeypatch.delattr(Workshop, "_open")
    bare = play(scripted(), QUIET, bundle(tmp_path), "agent.modules=call", "limits.steps=3")
    assert bare.requests == ignored.requests


def test_a_module_that_fails_is_skipped_and_reported_and_keeps_its_carry(play, tmp_path):
    code = "result = {'carry': args['step'], 'text': f\"had {args['carry']}\"}\n1 / (args['step'] - 2)"
    flaky = module("flaky", "memory", code, {"step": "integer", "carry": "any"}, ({"step": 1}, {"carry": 1}))
    start = bundle(tmp_path, flaky, constant("after", "planning", {"text": "Go on."}))
    run = play(scripted(), QUIET, start, "limits.steps=3")
    assert told(run.requests[1]).endswith(
        "[flaky] failed and was skipped: ZeroDivisionError: division by zero\n[after] Go on."
    )
    assert "[flaky] had 1" in told(run.requests[2])
    assert "line 2" in run.steps[1].said[0].error
    assert any(each.startswith("module flaky failed and was skipped 1 time:") for each in run.status.warnings)


def test_a_module_is_passed_over_where_the_state_lacks_what_it_needs(play, tmp_path):
    modules = [constant(key, "perception", {"text": "Here."}, needs=[key]) for key in ("pegs", "grid")]
    mapper = module(
        "mapper",
        "perception",
        "result = {'text': 'A map.'}",
        {"map": "object"},
        ({"map": {}}, {"text": "A map."}),
    )
    run = play(
        scripted(act("A B")), QUIET, bundle(tmp_path, *modules, mapper), "task=hanoi", "limits.steps=1"
    )
    assert [said.module for said in run.steps[0].said] == ["pegs"]


def test_a_loop_module_withholds_only_so_often_before_each_action(play, tmp_path):
    run = play(scripted(then=press("LEFT")), QUIET, bundle(tmp_path, NO_LEFT), "limits.steps=6")
    assert [step.inputs for step in run.steps] == [[], [], ["LEFT"]] * 2
    assert results(run.requests[1]) == ["[no_left] withheld your call, so nothing happened. Not left."]


def test_an_orchestration_module_narrows_without_changing_the_declarations(play, tmp_path):
    narrow = constant("narrow", "orchestration", {"actions": ["up"], "tools": ["press_buttons"]})
    script = scripted(
        press("LEFT"), call("get_map_data"), press("LEFT"), together(press("UP"), press("LEFT"))
    )
    run = play(script, QUIET, bundle(tmp_path, narrow), "limits.steps=4")
    assert "[narrow] The actions that apply now: up." in told(run.requests[0])
    assert "LEFT does not apply now. These do: up." in run.outcome(1).text
    assert "get_map_data does not apply now" in run.outcome(2).text
    # The third is over the bound, and the last is in a state that the module has not seen.
    assert [step.inputs for step in run.steps] == [[], [], ["LEFT"], ["UP", "LEFT"]]
    plain = play(scripted(), QUIET, "limits.steps=1")
    assert {request.tools == plain.requests[0].tools for request in run.requests} == {True}


def test_on_call_the_model_gets_two_calls_before_each_action(play, tmp_path):
    double = module(
        "double",
        "reasoning",
        "result = {'twice': 2 * args['n'], 'text': args['place']['location']}",
        {"n": "integer", "place": "object"},
        ({"n": 2, "place": {"location": "x"}}, {"twice": 4}),
        prompt="Doubles.",
    )
    ask = call("call_module", module_id="double", args={"n": 21})
    gate = call("call_module", module_id="no_left", args={"proposed": {"actions": ["LEFT"]}})
    script = scripted(call("call_module", module_id="double"), ask, gate, ask, press("LEFT"), ask)
    start = bundle(tmp_path, double, NO_LEFT)
    run = play(script, QUIET, start, "agent.modules=call", "limits.steps=6")
    assert "- double (reasoning): Doubles. Its args: n: integer\n" in run.requests[0].system
    assert "cannot run without n (integer)" in run.outcome(1).text
    assert run.outcome(2).text == f'{run.steps[0].place.location}\n{{"twice": 42}}'
    assert run.outcome(3).text == 'Not left.\n{"withhold": true}'
    assert "the 2 module calls that one action allows" in run.outcome(4).text
    assert (run.steps[4].inputs, run.outcome(6).ok) == (["LEFT"], True)
    piped = play(scripted(), QUIET, start, "limits.steps=1")
    assert "It takes `n`, which only a model can give" in told(piped.requests[0])


def test_a_stateless_agent_sends_equal_requests_in_equal_situations_and_a_rehearsal_agrees(play, tmp_path):
    view = module(
        "view",
        "planning",
        "result = {'text': f\"x={args['place']['x']} {args['memories'][0]['content']}\"}",
        {"place": "object", "memories": "array"},
        ({"place": {"x": 1}, "memories": [{"content": "Hi."}]}, {"text": "x=1 Hi."}),
        replaces_observation=True,
    )
    moves = iter(["LEFT", "RIGHT"] * 2)
    start = bundle(tmp_path, view, DIARY, Memory(id="door", content="The door is south."))
    run = play(lambda _: press(next(moves)), QUIET, start, "agent.stateless=true", "limits.steps=4")
    sent = [(each.system, [message.text for message in each.messages]) for each in run.requests]
    assert sent[0][1] == [f"x={run.steps[0].place.x} The door is south."]
    assert sent[0] == sent[2] != sent[1]
    assert [[each.message.text] for each in run.events if each.kind == "prompted"] == [s[1] for s in sent]

    settings = stored_settings(run.ledger)
    with (
        closing(reopen(run.folder, None).open().environment) as game,
        Rehearsal(run.harness, settings.rules(game.spec), settings.model) as rehearsal,
    ):
        for step, request in zip(run.steps, run.requests, strict=True):
            again = rehearsal.request(game.observe())
            assert (again.system, again.messages) == (request.system, request.messages)
            assert [tool.name for tool in again.tools] == [tool.name for tool in request.tools]
            game.act(step.inputs[0])
            rehearsal.took(step.inputs)
        assert rehearsal.ledger.modules.carries == run.ledger.modules.carries


def test_a_stateless_agent_is_told_why_its_last_call_was_withheld(play, tmp_path):
    run = play(
        lambda _: press("LEFT"), QUIET, bundle(tmp_path, NO_LEFT), "agent.stateless=true", "limits.steps=2"
    )
    assert told(run.requests[1]) == (
        f"{told(run.requests[0])}\n[no_left] withheld your call, so nothing happened. Not left."
    )
    with pytest.raises(UsageError, match="would never see a module's answer"):
        api.run("agent.stateless=true", "agent.modules=call", f"out={tmp_path / 'no'}")


def test_a_large_carry_that_changes_little_takes_little_of_the_journal(play, tmp_path):
    code = (
        "rows = args['carry'] or {str(n): '.' * 100 for n in range(args['step'] * 900)}\n"
        "rows[str(args['step'])] = 'seen'\nresult = {'carry': rows}"
    )
    atlas = module("atlas", "memory", code, {"step": "integer", "carry": "any"}, ({"step": 0}, {"carry": {}}))
    run = play(scripted(), QUIET, bundle(tmp_path, atlas), "limits.steps=3")
    assert [len(json.dumps(step.said[0].carry)) > 100 for step in run.steps] == [True, False, False]
    small = play(scripted(), QUIET, bundle(tmp_path, atlas), "limits.steps=1", "agent.carry_kb=64")
    assert "over the limit of 64 KB (agent.carry_kb)" in told(small.requests[0])
    assert small.ledger.modules.carries == {}


def test_each_episode_begins_with_no_carry_and_no_last_step(play, tmp_path):
    start = bundle(tmp_path, DIARY, TELLER)
    run = play(scripted(then=act("junk")), QUIET, start, "task=eleusis", "episodes=2", "limits.steps=32")
    assert [step.said[-1].text for step in run.steps[29:]] == ["29 so far", "0 so far", "1 so far"]


def test_a_fork_goes_on_from_the_carry_of_its_step_and_steps_has_what_was_said(play, serve, tmp_path):
    script = scripted(press("UP"), call("process_trajectory_history", start=1, end=1))
    parent = play(script, QUIET, bundle(tmp_path, DIARY, TELLER), "limits.steps=4")
    assert parent.outcome(2).text.endswith("Module teller said: 0 so far")
    server = serve(script)
    api.fork(parent.path, 2, served(server)[-1], f"out={tmp_path / 'fork'}")
    fork = Run(tmp_path / "fork", server.requests)
    assert fork.requests == parent.requests[2:]
    assert fork.ledger.modules.carries == parent.ledger.modules.carries == {"diary": ["UP", "LEFT"]}
    assert replay(fork.folder).state_hash == parent.status.state_hash
    assert json.loads(pq.read_table(fork.path / "steps")["modules"][3].as_py()) == [
        {"module": "diary", "data": {"count": 2}},
        {"module": "teller", "text": "2 so far"},
    ]
