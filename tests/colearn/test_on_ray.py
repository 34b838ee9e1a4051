"""The whole loop as a user runs it: real Ray, a real Learner, and a small random model."""

import json

import pytest

from ch_ray.colearn.records import read_history
from ch_ray.journal.events import Replied
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import read_events
from tests.models.local.small import small_model
from tests.processes import launched, wait_for


@pytest.mark.timeout(600)
def test_the_loss_falls_and_the_next_rollout_uses_the_new_adapter_though_an_actor_is_lost(tmp_path, ch):
    folder = Folder(tmp_path / "out")
    student = f"model.name={small_model(tmp_path / 'small')}", "model.threads=1", "agent.stateless=true"
    loop = "colearn.iterations=2", "colearn.steps=12", "colearn.held_out=0.3", "judge.threshold=2"
    training = "train.rate=0.01", "train.epochs=4", "train.guard.probes=0"
    with launched(
        "colearn", "model=tiny", "harness=minimal", *student, *loop, *training, f"out={folder}"
    ) as process:
        wait_for(lambda: process.poll() is not None or folder.list("students/student/shards"), 400)
        assert process.poll() is None, process.finish()
        process.actor("PRM").kill()
        output = process.finish()
    assert process.returncode == 0, output

    first, second = read_history(folder).students["student"].iterations
    assert first.update.after.loss < 0.9 * first.update.before.loss
    assert first.update.losses[-1] < first.update.losses[0]
    assert (first.played, second.played, first.labels, second.labels) == (None, 1, 12, 12)
    assert second.rollouts[0].state_before == first.rollouts[0].state_after
    events = read_events(folder.child(f"runs/{first.rollouts[0].run}"))
    answered = [event.reply.adapter for event in events if isinstance(event, Replied)]
    assert answered == [""] * 12 + [first.update.adapter.name] * 12
    assert json.loads(ch("status", folder, "--json")[1])["state"] == "finished"
    assert folder.get("figures/figure-7-colearning.svg")
    assert "student: iteration 1 done: reward" in output
