"""The adapters that one set of base weights wears in turn."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from ch_ray.errors import UsageError
from ch_ray.models.adapters import WEIGHTS, check_adapter, read_config
from ch_ray.models.local.memo import Memo
from ch_ray.models.protocol import Adapter

PREFIX = "base_model.model."
"""What peft puts before the name of each module."""

_MOST_BYTES = 2 << 30
_LARGEST_MERGED = _MOST_BYTES // 4
_MOST_KEPT = 8
_DOWN, _UP = ".lora_A.weight", ".lora_B.weight"


@dataclass
class _Outfit:
    merged: dict[nn.Linear, Tensor] = field(default_factory=dict)
    """Whole weights, which cost no more to run than the base's."""
    factors: dict[nn.Linear, tuple[Tensor, Tensor]] = field(default_factory=dict)
    """Where a copy would be too large, or bf16 would round a small update away."""

    def size(self) -> int:
        tensors = [*self.merged.values(), *(each for pair in self.factors.values() for each in pair)]
        return max(sum(each.nbytes for each in tensors), _MOST_BYTES // _MOST_KEPT)


class Wardrobe:
    """The base's own tensors are never written to, so taking an adapter off restores them exactly."""

    def __init__(self, module: nn.Module, name: str) -> None:
        self._name = name
        self._layers = {path: each for path, each in module.named_modules() if isinstance(each, nn.Linear)}
        self._base = {layer: layer.weight for layer in self._layers.values()}
        self._outfits: Memo[Adapter, _Outfit] = Memo(_MOST_BYTES, _Outfit.size)
        self._worn: Adapter | None = None
        self._hooks: list[RemovableHandle] = []

    def wear(self, adapter: Adapter | None) -> None:
        """Raises `UsageError` for one that does not fit, and changes nothing then."""
        if adapter == self._worn:
            return
        outfit = self._outfits.get(adapter, partial(self._load, adapter.folder)) if adapter else _Outfit()
        for hook in self._hooks:
            hook.remove()
        for layer, weight in self._base.items():
            layer.weight = nn.Parameter(outfit.merged.get(layer, weight), requires_grad=False)
        self._hooks = [
            layer.register_forward_hook(partial(_add, *pair)) for layer, pair in outfit.factors.items()
        ]
        self._worn = adapter

    def _load(self, folder: str) -> _Outfit:
        check_adapter(folder, self._name)
        factors = dict(self._factors(folder))
        weights = [self._base[layer] for layer in factors]
        exact = all(weight.dtype == torch.float32 for weight in weights)
        if not exact or sum(weight.nbytes for weight in weights) > _LARGEST_MERGED:
            return _Outfit(factors=factors)
        return _Outfit({layer: self._base[layer].addmm(up, down) for layer, (down, up) in factors.items()})

    def _factors(self, folder: str) -> Iterator[tuple[nn.Linear, tuple[Tensor, Tensor]]]:
        config, tensors = read_config(folder), read_weights(folder)
        alpha = config.get("lora_alpha")
        plain = tensors and all(key.endswith((_DOWN, _UP)) for key in tensors)
        if not plain or config.get("alpha_pattern") or not isinstance(alpha, int | float):
            raise UsageError(
                f"{folder} is more than plain LoRA on linear layers. "
                "Merge it with peft, and give the result as model.name."
            )
        for key in sorted({key.removesuffix(_DOWN).removesuffix(_UP) for key in tensors}):
            layer = self._layers.get(key.removeprefix(PREFIX))
            down, up = tensors.get(key + _DOWN), tensors.get(key + _UP)
            if layer is None or down is None or up is None or (len(up), down.shape[1]) != layer.weight.shape:
                raise UsageError(
                    f"The adapter {folder} is of another model: {self._name} has no "
                    f"{key.removeprefix(PREFIX)} of its shape."
                )
            scale = alpha / (math.sqrt(len(down)) if config.get("use_rslora") else len(down))
            yield layer, (down.to(layer.weight), (up.float() * scale).to(layer.weight))


def read_weights(folder: str | Path) -> dict[str, Tensor]:
    try:
        return load_file(Path(folder, WEIGHTS))
    except (OSError, SafetensorError) as error:
        raise UsageError(f"{Path(folder, WEIGHTS)} cannot be read ({error}). Copy it again.") from None


def _add(down: Tensor, up: Tensor, _: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
    return output + inputs[0] @ down.T @ up.T
