import json
import pickle
import re
from random import Random

import pytest
from PIL import Image

from ch_ray.envs.protocol import IllegalActionError, Restorable, StaleSnapshotError
from ch_ray.envs.tasks.adapter import adapt
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.task import Task
from ch_ray.errors import RunError


class Count(Task):
    goal = "Count to the secret number."
    actions = ("Up", "stop")
    budget = 6

    def __init__(self, seed=3):
        self.secret, self.count, self.stopped = seed, 0, False

    def observe(self):
        return f"{self.count} of {self.secret}"

    def act(self, action):
        self.count += action == "Up"
        self.stopped = action == "stop"

    def completed(self):
        return self.stopped and self.count == self.secret

    def lost(self):
        return self.stopped and self.count != self.secret


def played(*actions, make=Count):
    task = adapt("count", make)
    for action in actions:
        task.act(action)
    return task


def test_case_spaces_and_brackets_are_forgiven():
    task = played(" up ", "[UP]", "`Up`", "Stop.")
    assert (task.met(), task.score(), task.is_over()) == (("completion",), 100, True)
    with pytest.raises(IllegalActionError, match="over"):
        task.act("Up")


def test_a_refused_action_changes_nothing_and_is_paid_for():
    task = played("Up", "down", "x" * 100_000)
    seen = task.observe()
    assert seen.text == "Refused: An action has at most 2,000 characters.\n1 of 3\nActions left: 3"
    assert seen.state["history"][1]["feedback"] == "Refused: 'down' is not an action. Use one of: Up, stop."
    assert len(json.dumps(seen.state)) < 3000
    assert played(*["down"] * 6).is_over()


def test_a_snapshot_restores_and_a_wrong_one_changes_nothing():
    task, saved = played("Up", "Up", "Up"), played("Up", "?").snapshot()
    before = task.state_hash()
    for wrong in (b"", saved[:-9], pickle.dumps(Count()), played(make=lambda: Count(4)).snapshot()):
        with pytest.raises(StaleSnapshotError):
            task.restore(wrong)
    assert task.state_hash() == before
    task.restore(saved)
    assert task.observe() == played("Up", "?").observe()


def test_a_task_that_cannot_be_repeated_is_restored_only_from_snapshots_of_its_own():
    class Once(Count):
        repeatable = False

    class Saved(Once):
        def snapshot(self):
            return bytes([self.count])

        def restore(self, snapshot):
            (self.count,) = snapshot

    assert not isinstance(played(make=Once), Restorable)
    task, other = played("Up", make=Saved), played(make=Saved)
    task.task.count = 5
    other.restore(task.snapshot())
    assert other.observe().brief == "5 of 3"


def test_a_picture_is_drawn_when_it_is_asked_for():
    class Drawn(Count):
        def image(self):
            return Image.new("RGB", (4, 4))

    assert played(make=Drawn).observe().frame.startswith(b"\x89PNG")
    assert played(make=Drawn).observe(frame=False).frame is played().observe().frame is None


@pytest.mark.parametrize("score", [-1, 101, float("nan")])
def test_a_score_off_the_scale_is_an_error(score):
    task = played()
    task.task.score = lambda: score
    with pytest.raises(RunError, match="from 0 to 100"):
        task.score()


@pytest.mark.parametrize("pattern", [r"[1-6]( [1-6]){3}|stop", r"-?\d+\.[^a-z]?", r"(?:a|bc)*\w{2,}."])
def test_random_play_keeps_to_a_pattern(pattern):
    task, dice = played(), Random(0)
    spec = task.spec.model_copy(update={"actions": (), "pattern": pattern})
    actions = {random_action(spec, task.observe(), dice) for _ in range(50)}
    assert len(actions) > 15
    assert all(re.fullmatch(pattern, action) for action in actions)
