import pytest

from ch_ray.runner.book import Book
from tests.checks.seeding import ROOM, STEP, edit, run_skill, verdicts, writes
from tests.playing import call, press, results, scripted, step_of, together

WATCHED = (*ROOM, "checks.probation=true", "checks.window=4", "refiner.warmup=4")
TOUR = ["DOWN", "DOWN", "LEFT", "LEFT", "UP", "LEFT", "DOWN", "LEFT", "UP", "LEFT", "UP", "UP", "UP", "LEFT"]
NOTE = edit("memory", "add", id="wait", content="Stand still.")


def tourist(request):
    """Takes a new cell at each step, unless it believes that it should stand still."""
    told = "\n".join(message.text for message in request.messages)
    if told.rfind("Stand still") > told.rfind("memory wait is deleted"):
        return press("WAIT")
    return press(TOUR[sum("WAIT" not in text for text in results(request))])


def test_a_harmful_edit_is_rolled_back_with_its_reason_and_does_not_come_back(play, ch):
    script = scripted(then=tourist, refiner=writes("memory", NOTE))
    run = play(script, *WATCHED, "refiner.every=8", "limits.steps=13")
    assert verdicts(run) == [
        ("memory wait", "probation", "rolled back"),
        ("memory wait", "probation", "refused"),
    ]
    assert not run.harness.memories
    assert not run.ledger.docket.appeals
    reason = "after step 4, steps that went round a loop went from 0 to 3 in 4 steps"
    assert f"- memory wait, at step 8: {reason}." in run.asked("refiner")[-1].messages[0].text
    assert f"memory wait rolled back (probation): {reason}" in ch("harness", "log", run.path)[1]
    assert "1 refused, 1 rolled back" in ch("status", run.path)[1]


@pytest.mark.parametrize(("author", "lost"), [("refiner", 1), ("agent", 0)])
def test_a_rollback_counts_against_the_refiner_only_if_the_edit_was_its_own(play, author, lost):
    broken = edit("skill", "add", id="go", code="1 / 0")
    calls = together(*[run_skill("go")] * 3)
    own = together(broken, calls) if author == "agent" else calls
    script = scripted(press("LEFT"), own, refiner=writes("skills", *[broken] * lost))
    run = play(script, *WATCHED, "refiner.warmup=1", "limits.steps=2")
    assert verdicts(run) == [("skill go", "probation", "rolled back")]
    assert [(each.kept, each.lost) for each in run.ledger.fitness.rounds] == [(0, lost)]


def test_an_edit_is_restored_if_play_is_no_better_without_it(play):
    script = scripted(*map(press, TOUR[:4]), then=press("WAIT"), refiner=writes("memory", NOTE))
    run = play(script, *WATCHED, "limits.steps=17")
    assert [each[2] for each in verdicts(run)] == ["rolled back", "restored"]
    assert "wait" in run.harness.memories


def test_going_back_over_known_ground_is_no_harm_and_an_unused_skill_stays_on_probation(play):
    back = map(press, ("RIGHT", "RIGHT", "UP", "UP", "UP", "LEFT", "LEFT", "LEFT"))
    both = together(NOTE, edit("skill", "add", id="go", code=STEP))
    run = play(
        scripted(*map(press, TOUR[:4]), *back, refiner=writes("memory", both)), *WATCHED, "limits.steps=12"
    )
    assert verdicts(run) == [("memory wait", "probation", "kept")]
    assert [key.id for key in run.ledger.docket.watches] == ["go"]


def test_the_agents_skill_that_keeps_failing_is_undone_to_what_it_was_before_its_run_of_edits(play):
    breaks = [edit("skill", "update", id="go", code=f"{n} / 0") for n in (1, 2)]
    go = [run_skill("go", way=way) for way in TOUR]
    script = scripted(together(edit("skill", "add", id="go", code=STEP), go[0]), *go[1:9], *breaks, *go[9:12])
    run = play(script, *WATCHED, "refiner.enabled=false", "limits.steps=14")
    assert [each[2] for each in verdicts(run)] == ["kept", "rolled back"]
    assert run.harness.skills["go"].code == STEP
    assert run.status.latest_refusal.endswith("3 of its 3 calls failed")


