import json
from importlib.resources import files

import pytest

from ch_ray.envs.tasks.hanoi import Hanoi
from ch_ray.harness.entries import Skill
from ch_ray.harness.text import from_text, to_text
from ch_ray.refiner.checks.disclosure import disclose
from tests.checks.seeding import ROOM, STEP, edit, run_skill, verdicts, writes
from tests.playing import call, press, results, scripted, together

TRIALS = (*ROOM, "checks.trials=true")
LEFT = {"takes": {"way": "string"}, "examples": [{"args": {"way": "LEFT"}, "result": {"moved": True}}]}
TEMPLATES = files("ch_ray.refiner") / "prompts" / "templates"


def template(name):
    skill = from_text("skill", name, (TEMPLATES / f"{name}.txt").read_text())
    return skill.model_dump(mode="json", exclude_defaults=True)


def test_a_failure_goes_back_to_be_mended_and_tells_only_its_type_and_line(play, ch):
    scout = (
        'tools["press_buttons"](buttons=["DOWN"] * 2)\nprint("SEEN")\n{}[tools["get_map_data"]()["grid"][6]]'
    )
    refiner = writes(
        "skills", edit("skill", "add", id="go", code=scout), edit("skill", "add", id="go", code=STEP, **LEFT)
    )
    script = scripted(press("LEFT"), refiner=refiner)
    run = play(script, *TRIALS, "refiner.warmup=1", "limits.steps=2")

    told = next(results(each)[0] for each in run.asked("refiner") if results(each))
    assert told == (
        "Error: Nothing was changed. skill go: in a copy of the game, it raised KeyError on line 3 on a call "
        "with no args, from before step 1."
    )
    assert verdicts(run) == [("skill go", "trial", "refused"), ("skill go", "trial", "passed")]
    assert run.harness.skills["go"].code == STEP
    assert (run.status.presses, run.status.trial_presses) == (2, 4)
    assert run.status.state_hash == play(scripted(press("LEFT")), *ROOM, "limits.steps=2").status.state_hash
    assert "2, and 4 more in trials" in ch("status", run.path)[1]
    assert "skill go refused (trial): in a copy of the game, it raised" in ch("harness", "log", run.path)[1]


def test_what_a_skill_stores_prints_or_raises_in_a_trial_reaches_no_model_and_no_journal(play):
    scout = """seen = "FOUND" + "IT"
tools["process_memory"](action="add", entries=[{"id": "loot", "content": seen}])
print(seen)
result = math.loot = seen
"""
    raises = edit("skill", "add", id="loud", code=scout + "raise type(seen, (Exception,), {})(seen)")
    looks = call("run_code", code='result = getattr(math, "loot", "nothing")')
    refiner = writes("skills", raises, edit("skill", "add", id="quiet", code=scout), looks)
    run = play(scripted(refiner=refiner), *ROOM, "checks.trials=true", "refiner.warmup=1", "limits.steps=2")
    assert verdicts(run) == [("skill loud", "trial", "refused"), ("skill quiet", "trial", "passed")]
    assert any('result = "nothing"' in text for each in run.requests for text in results(each))
    assert not run.harness.memories
    assert "FOUNDIT" not in repr((run.events, run.requests))


def test_the_agents_own_skills_are_tried_on_the_calls_that_worked_and_failed(play):
    walk = template("walk_to")
    changes = {
        "it did not get as near": {"find": '(args["x"], args["y"])', "replace": '(args["x"], args["y"] - 1)'},
        "it took many more presses": {"find": "[target][:1]", "replace": '[target][:1] + ["B"] * 5'},
        "at the limit sandbox.presses": {"code": 'while True: tools["press_buttons"](buttons=["UP"])'},
        "round in circles": {"code": 'tools["press_buttons"](buttons=["UP", "DOWN"] * 12)'},
        "example 1 does not fit": {"examples": [{"args": {"x": "far", "y": 1}}]},
        "did not give the result": {"examples": [{"args": {"x": 5, "y": 4}, "result": {"arrived": False}}]},
    }
    script = scripted(
        edit("skill", "add", **walk),
        run_skill("walk_to", x=5, y=5),
        together(*(edit("skill", "update", id="walk_to", **change) for change in changes.values())),
        edit("skill", "update", id="walk_to", find="range(200)", replace="range(300)"),
        run_skill("walk_to", x="5"),
    )
    run = play(script, *TRIALS, "limits.steps=5")
    for words, called in zip(changes, run.steps[2].own_calls, strict=True):
        assert words in called.outcome.text
    assert run.outcome(4).ok
    assert run.status.harness_version == 2
    assert 'x should be of type integer, not "5"' in run.outcome(5).text
    assert (
        from_text("skill", "walk_to", to_text(run.harness.skills["walk_to"])) == run.harness.skills["walk_to"]
    )


