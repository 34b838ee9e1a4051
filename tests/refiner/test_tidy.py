import pytest

from ch_ray.harness.entries import Memory, Skill
from ch_ray.refiner.tidy.likeness import covers, rivals
from ch_ray.refiner.tidy.tidying import spent_tokens
from tests.playing import DONE, add, call, pass_of, results, scripted, skill, together

TIDY = ("task=hanoi", "refiner.tidy.enabled=true")
LOOK = call("get_game_state")


def writes(**replies):
    """A Refiner that sends these in the passes of those names, in its first refinement."""
    first = []

    def refiner(request):
        last, name, turn = pass_of(request)
        first.append(last)
        return replies.get(name, DONE) if turn == 1 and last == first[0] else DONE

    return refiner


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The shop is north of the square.", "Shop lies north of the square", True),
        ("Odo wants his oil back from the meadow.", "Odo wants oil from the meadow.", True),
        ("The shop is north of the square.", "The shop is south of the square.", False),
        ("Ember beats Moss.", "Moss beats Ember.", False),
        ("The door at (3,4) leads to Tallow.", "The door at (4,3) leads to Tallow.", False),
        ("Do not take the left stairs down.", "Do take the left stairs down.", False),
        ("Press B then UP at the bell.", "Press B then A at the bell.", False),
        ("Take the left stairs down unless poisoned.", "Take the left stairs down.", False),
        ("Cross the dark cave without lamp oil.", "Cross the dark cave, lamp oil.", False),
        ("Do not swim, and do not take the stairs.", "Do not swim, and do take the stairs.", False),
        ("The rule adds -3 to each term.", "The rule adds 3 to each term.", False),
        ("The secret number is > 40.", "The secret number is < 40.", False),
        ("Jump the ledge going →.", "Jump the ledge going ←.", False),
    ],
)
def test_a_memory_is_covered_only_where_nothing_would_be_lost(one, other, same):
    assert covers(Memory(id="a", content=one), Memory(id="b", content=other)) == same


def test_code_is_the_same_whatever_its_names_and_rivals_share_a_job():
    walk = Skill(id="walk", code="n = args['n']\nresult = n + 1", description="Walks to a cell of this map.")
    assert covers(walk, Skill(id="b", code="# Again.\ncount = args['n']\nresult = (count + 1)"))
    assert not covers(walk, Skill(id="b", code="n = args['n']\nresult = n + 2"))
    assert rivals(walk, Skill(id="goto", code="pass", description="Walks to any cell of this map."))
    assert rivals(walk, Skill(id="walk_v2", code="pass"))
    assert not rivals(walk, Skill(id="fight", code="pass", description="Plays a fight to its end."))


def test_code_that_assigns_to_another_parameter_is_other_code():
    code = "def move(x, y):\n    {0} += 1\n    return {0}\nresult = move(1, 5)"
    assert not covers(Skill(id="a", code=code.format("x")), Skill(id="b", code=code.format("y")))


def test_twins_are_merged_and_the_unused_retired_but_not_what_a_skill_calls(play):
    begin = together(
        add("memory", id="first", content="Peg C is the goal.", tags=["pegs"]),
        add("memory", id="again", content="peg C is the goal", importance=5),
        add("memory", id="trifle", content="Nice weather.", importance=1),
        add("skill", id="idle", code="result = 1"),
        add("skill", id="inner", code="result = 2"),
        skill("result = tools['run_skill'](skill_id='inn' + 'er')", "outer"),
    )
    settings = ("refiner.warmup=4", "refiner.tidy.unused_steps=3", "limits.steps=4", "agent.recalled=0")
    run = play(scripted(begin, then=LOOK), *TIDY, *settings)
    [memory] = run.harness.memories.values()
    assert (memory.importance, memory.tags, sorted(run.harness.skills)) == (5, ("pegs",), ["inner", "outer"])
    assert "skill idle: it was retired" in run.ledger.lineage.versions[-1].reason
    assert (("skill", "inner"), 1, 0) in run.ledger.last_refining.uses


def test_new_code_is_not_proven_by_the_calls_that_other_skills_made_of_the_old(play):
    inner, outer = add("skill", id="inner", code="result = 2"), "tools['run_skill'](skill_id='inner')"
    rewrite = call("process_skill", action="update", entries=[{"id": "inner", "code": "result = 3"}])
    script = scripted(together(inner, skill(outer, "outer")), rewrite)
    run = play(script, *TIDY, "refiner.warmup=2", "limits.steps=2")
    assert [use.key.id for use in run.ledger.last_refining.uses] == ["outer"]


def test_a_proven_skill_is_mended_and_neither_deleted_nor_rivalled(play):
    good = add("skill", id="count", code="result = 4", description="Counts the disks on every peg.")
    use = call("run_skill", skill_id="count")
    edits = together(
        call("process_skill", action="delete", entries=["count"]),
        add("skill", id="tally", code="result = 5", description="Counts all disks on every peg."),
        call("process_skill", action="update", entries=[{"id": "count", "code": "result = 6"}]),
    )
    script = scripted(good, use, use, refiner=writes(skills=edits))
    run = play(script, *TIDY, "refiner.warmup=3", "limits.steps=3")
    assert {name: each.code for name, each in run.harness.skills.items()} == {"count": "result = 6"}
    deleted, rivalled, _ = next(filter(None, map(results, run.asked("refiner"))))
    assert "has worked in 2 of 2 calls, so mend it" in deleted
    assert "count does that job" in rivalled


def test_the_budget_is_held_at_the_cost_of_what_matters_least(play):
    def note(number, importance):
        return add("memory", id=f"m{number}", content=f"Fact {number}. " + "x" * 400, importance=importance)

    begin = together(note(1, 5), note(2, 2), call("process_prompt", text="A rule of play.\n" * 400))
    refiner = writes(memory=together(note(3, 4), note(4, 1)), prompt=call("process_prompt", text="x" * 9000))
    settings = ("refiner.tidy.tokens=520", "refiner.warmup=1", "limits.steps=1")
    run = play(scripted(begin, refiner=refiner), *TIDY, *settings)
    assert sorted(run.harness.memories) == ["m1", "m3"]
    assert spent_tokens(run.harness) <= 520
    assert run.harness.prompt.endswith("\nA rule of play.")
    assert "memory m4: it was of least use" in run.ledger.feedback[0]
