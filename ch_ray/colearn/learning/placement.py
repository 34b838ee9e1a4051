"""Which of a model's layers get LoRA: linear ones in the language model's blocks, never a tower's."""

import re
from typing import Any, NamedTuple

from torch import nn

from ch_ray.colearn.training import LoraSettings
from ch_ray.errors import UsageError
from ch_ray.values import nearest


class Placement(NamedTuple):
    below: list[nn.Module]
    """The blocks under the first that is adapted."""
    adapted: list[nn.Module]
    layers: dict[str, nn.Linear]
    pattern: str
    """Matches the names of those layers and no others, as peft's `target_modules`."""


def place(module: nn.Module, depth: int, lora: LoraSettings) -> Placement:
    """`depth` is the number of the language model's blocks. Raises `UsageError`."""
    whole: Any = module
    lists = (each for each in whole.get_decoder().modules() if isinstance(each, nn.ModuleList))
    if (blocks := next((each for each in lists if len(each) == depth), None)) is None:
        raise UsageError(
            f"The Learner cannot find the blocks of a {type(module).__name__}. Use another model."
        )
    path = next(name for name, each in module.named_modules() if each is blocks)
    numbers = range(max(0, depth - (lora.layers or depth)), depth)
    found = {
        (number, name): layer
        for number in numbers
        for name, layer in blocks[number].named_modules()
        # vLLM takes no LoRA on the router of a mixture of experts.
        if isinstance(layer, nn.Linear) and not re.search(r"(^|\.)(router|gate)(\.|$)", name)
    }
    offered = sorted({name.rpartition(".")[2] for _, name in found})
    if unknown := next((target for target in lora.targets if target not in offered), None):
        raise UsageError(
            f"lora.targets names {unknown}, but this model has {', '.join(offered)}."
            + nearest(unknown, offered)
        )
    if not found:
        raise UsageError(f"A {type(module).__name__} has no linear layers for LoRA. Use another model.")
    chosen = {
        key: layer for key, layer in found.items() if key[1].rpartition(".")[2] in (lora.targets or offered)
    }
    names = "|".join(sorted({re.escape(name) for _, name in chosen}))
    return Placement(
        below=list(blocks[: numbers[0]]),
        adapted=list(blocks[numbers[0] :]),
        layers={f"{path}.{number}.{name}": layer for (number, name), layer in chosen.items()},
        pattern=rf"{re.escape(path)}\.({'|'.join(map(str, numbers))})\.({names})",
    )
