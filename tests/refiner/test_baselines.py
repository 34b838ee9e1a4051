import json
from pathlib import Path

import gepa
import pytest
from gepa.core.adapter import EvaluationBatch

from ch_ray.envs.protocol import RESET
from ch_ray.errors import UsageError
from ch_ray.models.protocol import Assistant
from ch_ray.refiner.baselines.search import Reflect, Study, Tried, advance
from tests.playing import DONE, add, call, press, results, role_of, scripted, skill, step_of, told

GEPA = (
    "harness=gepa",
    "refiner.every=3",
    "refiner.gepa.batch=1",
    "refiner.gepa.rollouts=7",
    "limits.steps=25",
)


def test_an_ablated_pass_is_not_made_and_no_other_pass_can_edit_its_part(play):
    def refiner(request):
        return DONE if results(request) else add("skill", id="s", description="Advice.")

    run = play(
        scripted(refiner=refiner), "refiner.passes=[prompt,memory]", "refiner.warmup=2", "limits.steps=2"
    )
    assert [event.name for event in run.events if event.kind == "passed"] == ["prompt", "memory"]
    assert (
        run.harness.skills,
        "'process_skill' is not one of your tools" in results(run.requests[-1])[0],
    ) == ({}, True)


def test_reflexion_reflects_after_failures_alone_and_keeps_the_last_few(play):
    def refiner(request):
        return Assistant(text=f"Lesson {told(request).count('Lesson')}: there is no such button.")

    script = scripted(*[press("JUMP")] * 6, press("DOWN"), press("DOWN"), refiner=refiner)
    run = play(
        script,
        "harness=reflexion",
        "refiner.warmup=2",
        "refiner.every=2",
        "refiner.reflections=2",
        "refiner.strict_signatures=true",
        "limits.steps=8",
    )
    assert "JUMP" in told(run.asked("refiner")[0])
    assert {name: memory.content[:8] for name, memory in run.harness.memories.items()} == {
        "reflection_2": "Lesson 1",
        "reflection_3": "Lesson 2",
    }
    assert "Lesson 0" in told(run.asked("agent")[2])
    assert (run.status.refinements, run.harness.prompt) == (4, run.ledger.lineage.at(0).prompt)


def test_voyager_builds_skills_with_no_refiner_memory_or_sub_agent(play):
    script = scripted(skill("tools.press_buttons('DOWN')"), add("memory", content="x"))
    run = play(script, "harness=voyager", "refiner.warmup=1", "limits.steps=2")
    assert ([*run.harness.skills], run.outcome(2).ok, run.asked("refiner")) == (["it"], False, [])
    assert "library of code skills" in run.requests[0].system


def walker(request):
    """It walks only if its playbook says so. The first reflection says so, and the second does not."""
    if role_of(request) == "refiner":
        return Assistant(
            text="```\nStand still.\n```" if "Walk about." in told(request) else "```\nWalk about.\n```"
        )
    return press(["DOWN", "LEFT", "UP"][step_of(request) % 3] if "Walk about." in request.system else "WAIT")


def test_gepa_scores_rollouts_from_the_start_and_plays_on_with_its_best(play, ch):
    run = play(walker, *GEPA)
    rollouts = run.ledger.episodes.rollouts
    prompts = [run.ledger.lineage.at(each.harness_version).prompt[:5] for each in rollouts]
    # The seed is validated; then twice a parent and its child, of which the first is better and is validated.
    assert prompts == ["Explo", "Explo", "Walk ", "Walk ", "Walk ", "Stand", "Walk "]
    assert [each.score > 0 for each in rollouts] == [prompt == "Walk " for prompt in prompts]
    assert (run.harness.prompt, run.ledger.inputs.count(RESET), run.status.presses) == ("Walk about.", 7, 32)
    assert len({run.steps[first].observation for first in range(0, 22, 3)}) == 1
    assert all(len(request.messages) == 1 for request in run.asked("agent")[:22:3])
    assert "What happened last" not in told(run.asked("agent")[3])
    assert ch("replay", run.path)[0] == 0
    for steps in (7, 21):
        play(walker, *GEPA, f"limits.steps={steps}", out="broken")
    assert play(walker, *GEPA, out="broken").essence == run.essence


def test_no_player_can_reset_the_game(play):
    words = ("resettable=true", "limits.steps=2")
    run = play(scripted(press(RESET), skill(f"result = tools.press_buttons({RESET!r})")), *words)
    assert run.ledger.inputs == []


def test_in_a_task_gepas_rollouts_are_episodes(play):
    def script(request):
        return Assistant(text="Say 7.") if role_of(request) == "refiner" else call("act", action="7")

    task = f"task={Path(__file__).parents[1] / 'envs/tasks/own/guess.py'}"
    with pytest.raises(UsageError, match="Give episodes= more"):
        play(script, task, *GEPA)
    run = play(script, task, *GEPA, "refiner.gepa.rollouts=3", "episodes=4")
    assert [each.score * 100 for each in run.ledger.episodes.rollouts] == [
        each.score for each in run.status.episodes[:3]
    ]
    assert run.ledger.lineage.at(1).prompt == "Say 7."


@pytest.mark.parametrize("seed", range(2))
def test_the_search_in_pieces_is_the_one_that_gepa_makes_unbroken(seed):
    def score(prompt, number):
        return (len(prompt) * 7 + number * (seed + 3)) % 11 / 11

    def reply(question, number):
        return json.dumps([len(question.split("```")[1]), number])

    whole = []

    class Adapter:
        propose_new_texts, log = None, staticmethod(lambda _: None)

        def evaluate(self, batch, candidate, capture_traces=False):
            for _ in batch:
                whole.append(Tried(candidate["p"], score(candidate["p"], len(whole))))
            return EvaluationBatch(batch, [each.score for each in whole[-len(batch) :]], batch)

        def make_reflective_dataset(self, *_):
            return {"p": [{"Feedback": "-"}]}

    options = {
        "reflection_minibatch_size": 2,
        "skip_perfect_score": False,
        "seed": seed,
        "max_metric_calls": 30,
    }
    result = gepa.optimize(
        {"p": "Go."},
        [0, 1],
        adapter=Adapter(),
        reflection_lm=lambda q: reply(q, len(whole)),
        logger=Adapter(),
        **options,
    )
    assert len(result.candidates) > 1
    for count in range(1, len(whole)):
        step = {"tried": whole[:count], "batch": 2, "seed": seed, "final": False}
        if isinstance(need := advance(**step), Study):
            need = advance(**step, records=[{"Feedback": "-"}])
            assert isinstance(need, Reflect)
            need = advance(**step, records=[{"Feedback": "-"}], answer=reply(need.question, count))
        assert need.prompt == whole[count].prompt
    assert advance(whole, batch=2, seed=seed, final=True).prompt == result.best_candidate["p"]