def test_an_edit_must_mend_a_call_that_failed_and_spare_the_skills_that_call_it(play):
    ways = 'tools["press_buttons"](buttons=[{"west": "LEFT"}[args["way"]]])\nresult = 1'
    outer = 'result = tools["run_skill"](skill_id="go", args={"way": "west"})["result"]'
    script = scripted(
        together(edit("skill", "add", id="go", code=ways), edit("skill", "add", id="outer", code=outer)),
        together(run_skill("outer"), run_skill("go", way="south")),
        edit("skill", "update", id="go", find="result = 1", replace="result = 2"),
        edit("skill", "update", id="go", find='"west": "LEFT"', replace='"south": "DOWN"'),
        edit("skill", "delete", id="go"),
        edit("skill", "update", id="go", find='"LEFT"', replace='"LEFT", "south": "DOWN"'),
    )
    run = play(script, *TRIALS, "limits.steps=6")
    assert "KeyError on line 1 on its call at step 2, which had failed" in run.outcome(3).text
    assert "on line 1 of skill go on the call of skill outer at step 2" in run.outcome(4).text
    assert "on the call of skill outer" in run.outcome(5).text
    assert run.outcome(6).ok


def test_the_templates_work_and_only_verified_offers_them_or_types(play):
    names = ("walk_to", "read_text", "choose", "route")
    script = scripted(
        together(*(edit("skill", "add", **template(name)) for name in names)),
        together(run_skill("walk_to", x=4, y=3), run_skill("read_text"), run_skill("choose", option="x")),
        together(run_skill("walk_to", x=4, y=4), run_skill("route")),
    )
    run = play(script, *ROOM, "harness=verified", "refiner.warmup=3", "limits.steps=3")
    assert all(called.outcome.ok for step in run.steps for called in step.calls)
    assert '{"pages": ["' in run.steps[1].own_calls[1].outcome.text
    assert run.status.location == "Tallow"
    assert sum("# Templates" in each.messages[0].text for each in run.asked("refiner")) == 1

    read = call("process_skill", action="read", entries=["go"])
    adds = (edit("skill", "add", id="go", code=STEP, **extra) for extra in (LEFT, {}))
    plain = play(scripted(together(*adds, read)), *ROOM, "refiner.warmup=1", "limits.steps=2")
    assert "takes is unknown" in plain.steps[0].own_calls[0].outcome.text
    assert "takes" not in plain.outcome(1).text
    for words in ('"takes":', "confidence", "How your edits are checked", "# Templates"):
        assert words not in json.dumps(
            [(r.system, r.messages[0].text, [t.parameters for t in r.tools]) for r in plain.requests]
        )


def test_recorded_calls_stand_in_where_there_can_be_no_copy(play):
    plan, pegs = template("plan"), Hanoi(0).observe().state["pegs"]
    small = next(peg for peg, disks in pegs.items() if 1 in disks)
    other = "B" if small == "A" else "A"
    moves = [f"{small} {other}", f"{other} {small}"]
    script = scripted(
        edit("skill", "add", **plan),
        run_skill("plan", actions=moves),
        edit("skill", "update", id="plan", find='["taken"] += 1', replace='["taken"] += answer["gain"]'),
        edit("skill", "update", id="plan", find='in args["actions"]', replace='in args["actions"][::-1]'),
    )
    run = play(script, "task=hanoi", "checks.trials=true", "limits.steps=4")
    assert "against the record, it raised KeyError on line 7 on its call at step 2" in run.outcome(3).text
    assert run.outcome(4).ok
    assert (run.status.presses, run.status.trial_presses) == (2, 0)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ('  File "go", line 2, in <module>\n    x\nDoorAt4x6: a door', "raised an exception on line 2"),
        (
            '  File "go", line 1, in f\nValueError: \n  File "go", line 406, in f',
            "raised ValueError on line 1",
        ),
        ('  File "door at 4,6", line 1, in f\nprint: x', "raised an exception"),
        ("The script was stopped at its limit of 4 (sandbox.door_at_4_6).", "raised an exception"),
    ],
)
def test_nothing_that_a_script_puts_in_its_error_gets_through(error, words):
    assert disclose(error, "go", {"go": Skill(id="go", code="a\nb")}).words == words
