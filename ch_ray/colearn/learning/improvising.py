"""Replies written with no grammar, to see whether the model keeps the format by itself."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import torch
from torch import Tensor

from ch_ray.colearn.learning.exercises import Exercise, Tokens
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.models.local.prefixes import Prefixes

_GUESSED = 24
"""A short pass costs about as much as one token does, so the expected reply is read with the prompt."""


class Improviser:
    """Serves one state of the weights, since it keeps their caches."""

    def __init__(self, pupil: Pupil, temperature: float, dice: np.random.Generator, cancelled: Event) -> None:
        self._network = pupil.network
        self._longest = pupil.model.max_output_tokens + 1
        self._temperature = temperature
        self._dice = dice
        self._cancelled = cancelled
        self._prefixes = Prefixes(pupil.network.module.config)

    @torch.no_grad()
    def write(
        self,
        exercise: Exercise,
        count: int,
        longest: int,
        hopeless: Callable[[list[int]], bool] = lambda _: False,
    ) -> list[Tokens]:
        """Each ends with the end token, unless it grew hopeless or took the line past `longest` tokens."""
        network, prompt = self._network, exercise.prompt
        most, end = min(self._longest, longest - len(prompt) + 1), network.renderer.end_token

        def is_open(reply: list[int]) -> bool:
            return reply[-1] != end and len(reply) < most and not hopeless(reply)

        guess = exercise.likeliest[:-1][:_GUESSED] if self._prefixes.reusable else ()
        guessed = prompt + guess
        cache, cached = self._prefixes.recall(prompt.keys)
        logits = network.read(guessed, cached, len(guessed), cache, len(guess) + 1)
        self._prefixes.keep(prompt.keys, guessed.keys, cache)
        replies = [self._follow(logits, guess) for _ in range(count)]
        if rows := [reply for reply in replies if is_open(reply)]:
            read = min(map(len, rows)) - 1
            if self._prefixes.reusable:
                cache, _ = self._prefixes.recall([*guessed.keys[: len(prompt) + read], end])
            cache.reorder_cache(torch.zeros(len(rows), dtype=torch.long, device=network.device))  # type: ignore[arg-type]
            while any(map(is_open, rows)):
                if self._cancelled.is_set():
                    raise CancelledError
                step = network.forward([reply[read : read + 1] or [end] for reply in rows], cache, 1)
                read += 1
                for reply, choices in zip(rows, step[:, -1], strict=True):
                    if len(reply) == read and is_open(reply):
                        reply.append(self._pick(choices))
        return [tuple(reply) for reply in replies]

    def _follow(self, logits: Tensor, guess: Tokens) -> list[int]:
        """Sample for as long as the guess holds, and one token more."""
        reply = [self._pick(logits[0])]
        while len(reply) <= len(guess) and reply[-1] == guess[len(reply) - 1]:
            reply.append(self._pick(logits[len(reply)]))
        return reply

    def _pick(self, logits: Tensor) -> int:
        if not self._temperature:
            return int(logits.argmax())
        sums = (logits.double() / self._temperature).softmax(-1).cumsum(-1)
        return min(int(torch.searchsorted(sums, self._dice.random())), len(sums) - 1)
