"""A model's weights on their device, with the tokens that go with them. Sampling and training load alike."""

import inspect
import os
from contextlib import nullcontext
from typing import Any

import torch
import transformers
from torch import Tensor

from ch_ray.errors import UsageError
from ch_ray.models.local.eyes import Eyes
from ch_ray.models.local.files import fetch_files
from ch_ray.models.local.lexicon import Lexicon, loading, sees
from ch_ray.models.local.products import quicken, wide_vectors
from ch_ray.models.local.prompt import Prompt
from ch_ray.models.settings import ModelSettings

_MOST_THREADS = 8


class Network:
    """To be made and used on one thread."""

    def __init__(self, settings: ModelSettings) -> None:
        self.folder = folder = fetch_files(settings.name)
        self.device = find_device(settings.device)
        # Ray pins its workers to one thread.
        torch.set_num_threads(settings.threads or _spare_cores())
        self.lexicon = lexicon = Lexicon(settings)
        self.renderer, self.config = lexicon.renderer, lexicon.config.get_text_config()
        with loading(folder):
            self.module: Any = loader(lexicon.config, vision=settings.vision).from_pretrained(
                folder, trust_remote_code=False, dtype=_precision(self.device, settings)
            )
            self.module.requires_grad_(False).to(self.device)
        if self.device.type == "cpu" and self.module.dtype == torch.float32 and wide_vectors():
            quicken(self.module)
        bounds = (getattr(self.config, "max_position_embeddings", None), settings.window_tokens)
        self.window: int | None = min(filter(None, bounds), default=None)
        self.mixed = False
        """It has been given layers in fp32, which are to compute in bf16 as the others do."""
        self.arguments = frozenset(inspect.signature(self.module.forward).parameters)
        self._eyes = Eyes(lexicon.glance, self.module) if lexicon.glance else None

    def read(self, prompt: Prompt, start: int, end: int, cache: transformers.Cache, keep: int = 1) -> Tensor:
        """The logits after the last `keep` of these tokens. The cache holds those before, and gains these."""
        return self.forward([prompt.tokens[start:end]], cache, keep, **self.sights(prompt, start, end))[0]

    def sights(self, prompt: Prompt, start: int, end: int) -> dict[str, Any]:
        """What `forward` needs for the pictures among these tokens."""
        return self._eyes.inputs(prompt, start, end) if self._eyes else {}

    def forward(
        self, rows: list[list[int]], cache: transformers.Cache | None, keep: int | Tensor, **more: object
    ) -> Tensor:
        # transformers renamed this argument during version 5, and vLLM holds its users to older releases.
        more["cache" if "cache" in self.arguments else "past_key_values"] = cache
        ids = torch.tensor(rows, device=self.device)
        with torch.autocast(self.device.type, torch.bfloat16) if self.mixed else nullcontext():
            output = self.module(input_ids=ids, use_cache=cache is not None, logits_to_keep=keep, **more)
        logits: Tensor = output.logits
        return logits


def loader(config: transformers.PreTrainedConfig, *, vision: bool) -> type[Any]:
    if sees(config) and (vision or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING):
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _precision(device: torch.device, settings: ModelSettings) -> torch.dtype | str:
    if device.type == "cpu":
        # Most CPUs have no native bf16, and emulate it several times slower than fp32.
        native = any(torch.cpu.get_capabilities().get(each) for each in ("avx512_bf16", "amx_bf16"))
        return torch.bfloat16 if settings.cpu_bf16 and native else torch.float32
    return torch.bfloat16 if device.type == "cuda" and torch.cuda.is_bf16_supported() else "auto"


def find_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    present = {"cpu": 1, "mps": torch.mps.device_count(), "cuda": torch.cuda.device_count()}[device.type]
    if (device.index or 0) >= present:
        raise UsageError(f"model.device={name}, but PyTorch sees no such device here. Try model.device=auto.")
    return device


def _spare_cores() -> int:
    """Threads that must share a core with the emulator spend most of their time waiting for each other."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores - 1, _MOST_THREADS))
