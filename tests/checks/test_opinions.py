import json

import pytest

from ch_ray.refiner.checks.evidence import cited
from ch_ray.refiner.checks.review import NO_OPINION
from ch_ray.settings import read_settings
from tests.checks.seeding import ROOM, edit, says, verdicts, writes
from tests.playing import call, results, scripted, together


@pytest.mark.parametrize(
    ("reasoning", "steps"),
    [
        ("At Step 12 it hit (3,4).", [12]),
        ("steps 3-7 and step #9", [3, 7, 9]),
        ("See steps 4, 9, and 11, or steps 20 to 22.", [4, 9, 11, 20, 22]),
        ("It took 300 steps; then step 200 cells north.", []),
    ],
)
def test_citations_are_read_as_models_write_them(reasoning, steps):
    assert cited(reasoning) == steps


def test_an_edit_must_cite_steps_that_exist(play):
    reasons = ("It seems wise.", "As in step 40.", "Steps 1-2 show it.")
    refiner = writes("memory", *(edit("memory", "add", why, id="it", content=why) for why in reasons))
    own = [edit("memory", "add", why, id="own", content=why) for why in ("Step 9 showed it.", "I saw it.")]
    run = play(
        scripted(*own, refiner=refiner), *ROOM, "checks.evidence=true", "refiner.warmup=2", "limits.steps=2"
    )
    none, absent, _ = results(run.asked("refiner")[-1])
    assert "cites no step" in none
    assert [each[1] for each in verdicts(run)] == ["evidence", "rule", "rule"]
    assert "cites step 40, and there are only steps 1 to 2" in absent
    assert "cites step 9" in run.outcome(1).text
    assert {each.content for each in run.harness.memories.values()} == {"Steps 1-2 show it.", "I saw it."}


def with_model(role, answer, script):
    return lambda request: answer(request) if role in request.system[:60] else script(request)


def test_a_reviewer_refuses_edits_of_the_refiner_and_the_agent(play):
    def reviewer(request):
        edits = request.messages[0].text.split("# Edit ")[1:]
        return call(
            "review",
            refuse=[{"edit": n, "reason": "Not shown."} for n, t in enumerate(edits, 1) if "+False" in t],
        )

    true, false = (edit("memory", "add", id=word, content=word) for word in ("True", "False"))
    script = with_model(
        "Reviewer", reviewer, scripted(false, refiner=writes("memory", together(true, false)))
    )
    settings = ("checks.reviewer.name=second", "refiner.warmup=1", "refiner.every=1", "limits.steps=2")
    run = play(script, *ROOM, *settings)
    assert "the reviewer says: Not shown" in run.outcome(1).text
    assert list(run.harness.memories) == ["True"]
    assert verdicts(run) == [("memory False", "reviewer", "refused")] * 3
    assert any("refused. memory False: the reviewer says" in each.messages[0].text for each in run.requests)
    assert run.ledger.spending["reviewer"].calls == 3


def test_a_skill_does_not_land_without_the_one_that_it_needs_and_the_reviewer_refused(play):
    inner = edit("skill", "add", id="inner", code="result = 1")
    outer = edit("skill", "add", id="outer", code='result = tools["run_skill"](skill_id="inner")["result"]')
    refusal = call("review", refuse=[{"edit": 1, "reason": "Not shown."}])
    script = with_model("Reviewer", lambda _: refusal, scripted(refiner=writes("skills", inner, outer)))
    settings = ("checks.trials=true", "checks.reviewer.name=second", "refiner.warmup=1", "limits.steps=1")
    run = play(script, *ROOM, *settings)
    assert verdicts(run)[2:] == [("skill inner", "reviewer", "refused"), ("skill outer", "trial", "refused")]
    assert not run.harness.skills


def test_a_reviewer_with_no_verdict_stops_nothing_and_the_log_says_so(play):
    refiner = writes("memory", edit("memory", "add", id="it", content="It."))
    script = with_model("Reviewer", lambda _: says("Hmm."), scripted(refiner=refiner))
    run = play(script, *ROOM, "checks.reviewer.name=second", "refiner.warmup=1", "limits.steps=1")
    assert NO_OPINION in run.ledger.lineage.versions[1].reason


def test_a_judges_scores_are_evidence(play):
    answers = iter(
        [
            "Unsure.",
            json.dumps({"progress": 0, "action": 0, "reasoning": 1, "format": 1, "reason": "It paces."}),
        ]
    )
    script = scripted()
    settings = ("checks.judge.name=second", "checks.judged_steps=2", "refiner.warmup=4", "limits.steps=4")
    run = play(lambda request: script(request) if request.tools else says(next(answers)), *ROOM, *settings)
    evidence = run.asked("refiner")[0].messages[0].text
    assert "- Steps 3 to 4: 0.30. It paces." in evidence
    assert "Steps 1 to 2" not in evidence


def test_each_second_model_is_a_choice_of_its_own():
    settings = read_settings(["model=gemini-flash", "checks.reviewer=gemini-pro", "checks.judge=null"])
    assert settings.roles["reviewer"] == read_settings(["model=gemini-pro"]).model
    assert "judge" not in settings.roles


@pytest.mark.parametrize(
    ("setting", "judged"),
    [
        ("harness=verified", True),
        ("harness=reflexion", False),
        ("refiner.method=gepa", False),
        ("refiner.model=tiny", False),
    ],
)
def test_a_judge_is_paid_only_where_its_scores_are_shown(setting, judged):
    settings = read_settings(["model=gemini-flash", "checks.judge=gemini-pro", "resettable=true", setting])
    assert ("judge" in settings.roles) == judged
