from pathlib import Path
from random import Random

import pytest

from ch_ray.envs.tasks.episodes import episode_seed
from ch_ray.errors import UsageError
from tests.playing import add, call, scripted, together, told

GUESS = f"task={Path(__file__).with_name('own') / 'guess.py'}"
SEARCH = """
low, high = 1, 9
while not tools.get_game_state()["done"]:
    guess = (low + high) // 2
    said = tools.act(action=str(guess))["feedback"]
    low, high = (guess + 1, high) if "Higher" in said else (low, guess - 1)
"""
SCRIPT = scripted(add("skill", id="search", code=SEARCH), then=call("run_skill", skill_id="search", args={}))


def test_one_harness_is_carried_across_instances_however_often_the_run_is_stopped(play, ch):
    words = (SCRIPT, GUESS, "episodes=4", "checkpoint_every=5")
    whole = play(*words)
    assert [(each.completed, each.seed) for each in whole.status.episodes] == [
        (True, episode_seed(0, number)) for number in (1, 2, 3, 4)
    ]
    assert (whole.status.reason, whole.status.steps, whole.status.score) == (
        "all 4 episodes were played",
        5,
        100,
    )
    assert all(whole.outcome(step).ok for step in range(1, 6))
    assert "Episode 2 of 4: a new instance." in told(whole.requests[2])
    for steps in (2, 3, 4):
        play(*words, f"limits.steps={steps}", out="broken")
    assert play(*words, out="broken").essence == whole.essence
    assert ch("replay", whole.path)[0] == 0
    assert "4 of 4 episodes completed" in ch("status", whole.path)[1]


def test_a_reply_does_not_spill_into_the_next_episode_and_a_lost_one_counts(play):
    first, second = (Random(episode_seed(0, number)).randint(1, 9) for number in (1, 2))
    twice = together(*[call("act", action=str(first))] * 2)
    run = play(scripted(twice, then=call("act", action=str(second % 9 + 1))), GUESS, "episodes=2")
    assert "The episode is over" in run.outcome(1).text
    assert [(each.score, each.actions) for each in run.status.episodes] == [(100, 1), (0, 4)]
    assert (run.status.score, run.status.completed, run.status.state) == (50, False, "finished")


def test_runs_of_neighbouring_seeds_share_no_instance():
    assert len({episode_seed(seed, number) for seed in range(10) for number in range(1, 11)}) == 100


def test_a_game_has_no_episodes(play):
    with pytest.raises(UsageError, match="a game is never reset"):
        play(scripted(), "episodes=2")


def test_modules_begin_each_episode_with_no_state_or_history(play, tmp_path):
    (tmp_path / "bundle/modules").mkdir(parents=True)
    (tmp_path / "bundle/manifest.yaml").write_text("format: 1")
    (tmp_path / "bundle/prompt.md").write_text("Guess.")
    (tmp_path / "bundle/modules/count.py").write_text(
        "# ---\n# module_class: memory\n# takes: {carry: any, history: array, spent: integer}\n"
        "# examples: [{args: {carry: 1, history: [], spent: 0}, result: {carry: 2}}]\n# ---\n"
        "seen = (args['carry'] or 0) + 1\n"
        "result = {'carry': seen, 'text': f\"{seen} {len(args['history'])} {args['spent']}\"}\n"
    )
    run = play(
        scripted(then=call("act", action="0")), GUESS, "episodes=2", f"bootstrap={tmp_path / 'bundle'}"
    )
    assert [step.said[0].text for step in run.steps] == ["1 0 0", "2 1 1", "3 2 2", "4 3 3"] * 2
