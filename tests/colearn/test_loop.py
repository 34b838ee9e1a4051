"""The loop on Lantern, with its oracles as judge and teacher."""

import json
import shutil

import pandas
import pytest

from ch_ray import api
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import read_run
from tests.playing import add, press, role_of, step_of


def test_each_iteration_goes_on_from_the_last_with_the_adapter_that_it_trained(room, ch, tmp_path):
    done = room.colearn("colearn.iterations=3", "colearn.shards=2", "judge.threshold=2")
    assert (done.status.state, done.status.reason) == ("finished", "colearn.iterations=3 was reached")
    rollouts = [each.rollouts[0] for each in done.iterations]
    assert [(each.first, each.last, each.labels) for each in rollouts] == [(1, 4, 4), (5, 8, 4), (9, 12, 4)]
    assert [each.state_before for each in rollouts[1:]] == [each.state_after for each in rollouts[:2]]
    assert [len(each.lessons) for each in room.courses] == [4, 8, 8]
    assert [each.start for each in room.courses] == [None, *(each.into for each in room.courses[:2])]
    assert [each.adapter for each in room.requests] == [
        course.start for course in room.courses for _ in "four"
    ]
    # Training sees what sampling saw.
    plain = {"seed": 0, "adapter": None}
    lessons = [row.lesson for number in (1, 2, 3) for row in done.rows(number)]
    assert [each.request for each in lessons] == [each.model_copy(update=plain) for each in room.requests]
    assert room.log.count("load") == 1

    [run] = done.runs
    assert (
        pandas.read_parquet(run.path / "steps").adapter_version.fillna(0).tolist()
        == [0] * 4 + [1] * 4 + [2] * 4
    )
    status = json.loads(ch("status", done.folder, "--json")[1])
    assert (status["runs"][0]["adapter_version"], status["training"]["students"][0]["adapter_version"]) == (
        2,
        3,
    )
    assert "3 of 3 iterations" in ch("status", done.folder)[1]
    assert ch("replay", run)[0] == 0
    api.fork(run.path, 6, out=tmp_path / "fork", cluster="inline", limits={"steps": 10})
    assert [step.adapter_version for step in read_run(Folder(tmp_path / "fork")).recent][4:] == [1] * 6
    assert room.requests[-1].adapter == room.courses[0].into


def test_the_oracle_scores_its_own_way_high_and_relabels_a_student_that_stands_still(room):
    oracle = room.colearn("colearn.offline=true", "colearn.iterations=1", "colearn.steps=12", out="oracle")
    way = oracle.ledgers[0].inputs
    assert not room.requests
    assert [json.loads(row.lesson.reply.calls[0].arguments)["buttons"][0] for row in oracle.rows(1)] == way

    room.policy = lambda request: press(way[step_of(request) - 1] if step_of(request) <= 6 else "SELECT")
    for form, tie in (("pairwise", 0.5), ("rubric", 0.3)):
        done = room.colearn("colearn.iterations=1", "colearn.steps=12", f"judge.form={form}", out=form)
        rewards = [score.reward for score in done.iterations[0].rollouts[0].scores]
        assert rewards == pytest.approx([1, 1, 1, tie, tie, tie * 0.2])
        assert [row.source for row in done.rows(1)] == ["student"] * 6 + ["teacher"] * 6
    label = done.rows(1)[-1].lesson
    assert json.loads(label.reply.calls[0].arguments) == {"buttons": [way[6]]}
    assert label.alternatives[0].reply == label.reply
    assert sum(each.probability for each in label.alternatives) == pytest.approx(1)


def test_the_oracle_may_be_held_to_goals_that_the_student_has_seen(room):
    words = "colearn.offline=true", "colearn.iterations=1", "colearn.steps=24", "teacher.within_sight=true"
    done = room.colearn(*words)
    places = [step.place.location for step in done.ledgers[0].recent]
    # The first errand is with Odo, who cannot be seen from outside.
    assert done.rows(1)[0].step == places.index("Odo's Workshop") + 1
    assert done.iterations[0].rollouts[0].unanswered == places.index("Odo's Workshop")


