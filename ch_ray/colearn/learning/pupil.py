"""The base model with a LoRA that can be trained."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import peft
import torch
from peft.tuners.lora.layer import LoraLayer
from torch import Tensor, nn

from ch_ray.colearn.learning.placement import place
from ch_ray.colearn.training import LoraSettings
from ch_ray.errors import UsageError
from ch_ray.models.adapters import check_adapter, public_name, read_config
from ch_ray.models.local.network import Network
from ch_ray.models.local.wardrobe import PREFIX, read_weights
from ch_ray.models.protocol import Adapter
from ch_ray.models.settings import ModelSettings
from ch_ray.values import JsonObject


class Pupil:
    def __init__(self, model: ModelSettings, lora: LoraSettings) -> None:
        self.model = model
        self.network = network = Network(model)
        self.placement = place(network.module, network.config.num_hidden_layers, lora)
        alpha, pattern = lora.alpha or lora.rank, self.placement.pattern
        self.config: JsonObject = {
            "peft_type": "LORA",
            "task_type": "CAUSAL_LM",
            "base_model_name_or_path": public_name(model.name),
            "r": lora.rank,
            "lora_alpha": int(alpha) if alpha == int(alpha) else alpha,
            "target_modules": pattern,
            "lora_dropout": 0.0,
            "bias": "none",
        }
        # peft puts its layers into the module itself, and keeps their weights in fp32 on a bf16 base.
        peft.get_peft_model(
            network.module,
            peft.LoraConfig(r=lora.rank, lora_alpha=alpha, target_modules=pattern),  # type: ignore[arg-type]
        )
        self.weights: dict[str, nn.Parameter] = {
            PREFIX + name.replace(".default.", "."): weight
            for name, weight in network.module.named_parameters()
            if weight.requires_grad
        }
        """By their names in an adapter's file."""
        network.mixed = network.module.dtype == torch.bfloat16
        for layer in network.module.modules():
            if isinstance(layer, LoraLayer):
                layer.cast_input_dtype_enabled = not network.mixed
        self._checkpoints = False
        if network.device.type == "cuda":
            self.checkpoint_gradients()

    def checkpoint_gradients(self) -> None:
        """Keep only each block's input for the backward pass, which then runs the block again."""
        module = self.network.module
        if module.supports_gradient_checkpointing:
            # transformers renamed this during version 5.
            enable = getattr(module, "activation_checkpointing_enable", module.gradient_checkpointing_enable)
            enable({"use_reentrant": False})
            # That would send the gradient down through blocks with nothing to learn.
            module.disable_input_require_grads()
            self._checkpoints = True

    @contextmanager
    def learning(self) -> Iterator[None]:
        """Only the blocks themselves leave evaluation mode, which checkpointing needs: dropout stays off."""
        for block in self.placement.adapted:
            block.training = self._checkpoints
        try:
            yield
        finally:
            for block in self.placement.adapted:
                block.training = False

    def begin(self, start: Adapter | None, seed: int) -> None:
        """Raises `UsageError` for an adapter that was made with other settings."""
        self.take(self._read(start.folder) if start else self._fresh(seed))

    @torch.no_grad()
    def take(self, weights: Mapping[str, Tensor]) -> None:
        for name, weight in self.weights.items():
            weight.copy_(weights[name])
            weight.grad = None

    def snapshot(self) -> dict[str, Tensor]:
        return {name: weight.detach().to("cpu", copy=True) for name, weight in self.weights.items()}

    @contextmanager
    def posing(self, weights: Mapping[str, Tensor]) -> Iterator[None]:
        """With other weights for a while."""
        own = {name: weight.data for name, weight in self.weights.items()}
        try:
            for name, weight in self.weights.items():
                weight.data = weights[name].to(weight)
            yield
        finally:
            for name, weight in self.weights.items():
                weight.data = own[name]

    def _fresh(self, seed: int) -> dict[str, Tensor]:
        """As peft begins them, but from a seed of our own: the model is then still its base."""
        dice, fresh = torch.Generator().manual_seed(seed), {}
        for name, weight in self.weights.items():
            bound = weight.shape[1] ** -0.5 if ".lora_A." in name else 0.0
            fresh[name] = torch.empty(weight.shape).uniform_(-bound, bound, generator=dice)
        return fresh

    def _read(self, folder: str) -> dict[str, Tensor]:
        check_adapter(folder, self.model.name)
        config, found = read_config(folder), read_weights(Path(folder))
        shapes = [{name: each.shape for name, each in side.items()} for side in (found, self.weights)]
        alpha = config.get("lora_alpha")
        if shapes[0] == shapes[1] and alpha == self.config["lora_alpha"] and not config.get("use_rslora"):
            return found
        parts = [name.split(".") for name in found]
        targets = ",".join(sorted({each[-3] for each in parts if each[2:]}))
        layers = len({part for each in parts for part in each if part.isdigit()})
        raise UsageError(
            f"The adapter {folder} cannot be trained on with these settings. It was made with "
            f"lora.rank={config.get('r')} lora.alpha={alpha} lora.layers={layers} lora.targets=[{targets}]."
        )
