"""Models as judge and teacher, over real HTTP. The game is a task, which is quick to open."""

import json
from collections import Counter

import pytest

from ch_ray.bench.server import Fault
from ch_ray.errors import RunError
from ch_ray.models.protocol import Assistant
from tests.colearn.pupils import TASK, marked, marks, relabelled
from tests.playing import call, raw

ONCE = (*TASK, "colearn.iterations=1", "colearn.steps=6", "outage.backoff_seconds=0.001")
ADVICE = raw("act", '{"action":"A C"}')


def hire(room, judge, teacher=lambda request: ADVICE):
    (judges, words), (teachers, more) = room.hire("judge", judge), room.hire("teacher", teacher)
    return judges, teachers, (*ONCE, *words, *more)


def rewards(done):
    return [score.reward for score in done.iterations[0].rollouts[0].scores]


def test_both_orders_are_asked_so_that_a_taste_for_one_position_is_a_tie(room):
    judge, _, words = hire(room, lambda request: Assistant(text='```json\n{"better": "A"}\n```'))
    assert rewards(room.colearn(*words, out="biased")) == [0.5] * 3
    shown = [tuple(each.text.partition("\n")[2] for each in request.messages) for request in judge.requests]
    assert len(shown) == 6
    assert Counter(shown) == Counter(pair[::-1] for pair in shown)

    start = room.colearn(*words, out="biased").ledgers[0].recent[0].observation

    def prefers_the_start(request):
        better = [letter for letter, each in zip("AB", request.messages, strict=True) if start in each.text]
        return Assistant(text=json.dumps({"better": better[0] if better else "tie"}))

    assert rewards(room.colearn(*hire(room, prefers_the_start)[2], out="backwards"))[0] == 0


def test_each_step_of_a_low_window_is_relabelled_once_and_the_rest_are_kept(room):
    _, teacher, words = hire(room, lambda request: marks(0.1 if 3 in marked(request) else 0.9))
    done = room.colearn(*words, "judge.form=rubric", "judge.stride=1")
    assert rewards(done) == pytest.approx([0.9, 0.9, 0.1, 0.1, 0.9, 0.9])
    assert sorted(map(relabelled, teacher.requests)) == [2, 3, 4]
    assert all(len(each.messages) == 1 and each.tools[0].name == "act" for each in teacher.requests)
    rows = done.rows(1)
    assert [row.source[0] for row in rows] == list("stttss")
    assert [row.lesson.reward for row in rows] == pytest.approx([0.9, 1, 1, 1, 0.9, 0.9])
    assert rows[1].lesson.reply.calls[0].arguments == '{"action": "A C"}'
    assert done.status.usd == done.iterations[0].usd > 0


def test_an_outage_is_waited_out_and_an_unreadable_answer_is_no_score(room):
    faults = [Fault(503), Fault("garbage"), Fault(500)]

    def judge(request):
        if 1 in marked(request):
            return faults.pop() if faults else marks(1)
        return marks(7) if 3 in marked(request) else marks(0)

    judges, teacher, words = hire(
        room, judge, lambda r: ADVICE if relabelled(r) == 5 else call("act", move=1)
    )
    done = room.colearn(*words, "judge.form=rubric", "judge.tries=2")
    assert rewards(done) == [1, None, 0]
    assert Counter(marked(each)[0] for each in judges.requests) == {1: 4, 3: 2, 5: 1}
    assert Counter(map(relabelled, teacher.requests)) == {5: 1, 6: 3}
    assert [(row.step, row.source) for row in done.rows(1)] == [
        (1, "student"),
        (2, "student"),
        (5, "teacher"),
    ]
    assert done.status.training.students[0].warning == "1 windows have no score; 1 low steps have no label"


def test_a_judge_that_never_answers_or_is_never_understood_ends_the_loop(room):
    with pytest.raises(RunError, match=r"The judge failed.*Check judge\.model\.base_url"):
        room.colearn(*hire(room, lambda request: Fault(503))[2], "outage.first_seconds=0")
    with pytest.raises(RunError, match="The judge gave no usable answer in all of iteration 1"):
        room.colearn(*hire(room, lambda request: Assistant(text="Hm."))[2])
    assert not room.courses


@pytest.mark.parametrize("budget", ["teacher.usd", "sweep.usd"])
def test_a_spent_budget_ends_it_and_a_larger_one_goes_on_with_nothing_asked_twice(room, budget):
    judge, teacher, words = hire(room, lambda request: marks(0))
    words = (*words, "judge.form=rubric", "teacher.at_once=1")
    short = room.colearn(*words, f"{budget}=0.001")
    assert f"{budget}=0.001 was reached" in short.status.reason
    assert not short.iterations
    assert room.colearn(*words, f"{budget}=100").iterations[0].labels == 6
    assert (len(judge.requests), len(teacher.requests), len(room.requests)) == (3, 6, 6)


def test_the_student_teaches_itself_with_its_live_adapter_and_takes_turns_with_the_learner(room):
    room.policy = lambda request: call("act", action="A B")
    words = *TASK, *room.hire("judge", lambda request: marks(0))[1], "judge.form=rubric", "seed=0,1"
    done = room.colearn(*words, "teacher.model=student", "colearn.take_turns=true")
    taught = [each for each in room.requests if each.system.startswith("You are an expert")]
    firsts = [course.into for course in room.courses if course.start is None]
    assert Counter(each.adapter for each in taught) == {None: 8, firsts[0]: 4, firsts[1]: 4}
    assert [len(each.iterations) for each in done.students.values()] == [2, 2]
    holder = None
    for happened in room.log:
        assert (holder, happened) not in {("load", "train"), ("train", "load")}
        holder = None if (holder, happened) in {("load", "unload"), ("train", "rest")} else holder
        holder = happened if happened in ("load", "train") else holder


def test_several_seeds_feed_one_student(room):
    words = *hire(room, lambda request: marks(1))[2], "judge.form=rubric", "colearn.iterations=2"
    done = room.colearn(
        *words, "seed=0,1,2", "colearn.students=one", "judge.actors=2", "colearn.held_out=0.3"
    )
    assert [len(course.lessons) + len(course.held_out) for course in room.courses] == [18, 36]
    assert room.courses[0].held_out == room.courses[1].held_out[: len(room.courses[0].held_out)] != ()
    assert [ledger.adapted.name for ledger in done.ledgers] == [room.courses[0].into.name] * 3
