"""A CPU's fp32 matrix products through oneDNN. PyTorch gives them to MKL, which is half as fast on AMD's."""

import os
from typing import Any

import torch
from torch import Tensor, nn

_FEWEST_WEIGHTS = 1 << 16
"""A call to oneDNN costs more, which a smaller layer does not win back."""
_SHAPES_KEPT = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")
"""oneDNN and PyTorch each keep code for 1,024 shapes, about 600 MB. They read these at the first product."""


def wide_vectors() -> bool:
    """Whether this CPU has AVX-512, without which there is little to gain."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def quicken(module: nn.Module) -> None:
    """For a frozen fp32 module on a CPU. Nothing is copied, and a layer's weight may still be replaced."""
    for name in _SHAPES_KEPT:
        os.environ.setdefault(name, "64")
    for layer in module.modules():
        if type(layer) is nn.Linear and layer.weight.numel() >= _FEWEST_WEIGHTS:
            layer.__class__ = _QuickLinear


class _QuickLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        # oneDNN's product has no gradient of its own, and recording one costs time.
        product = _Differentiable.apply if input.requires_grad else _product
        return product(input, self.weight, self.bias)


class _Differentiable(torch.autograd.Function):
    """In its input alone."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:  # noqa: ANN401
        context.save_for_backward(weight)
        return _product(rows, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:  # noqa: ANN401
        return _product(gradient, context.saved_tensors[0].T, None), None, None


def _product(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return result
