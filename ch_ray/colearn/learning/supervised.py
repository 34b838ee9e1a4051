"""Supervised steps: the weighted cross-entropy of the replies, which is all three of the losses."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from ch_ray.colearn.learning.exercises import Exercise
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.training import TrainSettings


def draw(exercises: Sequence[Exercise], size: int, steps: int, seed: int) -> list[list[Exercise]]:
    """Batches of nearly equal size, shuffled anew for each epoch."""
    dice, batches = np.random.default_rng(seed), list[list[Exercise]]()
    while exercises and len(batches) < steps:
        parts = np.array_split(dice.permutation(len(exercises)), math.ceil(len(exercises) / size))
        batches += ([exercises[index] for index in part] for part in parts)
    return batches[:steps]


class Supervised:
    def __init__(
        self, pupil: Pupil, reader: Reader, exercises: Sequence[Exercise], settings: TrainSettings, seed: int
    ) -> None:
        self._pupil = pupil
        self._reader = reader
        an_epoch = math.ceil(len(exercises) / settings.batch)
        limit = settings.max_steps if settings.max_steps is not None else math.inf
        self.batches = draw(exercises, settings.batch, int(min(an_epoch * settings.epochs, limit)), seed)
        # One divisor for all the batches, or a lesson's weight would count only against its neighbours'.
        self._usual_mass = sum(exercise.mass for exercise in exercises) / max(an_epoch, 1)

    def step(self, number: int) -> tuple[float, float | None]:
        """Leaves the gradient in the weights. Returns the loss a token, and no reward."""
        batch, total = self.batches[number], 0.0
        weights = [weight for exercise in batch for weight in exercise.replies.values()]
        with self._pupil.learning():
            for reads in self._reader.read([line for exercise in batch for line in exercise.lines]):
                loss = -torch.stack([weights[read.number] * read.logprobs.sum() for read in reads]).sum()
                torch.autograd.backward(loss / self._usual_mass)
                total += loss.item()
        return total / sum(exercise.mass for exercise in batch), None
