import pytest

from tests.agent.modules.making import bundle, constant, module
from tests.playing import scripted

RANDOM = ("player=random", "harness=minimal")


def taken(run):
    return [action for step in run.steps for action in step.inputs]


def test_it_takes_only_legal_moves_of_hanoi(play):
    run = play(scripted(), *RANDOM, "task=hanoi", "limits.steps=12")
    assert len(taken(run)) == 12


@pytest.mark.parametrize(
    ("task", "said", "left"),
    [
        ("shell-game", {"actions": ["[NEXT]", "5"]}, {"next"}),
        ("eleusis", {"actions": ["PLAY 2C", "PLAY 3C"], "action": "PLAY 2C"}, {"PLAY 2C", "PLAY 3C"}),
        ("eleusis", {"sure": ["PLAY 2C", "PLAY 3C"], "avoid": {"play 2c": "is wrong"}}, {"PLAY 3C"}),
        ("shell-game", {"actions": ["fly"], "avoid": {"next": "", "back": ""}}, {"next", "back"}),
    ],
)
def test_it_chooses_among_what_the_modules_leave_and_takes_no_advice(play, tmp_path, task, said, left):
    start = bundle(tmp_path, constant("narrow", "orchestration", said))
    run = play(scripted(), *RANDOM, f"task={task}", start, "agent.withholds=0", "limits.steps=8")
    assert (set(taken(run)), len(taken(run))) == (left, 8)


def test_it_does_not_propose_again_what_was_withheld(play, tmp_path):
    gate = module(
        "gate",
        "loop",
        "result = {'withhold': args['proposed']['actions'] != ['next']}",
        {"proposed": "object"},
        ({"proposed": {"actions": ["back"]}}, {"withhold": True}),
        ({"proposed": {"actions": ["next"]}}, {"withhold": False}),
    )
    start = bundle(tmp_path, gate)
    run = play(scripted(), *RANDOM, "task=shell-game", start, "agent.withholds=2", "limits.presses=11")
    assert taken(run) == ["next"] * 11
    assert 11 < len(run.steps) <= 21
