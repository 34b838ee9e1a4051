"""Sampling one constrained reply. All of it blocks."""

from array import array
from concurrent.futures import CancelledError
from functools import partial
from hashlib import sha256
from threading import Event

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache

from ch_ray.errors import RunError
from ch_ray.models.history import vet
from ch_ray.models.local.draft import Draft
from ch_ray.models.local.grammar import grammar_for
from ch_ray.models.local.memo import Memo
from ch_ray.models.local.network import Network
from ch_ray.models.local.prefixes import Prefixes
from ch_ray.models.local.prompt import Prompt
from ch_ray.models.local.spelling import reply_to
from ch_ray.models.local.wardrobe import Wardrobe
from ch_ray.models.protocol import Adapter, Assistant, Reply, Request, Usage
from ch_ray.models.settings import ModelSettings

# A long prompt is read in pieces, so that a cancellation need not wait for all of it.
_PIECE_TOKENS = 256
_MEMO_BYTES = 64 << 20
_ENTRY_BYTES = 400


class Sampler:
    """To be made and used on one thread."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._network = Network(settings)
        self._wardrobe = Wardrobe(self._network.module, settings.name)
        self._prefixes = Prefixes(self._network.module.config)
        self._logits: Memo[bytes, NDArray[np.float32]] = Memo(
            _MEMO_BYTES, lambda logits: logits.nbytes + _ENTRY_BYTES
        )
        """Those of the allowed tokens, by adapter, grammar and all that was written before."""

    @torch.inference_mode()
    def sample(self, request: Request, cancelled: Event) -> Reply:
        network, name, budget = self._network, self._settings.name, self._settings.max_output_tokens
        adapter = request.adapter.name if request.adapter else ""
        prompt = network.renderer.render(request)
        room = budget if network.window is None else min(budget, network.window - len(prompt))
        # A budget as large as the window would otherwise make every request overflow.
        if room < min(budget, _PIECE_TOKENS):
            return Reply(message=Assistant(), model=name, flaw="overflow", adapter=adapter)
        try:
            self._wardrobe.wear(request.adapter)
            draft, cached = self._write(request, prompt, room, cancelled)
        except torch.OutOfMemoryError:
            raise RunError(
                f"{name} ran out of memory on {network.device}: lower model.context_tokens."
            ) from None
        cut = not draft.whole or (not request.tools and len(draft.tokens) == room)
        message, flaw = vet(reply_to(request, draft.text), "truncated" if cut else None)
        usage = Usage(input=len(prompt), cached=cached, output=len(draft.tokens))
        return Reply(message=message, usage=usage, model=name, flaw=flaw, adapter=adapter)

    def _write(self, request: Request, prompt: Prompt, room: int, cancelled: Event) -> tuple[Draft, int]:
        """A finished draft, and how much of the prompt did not have to be read."""
        grammar, dice = grammar_for(request), np.random.default_rng(request.seed)
        draft = self._network.lexicon.draft(grammar, room)
        reader = _Reader(self._network, self._prefixes, prompt, request.adapter, cancelled)
        context = sha256(
            repr((request.adapter, grammar)).encode() + array("q", prompt.keys).tobytes()
        ).digest()
        temperature = 1.0 if self._settings.temperature is None else self._settings.temperature

        def score(allowed: NDArray[np.intp]) -> NDArray[np.floating]:
            """With Gumbel noise, the best of any tokens is a sample from the model held to them."""
            key = sha256(context + array("q", draft.tokens).tobytes()).digest()
            logits = self._logits.get(key, partial(reader.logits, draft.tokens, allowed))
            return logits + temperature * dice.gumbel(size=len(allowed))

        try:
            draft.skip_forced()
            while not draft.finished:
                draft.choose_among(score)
                draft.skip_forced()
        finally:
            reader.close()
        return draft, reader.cached


class _Reader:
    """Runs the network over one reply, as far as it is asked to."""

    def __init__(
        self, network: Network, prefixes: Prefixes, prompt: Prompt, adapter: Adapter | None, cancelled: Event
    ) -> None:
        self._network = network
        self._prefixes = prefixes
        self._prompt = prompt
        self._adapter = adapter
        self._cancelled = cancelled
        self._cache: DynamicCache | None = None
        self._read: list[int] = []
        self.cached = len(prompt)

    def logits(self, reply: list[int], allowed: NDArray[np.intp]) -> NDArray[np.float32]:
        written = self._prompt + reply
        if self._cache is None:
            self._cache, self.cached = self._prefixes.recall(self._prompt.keys, self._adapter)
            self._read = written.keys[: self.cached]
        while (start := len(self._read)) < len(written):
            if self._cancelled.is_set():
                raise CancelledError
            end = written.boundary(min(start + _PIECE_TOKENS, len(written)))
            # A pass that fails leaves some layers of the cache ahead of others, so it is not kept then.
            cache, self._cache = self._cache, None
            last = self._network.read(written, start, end, cache)[-1]
            self._cache, self._read = cache, written.keys[:end]
        logits: NDArray[np.float32] = last.float().cpu().numpy()
        padding = (0, self._network.lexicon.vocabulary.vocab_size - len(logits))
        return np.pad(logits, padding, constant_values=-np.inf)[allowed]

    def close(self) -> None:
        if self._cache is not None:
            self._prefixes.keep(self._prompt.keys, self._read, self._cache, self._adapter)
