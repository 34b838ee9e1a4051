import json
from random import Random

import pytest

from ch_ray import api
from ch_ray.envs.tasks.registry import SUITE
from ch_ray.journal.roster import Member
from ch_ray.journal.status import Status
from ch_ray.runner.estimate import whole_run
from ch_ray.settings import read_settings
from ch_ray.trinity.scores import interval, score_runs
from ch_ray.trinity.splits import sweep_words
from tests.envs.tasks.test_episodes import GUESS, SCRIPT
from tests.playing import call, scripted, served


def test_the_tasks_are_listed_for_scripts(ch):
    listed = json.loads(ch("trinity", "tasks", "--json")[1])
    assert [each["id"] for each in listed] == [*SUITE]
    assert {"id": "eleusis", "source": "ch_ray"}.items() <= next(
        e for e in listed if e["id"] == "eleusis"
    ).items()
    for split in ("train", "unseen"):
        ids = ",".join(each["id"] for each in listed if each["split"] == split)
        assert f"task={ids}" in sweep_words({"split": split})


def test_a_harness_is_scored_frozen_and_more_seeds_play_only_what_is_missing(play, serve, ch, tmp_path):
    learnt = play(SCRIPT, GUESS)
    server = serve(scripted(then=call("run_skill", skill_id="search", args={})))
    words = (*served(server), GUESS, f"bootstrap={learnt.path}", "cluster=inline", f"out={tmp_path / 'e'}")
    assert api.evaluate(*words, "seed=0").results[0].tasks["guess"].interval is None
    status, output, _ = ch("trinity", "eval", *words, "seed=0,1,2", "--json")
    assert (status, len(server.requests)) == (0, 3)
    assert json.loads(output) == json.loads((tmp_path / "e/scores.json").read_text())
    [result] = json.loads(output)["results"]
    assert result["splits"]["own"] == {
        "score": 100,
        "interval": [100, 100],
        "completed": 1,
        "runs": 3,
        "missing": 0,
    }
    assert ch("status", tmp_path / "e")[1].splitlines()[1].split()[4] == "100.0"
    assert all("It is frozen" in request.system for request in server.requests)
    assert "guess      100.0  100.0 to 100.0  100%       3" in ch("trinity", "eval", *words, "seed=0")[1]


def test_a_task_is_estimated_to_the_end_of_its_budget():
    def cost(*words):
        return whole_run(read_settings(["model=gemini-flash", "harness=minimal", "limits.usd=null", *words]))

    assert cost("task=eleusis") == cost("limits.steps=30")
    assert cost("task=eleusis", "episodes=3") == cost("limits.steps=90")
    assert cost("task=eleusis", "limits.presses=7") == cost("limits.steps=7")


def scored(**tasks):
    runs = [
        (
            Member(name="", cell={}, condition="", settings={"task": task}),
            Status(
                dir="",
                state="failed" if score is None else "finished",
                score=score or 0,
                completed=score == 100,
            ),
        )
        for task, scores in tasks.items()
        for score in scores
    ]
    return score_runs(runs)[0]


def test_each_task_weighs_the_same_and_a_failure_is_not_a_zero():
    found = scored(a=[100, 100, None, 100], b=[0, 40]).splits["own"]
    assert (found.score, found.completed, found.runs, found.missing) == (60, 0.5, 5, 1)
    assert scored(a=[100, 100], b=[None]).splits["own"].score is None


def test_a_users_task_is_never_pooled_with_its_namesake():
    given = {"nim": [0], "/a/nim.py": [10], "/a/one.py:Game": [20], "/a/two.py:Game": [30], "/a/own.py": [40]}
    found = scored(**given)
    assert [*found.tasks] == ["nim", "nim.py", "one.py:Game", "two.py:Game", "own"]
    assert {split: each.score for split, each in found.splits.items()} == {"train": 0, "own": 25}


def test_the_interval_holds_the_true_mean_about_as_often_as_it_says():
    dice, chances = Random(0), [0.1, 0.3, 0.5, 0.7] * 3
    intervals = [
        interval([[100 * (dice.random() < p) for _ in range(3)] for p in chances]) for _ in range(200)
    ]
    assert 0.9 <= sum(low <= 40 <= high for low, high in intervals) / 200 <= 0.98


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "Give either split="),
        (("split=unsen",), "Did you mean unseen?"),
        (("task=eleusi",), "Did you mean"),
        (("task=null",), "An evaluation plays tasks"),
        (("task=nim", "world=0,1"), "would count an instance twice"),
    ],
)
def test_a_slip_is_one_line(ch, words, cause):
    status, _, errors = ch("trinity", "eval", *words, "player=random")
    assert (status, cause in errors) == (2, True)
