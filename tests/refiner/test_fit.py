import pytest

from ch_ray.bench.server import Fault
from ch_ray.errors import RunError, UsageError
from tests.playing import DONE, Run, call, pass_of, press, raw, role_of, scripted, step_of

FIT = ("refiner.fit.enabled=true", "refiner.fit.steps=4", "refiner.fit.failing=0.5", "model.vision=false")


def changes(run):
    return [(each.step, each.level, each.model_free) for each in run.ledger.fitness.changes]


def clumsy(request):
    """It gets its calls right only when there is one tool to choose."""
    return press("LEFT") if len(request.tools) == 1 else raw("run_skill", "{")


def test_a_model_that_fumbles_gets_less_is_tried_again_and_the_run_says_why(play, ch):
    settings = (*FIT, "refiner.fit.retry_steps=2", "refiner.warmup=5", "agent.flawed_replies=3")
    run = play(scripted(then=clumsy), *settings, "limits.steps=11")
    assert changes(run) == [
        (2, "lean", False),
        (4, "minimal", True),
        (8, "lean", True),
        (9, "lean", False),
        (10, "minimal", True),
    ]
    assert [len(request.tools) for request in run.asked("agent")][:9] == [13, 13, 6, 6, 1, 1, 1, 1, 6]
    assert (run.ledger.last_refining.proposer, run.asked("refiner")) == ("rules", [])
    assert "less harness (minimal): 2 of its last 2 steps had a bad call" in run.status.warnings[-1]
    assert "more harness (lean)" in ch("harness", "log", run.path)[1]

    play(scripted(then=clumsy), *settings, "limits.steps=4", out="broken")
    resumed = play(scripted(then=clumsy), *settings, "limits.steps=11", out="broken")
    assert (resumed.essence, changes(resumed)) == (run.essence, changes(run))


def test_a_model_whose_edits_fail_loses_them_to_the_rules_and_gets_the_expert_only_if_allowed(play):
    def refiner(request):
        return call("process_skill", action="update", entries=["?"]) if pass_of(request)[2] == 1 else DONE

    script, settings = (
        scripted(refiner=refiner),
        (*FIT, "refiner.warmup=1", "refiner.every=1", "limits.steps=5"),
    )
    run = play(script, *settings)
    assert changes(run) == [(2, "full", True)]
    assert {pass_of(request)[0] for request in run.asked("refiner")} == {1, 2}
    helped = play(script, *settings, "refiner.fit.ceiling=expert")
    assert changes(helped) == [(2, "full", True), (4, "expert", True)]
    assert "go_to" in helped.asked("agent")[-1].messages[0].text
    assert helped.ledger.objectives


def test_a_small_model_whose_edits_bring_nothing_loses_them_too(play):
    def sentence(tool):
        return call(tool, text="Be bold.") if tool == "process_prompt" else DONE

    script = scripted(then=call("act", action="A A"), refiner=lambda request: sentence(request.tools[0].name))
    settings = ("task=hanoi", "model.terse=true", "refiner.warmup=1", "refiner.every=1", "limits.steps=3")
    [change] = play(script, *FIT, *settings).ledger.fitness.changes
    assert (change.model_free, change.reason[:26]) == (True, "Nothing new has been found")


def test_the_expert_is_refused_at_once_where_there_is_none(play):
    with pytest.raises(UsageError, match="has no expert's bundle"):
        play(scripted(), *FIT, "task=hanoi", "refiner.fit.ceiling=expert")


def test_a_playbook_that_the_model_cannot_read_is_cut_until_it_can(play):
    def script(request):
        assert role_of(request) == "agent"
        if len(request.system) > 9000:
            return Fault("overflow")
        return (
            call("process_prompt", text="Be bold. " * 2000)
            if step_of(request) == 1
            else call("get_game_state")
        )

    run = play(script, "task=hanoi", "limits.steps=6")
    assert [step.flaw for step in run.steps] == [None, "overflow", "overflow", None, None, None]


def test_a_recap_that_the_model_cannot_read_is_cut_too(play):
    def script(request):
        if sum(len(message.text) for message in request.messages) > 3000:
            return Fault("overflow")
        return call("get_game_state", reasoning="Look. " * 30).model_copy(update={"text": "Well. " * 30})

    run = play(script, "task=hanoi", "agent.flawed_replies=4", "limits.steps=14")
    assert run.status.steps == 14


def test_a_request_that_can_never_fit_leaves_some_playbook_and_names_the_way_out(play, tmp_path):
    script = scripted(call("replan_objectives", objectives=["Win. " * 90] * 4), then=Fault("overflow"))
    with pytest.raises(RunError, match="requests are too long: `ch fork` it"):
        play(script, "task=hanoi", "agent.flawed_replies=6", out="a")
    assert Run(tmp_path / "a").ledger.fitness.room == 500