def test_confidence_rises_where_play_finds_new_things_and_sinks_where_it_loops(play):
    notes = [
        edit("memory", "add", id=place, content=f"Of {place}.", location=place) for place in ("Home", "Mars")
    ]
    script = scripted(together(*notes, press(TOUR[0])), *map(press, TOUR[1:4]), then=press("WAIT"))
    settings = (*ROOM, "checks.confidence=true", "checks.window=4")
    run = play(script, *settings, "limits.steps=17")
    assert [each.reason[:4] for each in run.ledger.docket.rulings] == ["to 4", "to 3", "to 2", "to 1"]
    assert {name: each.confidence for name, each in run.harness.memories.items()} == {"Home": 1, "Mars": 3}
    assert "(confidence 1 of 5) Of Home." in run.requests[-1].messages[-1].text


def test_a_lowered_confidence_wins_no_place_in_a_new_conversation(play):
    vows = [
        edit("memory", "add", id=f"v{n}", content="A vow.", importance=5, location="Mars") for n in (1, 2)
    ]
    doubt = edit("memory", "add", id="doubt", content="A doubt.", importance=1, location="Home")
    script = scripted(
        together(*vows, doubt, press("WAIT")),
        then=press("WAIT"),
        refiner=writes("prompt", call("process_prompt", text="Afresh.")),
    )
    settings = ("checks.confidence=true", "checks.window=4", "refiner.warmup=8", "agent.shown=2")
    run = play(script, *ROOM, *settings, "agent.recalled=0", "limits.steps=9")
    assert (run.ledger.docket.rulings[-1].verdict, run.ledger.lineage.versions[-2].step) == ("lowered", 8)
    [fresh] = run.asked("agent")[-1].messages
    assert (fresh.text.count(" A vow."), fresh.text.count(" A doubt.")) == (2, 0)


def test_a_new_confidence_does_not_clash_with_an_edit_that_is_on_its_way(play):
    first = together(edit("memory", "add", id="it", content="Old.", location="Home"), press(TOUR[0]))
    refiner = writes("memory", edit("memory", "update", id="it", content="New."))
    settings = ("checks.confidence=true", "checks.window=4", "refiner.warmup=3", "refiner.lag=2")
    run = play(scripted(first, *map(press, TOUR[1:]), refiner=refiner), *ROOM, *settings, "limits.steps=5")
    assert verdicts(run) == [("memory it", "confidence", "raised")]
    assert (run.harness.memories["it"].content, run.harness.memories["it"].confidence) == ("New.", 3)


def test_a_kill_in_a_trial_or_a_rollback_resumes_to_the_same_run(play, monkeypatch):
    def refiner(request):
        skill = edit("skill", "add", id="go", code=STEP, examples=[{"args": {"way": "UP"}}])
        return writes("memory", together(NOTE, skill))(request)

    def agent(request):
        own = edit("skill", "add", id="own", code='tools["press_buttons"](buttons=["UP"])')
        return together(tourist(request), own) if step_of(request) == 10 else tourist(request)

    script = scripted(then=agent, refiner=refiner)
    settings = (*WATCHED, "checks.trials=true", "checks.confidence=true", "limits.steps=10")
    whole, write = play(script, *settings), Book.write
    kills = [("tried", "before"), ("judged", "before"), ("judged", "after"), ("tried", "after")]

    def dying(book, event):
        when = kills.pop(0)[1] if kills and kills[0][0] == event.kind else None
        if when != "before":
            write(book, event)
        if when:
            raise InterruptedError

    monkeypatch.setattr(Book, "write", dying)
    while kills:
        with pytest.raises(InterruptedError):
            play(script, *settings, out="broken")
    broken = play(script, *settings, out="broken")
    assert broken.essence == whole.essence
    assert broken.ledger.docket.rulings == whole.ledger.docket.rulings
    assert whole.status.trial_presses
    assert whole.status.verdicts["rolled back"] == 1
