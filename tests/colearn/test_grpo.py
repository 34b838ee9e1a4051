"""Offline GRPO, and the free sampling beneath it."""

from collections import Counter
from statistics import fmean
from threading import Event

import numpy as np
import pytest
import torch
import transformers

from ch_ray.colearn.learning.exercises import Line
from ch_ray.colearn.learning.grpo import advantages, reward
from ch_ray.colearn.learning.improvising import Improviser
from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.learning.school import School
from ch_ray.colearn.lessons import Course, Practice
from ch_ray.colearn.training import GrpoSettings, TrainSettings
from ch_ray.models.protocol import Assistant
from tests.colearn.schooling import LORA, into, lesson, model_of
from tests.models.local.small import SHAPE, small_model

UP = lesson("Go", "UP")


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    # Larger weights in the head let the model become sure of a token.
    config = transformers.LlamaConfig(**SHAPE | {"initializer_range": 0.25, "num_hidden_layers": 1})
    return School(model_of(small_model(tmp_path_factory.mktemp("models") / "small", config)), LORA)


@pytest.fixture(scope="module")
def unsure(school, tmp_path_factory):
    """It keeps the format, and presses either of two buttons."""
    course = Course(
        lessons=(UP, lesson("Go", "DOWN")),
        into=into(tmp_path_factory.mktemp("adapters") / "sft"),
        settings=TrainSettings(epochs=60, rate=2e-2),
    )
    return school.update(course, Event()).adapter


def exercise_of(school, taught):
    return school._workbook(GrpoSettings()).add([taught], "hard").exercises[0]


def chance(school, adapter, taught):
    school.pupil.begin(adapter, 0)
    with torch.no_grad():
        [[read]] = Reader(school.pupil, 1024, Event()).read(exercise_of(school, taught).lines)
    return float(read.logprobs.sum().exp())


@pytest.mark.parametrize(
    ("text", "ended", "expected"),
    [
        ('{"press_buttons": {"buttons": ["UP"]}}', True, 1.0),
        ('{"press_buttons": {"buttons": ["A"]}}', True, 0.4),
        ('So: {"press_buttons":{"reasoning":"x","buttons":["UP"]}}', True, 0.6),
        ('{"press_buttons": {"buttons": ["UP"]}}', False, 0.6),
        ('{"press_buttons": {"buttons": ["JUMP"]}}', True, 0.0),
        ('{"press_buttons": UP', True, 0.0),
    ],
)
def test_the_reward_is_for_the_action_and_for_the_format(school, text, ended, expected):
    lexicon = school.pupil.network.lexicon
    tokens = (*lexicon.renderer.reply(Assistant(text=text)), *[lexicon.renderer.end_token] * ended)
    assert reward(lexicon, exercise_of(school, UP), tokens, GrpoSettings()) == pytest.approx(expected)


def test_advantages_are_normalised_within_the_group():
    assert advantages([1.0, 0.4, 0.4, 0.4]) == pytest.approx([1.5, -0.5, -0.5, -0.5])
    assert advantages([0.4] * 4) == [0] * 4


def test_free_samples_follow_the_model_whatever_was_guessed(school, unsure):
    expected = chance(school, unsure, UP)
    up, down = (exercise_of(school, each) for each in (UP, lesson("Go", "DOWN")))
    for guessed in (up, down):
        replies = Improviser(school.pupil, 1, np.random.default_rng(0), Event()).write(guessed, 150, 200)
        assert Counter(replies)[up.likeliest] / 150 == pytest.approx(expected, abs=0.12)
    assert 0.3 < expected < 0.6


def test_a_greedy_reply_is_the_models_favourite_at_every_token(school):
    school.pupil.begin(None, 0)
    exercise = exercise_of(school, UP)
    [reply] = Improviser(school.pupil, 0, None, Event()).write(exercise, 1, len(exercise.prompt) + 9)
    [[read]] = Reader(school.pupil, 1024, Event()).read([Line(exercise.prompt, reply)])
    assert (len(reply), reply) == (10, tuple(read.favourites.tolist()))


def test_grpo_moves_towards_the_recorded_action_and_kl_holds_it_back(school, unsure, tmp_path):
    def practise(beta):
        settings = GrpoSettings(steps=12, states=1, group=8, rate=2e-3, beta=beta)
        practice = Practice(lessons=(UP,), start=unsure, into=into(tmp_path / str(beta)), settings=settings)
        return school.update(practice, Event())

    free, held = practise(0.04), practise(50)
    assert fmean(free.rewards[-4:]) > fmean(free.rewards[:2])
    before = chance(school, unsure, UP)
    assert chance(school, free.adapter, UP) > before + 0.3
    assert chance(school, held.adapter, UP) == pytest.approx(before, abs=0.15)
