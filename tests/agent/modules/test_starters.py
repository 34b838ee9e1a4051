from tests.playing import press, scripted, told


def test_in_a_game_they_are_silent_until_the_player_repeats_itself(play):
    run = play(scripted(then=press("B")), "harness=starters", "limits.steps=3")
    assert [[said.module for said in step.said if said.text] for step in run.steps] == [
        [],
        ["state_ledger"],
        ["state_ledger", "commit_gate"],
    ]
    assert told(run.requests[1]).endswith("Tried here: B (changed nothing).")
    assert "B has twice changed nothing" in run.outcome(3).text
