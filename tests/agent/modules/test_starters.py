import re

import pytest

from tests.agent.modules.following import follow
from tests.agent.modules.making import act
from tests.playing import press, scripted, told


@pytest.mark.parametrize("task", ["mastermind", "futoshiki", "lava-crossing"])
def test_following_the_starters_wins_what_chance_does_not(task):
    score, sayings = follow(task, seed=1)
    assert (score, [said.error for said in sayings if said.error]) == (100, [])


def test_the_gate_keeps_a_player_on_the_map_and_the_path_leads_it_home(play):
    def obedient(request):
        return act(re.findall(r"Best action: (\w+)", told(request))[-1])

    run = play(scripted(act("up"), then=obedient), "harness=modules", "task=frozen-lake", "seed=1")
    assert run.outcome(1).text.startswith(
        "[commit_gate] withheld your call, so nothing happened. up leads into the edge. Best action:"
    )
    assert (run.steps[0].inputs, run.status.completed) == ([], True)


def test_in_a_game_they_are_silent_until_the_player_repeats_itself(play):
    run = play(scripted(then=press("B")), "harness=modules", "limits.steps=3")
    assert [[said.module for said in step.said if said.text] for step in run.steps] == [
        [],
        ["state_ledger"],
        ["state_ledger", "commit_gate"],
    ]
    assert told(run.requests[1]).endswith("Tried here: B (changed nothing).")
    assert "B has twice changed nothing" in run.outcome(3).text
