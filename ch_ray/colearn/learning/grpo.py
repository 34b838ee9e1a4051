"""Offline GRPO: groups of replies at recorded states, rewarded for the recorded action and for format."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean, stdev
from threading import Event

import numpy as np
import torch

from ch_ray.colearn.learning.exercises import Exercise, Line, Tokens
from ch_ray.colearn.learning.improvising import Improviser
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.learning.supervised import draw
from ch_ray.colearn.training import GrpoSettings
from ch_ray.models.local.lexicon import Lexicon
from ch_ray.values import Json


def action_in(text: str) -> Json:
    """The first call in a text, however it is spaced and whatever is around it, less its reasoning."""
    for brace in re.finditer(r'\{\s*"', text):
        with suppress(ValueError, RecursionError):
            match list(json.JSONDecoder().raw_decode(text, brace.start())[0].items()):
                case [(name, dict(arguments))]:
                    return {name: {key: value for key, value in arguments.items() if key != "reasoning"}}
    return None


def reward(lexicon: Lexicon, exercise: Exercise, reply: Tokens, settings: GrpoSettings) -> float:
    end = lexicon.renderer.end_token
    taken, *wanted = (
        action_in(lexicon.vocabulary.decode_str([token for token in each if token != end]))
        for each in (reply, *exercise.replies)
    )
    formed = reply[-1] == end and lexicon.allows(exercise.grammar, list(reply))
    return settings.action * (taken is not None and taken in wanted) + settings.format * formed


def advantages(rewards: Sequence[float]) -> list[float]:
    mean, spread = fmean(rewards), stdev(rewards)
    return [(each - mean) / spread if spread else 0.0 for each in rewards]


class Grpo:
    """Each sample is used for one step, so the policy's ratio is 1 and there is nothing to clip."""

    def __init__(
        self,
        pupil: Pupil,
        reader: Reader,
        exercises: Sequence[Exercise],
        settings: GrpoSettings,
        seed: int,
        cancelled: Event,
    ) -> None:
        """The pupil's weights, as they are now, are the reference."""
        self._pupil = pupil
        self._reader = reader
        self._settings = settings
        self._seed = seed
        self._cancelled = cancelled
        self._reference = pupil.snapshot()
        self.batches = draw(exercises, settings.states, settings.steps, seed)

    def step(self, number: int) -> tuple[float, float | None]:
        """Leaves the gradient in the weights. Returns the loss, which equals the KL term, and the reward."""
        settings, (lines, rewards) = self._settings, self._sample(number)
        groups = (rewards[start : start + settings.group] for start in range(0, len(lines), settings.group))
        merits = [merit for group in groups for merit in advantages(group)]
        with torch.no_grad(), self._pupil.posing(self._reference):
            passes = self._reader.read(lines, settings.temperature) if settings.beta else ()
            reference = {read.number: read.logprobs for reads in passes for read in reads}
        total = 0.0
        with self._pupil.learning():
            for reads in self._reader.read(lines, settings.temperature):
                terms = []
                for index, logprobs, _ in reads:
                    gap = reference.get(index, logprobs) - logprobs
                    ratio, divergence = (logprobs - logprobs.detach()).exp(), gap.exp() - gap - 1
                    terms.append((settings.beta * divergence - merits[index] * ratio).mean())
                torch.autograd.backward(loss := torch.stack(terms).sum() / len(lines))
                total += loss.item()
        return total, fmean(rewards)

    def _sample(self, number: int) -> tuple[list[Line], list[float]]:
        settings, dice = self._settings, np.random.default_rng([self._seed, number])
        improviser = Improviser(self._pupil, settings.temperature, dice, self._cancelled)
        lines, rewards = [], []
        for exercise in self.batches[number]:
            for reply in improviser.write(exercise, settings.group, settings.max_tokens):
                lines.append(Line(exercise.prompt, reply))
                rewards.append(reward(self._pupil.network.lexicon, exercise, reply, settings))
        return lines, rewards
