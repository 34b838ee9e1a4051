"""A model's sizes from its config alone: the network is built with no memory behind it."""

import torch
import transformers

from ch_ray.colearn.learning.placement import place
from ch_ray.colearn.training import LoraSettings, Shape
from ch_ray.errors import UsageError
from ch_ray.models.local.files import fetch_files
from ch_ray.models.local.lexicon import loading
from ch_ray.models.local.network import find_device, loader
from ch_ray.models.settings import ModelSettings


def measure(model: ModelSettings, lora: LoraSettings) -> tuple[Shape, int]:
    """With the count of the LoRA's parameters. Raises `UsageError` for settings that do not fit."""
    with loading(folder := fetch_files(model.name, weights=False)), torch.device("meta"):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        module = loader(config, vision=model.vision).from_config(config)
    text = config.get_text_config()
    heads, hidden = getattr(text, "num_attention_heads", 1), text.hidden_size
    width = getattr(text, "head_dim", None) or hidden // heads
    inside = getattr(text, "intermediate_size", None) or 4 * hidden
    shape = Shape(
        billions=sum(each.numel() for each in module.parameters()) / 1e9,
        layers=text.num_hidden_layers,
        hidden=hidden,
        intermediate=max(inside) if isinstance(inside, list) else inside,
        queries=heads * width,
        keys=(getattr(text, "num_key_value_heads", None) or heads) * width,
        vocabulary=text.vocab_size,
    )
    layers = place(module, shape.layers, lora).layers.values()
    return shape, lora.rank * sum(layer.in_features + layer.out_features for layer in layers)


def check_fit(model: ModelSettings, lora: LoraSettings) -> None:
    """Raises `UsageError` for a device or LoRA settings that training would refuse. It loads no weights."""
    try:
        find_device(model.device)
    except UsageError:
        raise UsageError(
            f"The Learner is to train on {model.device}, but PyTorch sees no such device here. "
            "Give colearn.device=auto."
        ) from None
    measure(model, lora)


def has_gpu() -> bool:
    return torch.cuda.is_available()
