"""From several samples of one request to a distribution over replies, for distillation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ch_ray.models.protocol import Assistant, Reply


class Draw(NamedTuple):
    reply: Reply
    """With the usage of the whole request."""
    logprob: float | None


def pooled(draws: Sequence[Draw]) -> Reply:
    """The likeliest whole reply, with all of them as its `alternatives`. If there is none, the first flaw.

    Each has its own probability, and the mass that they leave is shared out by how often each was drawn.
    So a few short calls get their exact figures, and long texts, whose own are tiny, their frequencies.
    """
    whole = [draw for draw in draws if not draw.reply.flaw]
    if not whole:
        return draws[0].reply
    counts = Counter(_gist(draw.reply.message) for draw in whole)
    distinct = {_gist(draw.reply.message): draw for draw in whole}
    own = {gist: 0.0 if draw.logprob is None else math.exp(draw.logprob) for gist, draw in distinct.items()}
    known = sum(own.values())
    shares = {
        gist: (own[gist] + max(0, 1 - known) * counts[gist] / len(whole)) / max(1, known) for gist in own
    }
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    alternatives = tuple((distinct[gist].reply.message, shares[gist]) for gist in ranked)
    return distinct[ranked[0]].reply.model_copy(update={"alternatives": alternatives})


def _gist(message: Assistant) -> tuple[str, ...]:
    """All but the ids of its calls, which a server makes up."""
    return (message.text, *(part for call in message.calls for part in (call.name, call.arguments)))
