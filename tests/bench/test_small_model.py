"""`ch bench local` and `ch bench learner`, on a small random model."""

import json
from threading import Event

import pytest

from ch_ray.bench.learner import failures
from ch_ray.bench.local import compare
from ch_ray.colearn.learning.school import School
from ch_ray.colearn.lessons import Course
from ch_ray.colearn.training import TrainSettings
from tests.colearn.schooling import LORA, into, lesson, model_of
from tests.models.local.small import small_model


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("models") / "small")


async def test_generate_replies_alike_in_the_same_adapter_and_a_repeat_is_no_new_prompt(base, tmp_path):
    north, south = lessons = (lesson("Go north", "UP"), lesson("Go south", "DOWN"))
    settings = TrainSettings(epochs=70, rate=2e-2, batch=2)
    course = Course(lessons=lessons, into=into(tmp_path / "compass"), settings=settings)
    School(model_of(base), LORA).update(course, Event())
    requests = [north.request, south.request, north.request]
    result = await compare(model_of(base, adapter=course.into.folder), requests)
    assert (result.steps, result.new_prompts, result.distinct_replies, result.failures) == (3, 2, 2, ())


def test_local_asks_what_a_run_asked_and_fails_where_only_the_grammar_makes_a_call(ch, base):
    words = f"settings=model=tiny model.name={base} harness=minimal"
    status, said, _ = ch("bench", "local", "steps=2", words, "--json")
    result = json.loads(said)
    assert (status, result["new_prompts"], len(result["failures"])) == (1, 2, 2)
    assert 0 < result["cached_tokens"] < result["prompt_tokens"]


def test_trainer_and_the_learner_come_to_the_same_loss(ch, base):
    words = f"settings=model.name={base} warmup.sft.batch=2 warmup.sft.rate=0.02"
    status, said, _ = ch("bench", "learner", "steps=8", words, "--json")
    result = json.loads(said)
    assert (status, result["steps"]) == (0, result["lessons"])
    assert result["loss"] == pytest.approx(result["baseline_loss"], rel=0.01)
    assert result["tokens"] < result["baseline_tokens"]


@pytest.mark.parametrize(
    ("loss", "baseline_loss", "words"), [(1, 1.1, "differ"), (1.1, 1, "differ"), (2, 2, "hardly fell")]
)
def test_losses_that_differ_or_never_fell_fail_the_learners_benchmark(loss, baseline_loss, words):
    [failure] = failures(2, loss, baseline_loss)
    assert words in failure


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["local", "steps=0"], "at least 1"),
        (["local", "settings=player=oracle"], "a local model as it plays"),
        (["learner", "epochs=0"], "at least 1"),
    ],
)
def test_a_mistake_is_refused_before_anything_plays(ch, arguments, words):
    status, _, errors = ch("bench", *arguments)
    assert status == 2
    assert words in errors
