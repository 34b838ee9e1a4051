import json

import pytest

from ch_ray.bench.student.rule import follow


@pytest.mark.parametrize(
    ("summary", "button"),
    [
        ("new door west, new red glim north", "LEFT"),
        ("new red glim ahead", "A"),
        ("unseen ground south", "DOWN"),
        ("menu at Yes", "A"),
    ],
)
def test_the_rule_follows_the_first_lead(summary, button):
    assert follow(summary) == button


def test_the_rule_plays_real_runs_and_gets_further_than_random_presses(ch):
    status, said, _ = ch(
        "bench", "student", "players=rule,random", "first=200", "count=1", "steps=35", "--json"
    )
    rows = json.loads(said)
    assert status == 0
    assert rows["rule"]["median"] > rows["random"]["median"]
    assert rows["online"] is None


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("players=rules", "Did you mean rule?"),
        ("players=warm_up", "Give online="),
        ("online=nowhere", "holds no trained student"),
        ("steps=0", "at least 1"),
    ],
)
def test_a_mistake_is_refused_before_anything_plays(ch, option, words):
    status, _, errors = ch("bench", "student", option)
    assert status == 2
    assert words in errors
