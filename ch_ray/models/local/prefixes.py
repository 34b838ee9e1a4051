"""The keys and values of recent conversations, found again by their longest common prefix."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from torch import Tensor
from transformers import DynamicCache, PreTrainedConfig
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

# The agent's conversation must outlast a refinement's passes, and a large model's must not fill the memory.
_MOST_KEPT = 16
_FEWEST_KEPT = 2
_MOST_BYTES = 1 << 30


@dataclass(frozen=True)
class _Conversation:
    adapter: Hashable
    prompt: list[int]
    tokens: list[int]
    """The prompt, and as much of the reply as the model has read."""
    layers: list[tuple[Tensor, Tensor]]


class Prefixes:
    def __init__(self, config: PreTrainedConfig) -> None:
        self._config = config
        self._kept: list[_Conversation] = []
        # A recurrent layer's state cannot be cut back to a prefix.
        kinds = {type(layer) for layer in DynamicCache(config=config).layers}
        self.reusable = kinds <= {DynamicLayer, DynamicSlidingWindowLayer}

    def recall(self, prompt: list[int], adapter: Hashable = None) -> tuple[DynamicCache, int]:
        """A cache of one's own, and how many of the prompt's tokens it holds: never the last."""
        if not self.reusable:
            return DynamicCache(config=self._config), 0
        own = (kept for kept in self._kept if kept.adapter == adapter)
        best = max(own, key=lambda kept: _shared(kept.tokens, prompt), default=None)
        length = _shared(best.tokens, prompt[:-1]) if best else 0
        # Given no config, sliding-window layers keep all their past too, and so can be cut anywhere.
        if best is None or length == 0:
            return DynamicCache(), 0
        return DynamicCache([(k[..., :length, :], v[..., :length, :]) for k, v in best.layers]), length

    def keep(
        self, prompt: list[int], tokens: list[int], cache: DynamicCache, adapter: Hashable = None
    ) -> None:
        """Store a cache that holds `tokens`, in place of the earlier states of its conversation."""
        if not self.reusable or not tokens:
            return
        layers = [(keys, values) for keys, values, *_ in cache]
        self._kept = [
            kept
            for kept in self._kept
            if kept.adapter != adapter or tokens[: len(kept.prompt)] != kept.prompt
        ]
        self._kept.append(_Conversation(adapter, prompt, tokens, layers))
        while len(self._kept) > _MOST_KEPT or (
            len(self._kept) > _FEWEST_KEPT and self._bytes() > _MOST_BYTES
        ):
            del self._kept[0]

    def _bytes(self) -> int:
        return sum(keys.nbytes + values.nbytes for kept in self._kept for keys, values in kept.layers)


def _shared(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
