"""The held-out lessons before and after an update, and whether it made them clearly worse."""

import math
from collections.abc import Sequence
from functools import partial
from threading import Event

import numpy as np
import torch

from ch_ray.colearn.learning.exercises import Exercise, Workbook
from ch_ray.colearn.learning.improvising import Improviser
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.learning.verdict import Marks
from ch_ray.colearn.training import PassSettings

_WORST = 1e9
"""Stands for a loss that is not a number."""


@torch.no_grad()
def sit(
    pupil: Pupil, reader: Reader, book: Workbook, settings: PassSettings, cancelled: Event
) -> Marks | None:
    if not (exercises := book.exercises):
        return None
    owners = [(index, line) for index, exercise in enumerate(exercises) for line in exercise.lines]
    losses, greedy = [0.0] * len(exercises), [list[int]() for _ in exercises]
    for reads in reader.read([line for _, line in owners]):
        for number, logprobs, favourites in reads:
            index, (_, reply) = owners[number]
            losses[index] -= exercises[index].replies[reply] * float(logprobs.sum())
            greedy[index] = max(greedy[index], _as_far_as_known(favourites.tolist(), reply), key=len)
    improviser = Improviser(pupil, 0, np.random.default_rng(0), cancelled)
    count = min(settings.guard.probes, len(exercises))
    probes = (probe * len(exercises) // count for probe in range(count))
    return Marks(
        lessons=book.counts["lessons"],
        losses=tuple(loss if math.isfinite(loss) else _WORST for loss in losses),
        masses=tuple(exercise.mass for exercise in exercises),
        formed=tuple(_keeps_format(pupil, improviser, exercises[i], greedy[i], settings) for i in probes),
    )


def _as_far_as_known(favourites: list[int], reply: Sequence[int]) -> list[int]:
    """The start of the greedy reply: the favourites, up to the first that is not the lesson's token."""
    parting = next((at for at, token in enumerate(reply) if token != favourites[at]), len(reply))
    return favourites[: parting + 1]


def _keeps_format(
    pupil: Pupil, improviser: Improviser, exercise: Exercise, greedy: list[int], settings: PassSettings
) -> bool:
    """Well-formed is what the grammar would have let through."""
    allows, end = partial(pupil.network.lexicon.allows, exercise.grammar), pupil.network.renderer.end_token
    if greedy[-1] != end and allows(greedy):
        greedy = list(improviser.write(exercise, 1, settings.max_tokens, lambda reply: not allows(reply))[0])
    return greedy[-1] == end and allows(greedy)