def test_a_worse_update_is_rolled_back_and_more_iterations_continue_the_folder(room):
    room.worse = lambda course: "the loss rose" if course.into.name.endswith("2") else None
    [student] = room.colearn().status.training.students
    assert (student.adapter_version, student.rolled_back, student.warning) == (
        1,
        1,
        "rolled back: the loss rose",
    )
    done = room.colearn("colearn.iterations=3")
    assert [(each.played, each.live) for each in done.iterations] == [(None, 1), (1, 1), (1, 3)]
    assert room.courses[2].start == room.courses[0].into
    assert room.colearn("colearn.iterations=3").essence == done.essence
    assert (len(room.requests), len(room.courses)) == (12, 3)
    with pytest.raises(UsageError, match=r"another experiment: train\.rate was 5e-06 and is now 0\.1"):
        room.colearn("colearn.iterations=4", "train.rate=0.1")
    with pytest.raises(UsageError, match="3 iterations already"):
        room.colearn()
    with pytest.raises(UsageError, match="Continue it with `ch colearn`"):
        api.sweep("seed=0,1", out=done.folder.path)

    shutil.rmtree(done.runs[0].path)
    with pytest.raises(RunError, match="is not as the last iteration left it"):
        room.colearn("colearn.iterations=4")
    assert len(room.requests) == 12


def test_a_lora_that_is_too_large_can_be_made_smaller_until_one_has_been_trained(room):
    def exhausted(course):
        raise RunError("out of memory")

    fine, room.worse = room.worse, exhausted
    with pytest.raises(RunError, match="out of memory"):
        room.colearn("colearn.iterations=1", "lora.rank=256")
    room.worse = fine
    assert (room.colearn("colearn.iterations=1").iterations[0].live, len(room.requests)) == (1, 4)
    with pytest.raises(UsageError, match=r"lora\.rank was 16 and is now 8"):
        room.colearn("lora.rank=8")


def test_a_reset_begins_the_game_again_and_keeps_the_harness_and_the_weights(room):
    def policy(request):
        return (
            add("memory", id=f"m{len(room.requests)}", content="Seen.")
            if role_of(request) == "refiner"
            else press("DOWN")
        )

    room.policy = policy
    words = "harness=continual", "refiner.warmup=4", "refiner.lag=0", "agent.tools=[press_buttons]"
    done = room.colearn("colearn.reset=true", *words)
    first, second = (each.rollouts[0] for each in done.iterations)
    assert (second.run, second.first, second.last) == (f"{first.lane}-i2", 1, 4)
    assert second.state_before == first.state_before != first.state_after
    assert first.harness_before != first.harness_after == second.harness_before
    assert {step.adapter_version for step in done.ledgers[1].recent} == {1}


def test_a_mid_game_start_goes_on_from_the_state_and_counts_its_milestones_as_given(room):
    words = "colearn.iterations=1", "judge.threshold=2"
    earlier = room.colearn(*words, "colearn.offline=true", "colearn.steps=24", "checkpoint_every=24", out="a")
    [played] = earlier.iterations[0].rollouts
    done = room.colearn(*words, f"state={max((earlier.runs[0].path / 'checkpoints').iterdir())}")
    [rollout] = done.iterations[0].rollouts
    assert (played.milestones_before, rollout.milestones_before, rollout.labels) == (0, 1, 4)
    assert done.ledgers[0].recent[0].place == earlier.ledgers[0].place


def test_a_frozen_harness_is_edited_by_nobody_while_the_weights_are_trained(room):
    room.policy = lambda request: add("memory", content="Seen.")
    words = "harness=continual", "refiner.warmup=2", "refiner.lag=0", "judge.threshold=2"
    done = room.colearn(*words, "harness.frozen=true", "refiner.enabled=false")
    rollouts = [each.rollouts[0] for each in done.iterations]
    assert {each.harness_after for each in rollouts} == {rollouts[0].harness_before}
    assert ({role_of(request) for request in room.requests}, len(room.courses)) == ({"agent"}, 2)


def test_the_oracles_demonstrations_warm_the_student_up_once_unless_that_is_the_control(room):
    words = (
        "demonstrations.worlds=[1,2]",
        "demonstrations.steps=5",
        "warmup.grpo.steps=0",
        "warmup.held_out=0",
    )
    assert room.colearn(*words, "colearn.iterations=0").status.reason == "the warm-up is done"
    assert ([len(course.lessons) for course in room.courses], room.requests) == ([10], [])
    done = room.colearn(*words, "colearn.iterations=1", "colearn.steps=2")
    assert (done.iterations[0].played, len(room.courses)) == (0, 2)
    assert room.requests[0].adapter == room.courses[1].start
    assert room.courses[1].start.folder == str(done.folder.child("warmup/adapter"))
    cold = room.colearn(
        *words, "colearn.iterations=1", "colearn.steps=2", "colearn.warm_up=false", out="cold"
    )
    assert (cold.iterations[0].played, room.courses[2].start) == (None, None)
