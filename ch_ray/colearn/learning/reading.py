"""Forward passes over packs, with logits only where a reply is written."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import chain
from threading import Event
from typing import NamedTuple

import torch
from torch import Tensor

from ch_ray.colearn.learning.exercises import Line, Tokens
from ch_ray.colearn.learning.packs import Pack, packs_of
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.models.local.network import Network
from ch_ray.models.local.prefixes import Prefixes

_MOST_STATE_BYTES = 1 << 30


class Read(NamedTuple):
    """What the model made of one line's reply, token by token."""

    number: int
    logprobs: Tensor
    favourites: Tensor


class _HalfwayError(Exception):
    """Ends a forward pass where the frozen blocks do."""


class Reader:
    """Serves one update."""

    def __init__(self, pupil: Pupil, room: int, cancelled: Event) -> None:
        self._network = pupil.network
        self._below = pupil.placement.below
        self._room = room
        self._cancelled = cancelled
        self._deepest = _deepest_tree(pupil.network)
        self._states: dict[Tokens, tuple[Tensor, list[int]]] = {}
        """For each line, what the frozen blocks made of some pack, and where the line is in it."""
        self.tokens = 0
        """Read with gradients so far."""

    def read(self, lines: Sequence[Line], temperature: float = 1.0) -> Iterator[list[Read]]:
        """A list for each pass, so that its graph can be freed before the next."""
        for pack, numbers in self._packs(lines):
            asked = [path[-len(line.reply) :] for line, path in zip(pack.lines, pack.paths, strict=True)]
            nodes, rows = torch.unique(self._tensor(list(chain(*asked))), return_inverse=True)
            with self._skipping_frozen(pack):
                logits = self._forward(pack, nodes).float()
            logprobs = (logits if temperature == 1 else logits / temperature).log_softmax(-1)
            chosen = logprobs[rows, self._tensor([token for line in pack.lines for token in line.reply])]
            sizes = [len(each) for each in asked]
            self.tokens += len(pack) * torch.is_grad_enabled()
            yield list(map(Read, numbers, chosen.split(sizes), logits.argmax(-1)[rows].split(sizes)))  # type: ignore[no-untyped-call]

    @torch.no_grad()
    def prepare(self, lines: Iterable[Line]) -> None:
        """Run the blocks below the adapter over these lines once, in place of once in every epoch."""
        borrowers: int = getattr(self._network.config, "num_kv_shared_layers", 0)
        # Where later blocks read the keys and values of earlier ones, those cannot be skipped.
        if not self._below or borrowers:
            return
        outputs, size = list[object](), 0

        def stop(_: object, __: object, output: object) -> None:
            outputs.append(output)
            raise _HalfwayError

        with self._below[-1].register_forward_hook(stop):
            for pack, _ in self._packs(lines):
                with suppress(_HalfwayError):
                    self._forward(pack, 1)
                states = outputs.pop()
                if not isinstance(states, Tensor) or states.shape[:2] != (1, len(pack)):
                    return
                for line, path in zip(pack.lines, pack.paths, strict=True):
                    self._states[_key(line)] = states[0], path
                if (size := size + states.nbytes) > _MOST_STATE_BYTES:
                    return

    def _packs(self, lines: Iterable[Line]) -> Iterator[tuple[Pack, list[int]]]:
        for each in packs_of(lines, self._room, self._deepest):
            if self._cancelled.is_set():
                raise CancelledError
            yield each

    def _forward(self, pack: Pack, nodes: Tensor | int) -> Tensor:
        network, row = self._network, pack.row
        inputs = network.sights(row, 0, len(row))
        if pack.branches:
            hidden, dtype = ~torch.from_numpy(pack.visible()).to(network.device), network.module.dtype
            mask = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, torch.finfo(dtype).min)
            inputs |= {"attention_mask": mask[None, None], "position_ids": self._tensor(pack.positions)[None]}
        return network.forward([row.tokens], None, nodes, **inputs)[0]

    @contextmanager
    def _skipping_frozen(self, pack: Pack) -> Iterator[None]:
        known = [found for line in pack.lines if (found := self._states.get(_key(line)))]
        if len(known) < len(pack.lines):
            yield
            return
        states = known[0][0].new_empty(1, len(pack), *known[0][0].shape[1:])
        for (stored, there), here in zip(known, pack.paths, strict=True):
            states[0, here] = stored[there]
        for block in self._below:
            block.forward = lambda *_, **__: states
        try:
            yield
        finally:
            for block in self._below:
                del block.forward

    def _tensor(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, device=self._network.device)


def _key(line: Line) -> Tokens:
    return (*line.prompt.keys, *line.reply)


def _deepest_tree(network: Network) -> int:
    """The longest line for which our mask and positions say all that the model's own would."""
    config = network.config
    plain = (
        Prefixes(network.module.config).reusable
        and "position_ids" in network.arguments
        and not getattr(config, "alibi", False)
        and not (network.lexicon.glance and network.arguments & {"mm_token_type_ids", "token_type_ids"})
    )
    spans = (
        getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size", "window_size")
    )
    return min(filter(None, spans), default=sys.maxsize) if plain else 0
