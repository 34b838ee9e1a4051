"""Pictures for a vision-language model: its processor's tokens, and its frozen tower's features."""

import inspect
import io
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image
from transformers.modeling_outputs import BaseModelOutputWithPooling

from ch_ray.models.local.memo import Memo
from ch_ray.models.local.prompt import Prompt

_OF_THE_TEXT = ("input_ids", "attention_mask", "token_type_ids", "mm_token_type_ids")
_SIZES_KEPT = 16
_FEATURE_BYTES = 1 << 30


class Glance:
    """The model's processor. It needs no weights."""

    def __init__(self, folder: Path) -> None:
        self._processor = transformers.AutoProcessor.from_pretrained(folder, trust_remote_code=False)  # type: ignore[no-untyped-call]
        # A frame is smaller than one tile, so tiles would add a thousand tokens and no detail.
        if hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False
        self._mark: str = getattr(self._processor, "image_token", "")
        if not self._mark or "image_grid_thw" in self._processor.model_input_names:
            raise ValueError("its way of placing images is not supported; set model.vision=false")
        self.placeholder: int = self._processor.tokenizer.convert_tokens_to_ids(self._mark)
        self._tokens: Memo[tuple[int, int], list[int]] = Memo(_SIZES_KEPT)

    def tokens(self, png: bytes) -> list[int]:
        """Those that stand for it, which follow from its size."""
        size = Image.open(io.BytesIO(png)).size
        return self._tokens.get(size, lambda: self._process([png])["input_ids"][0].tolist())

    def pixels(self, pngs: list[bytes], device: torch.device, dtype: torch.dtype) -> dict[str, Any]:
        inputs = self._process(pngs).to(device=device, dtype=dtype)
        return {name: value for name, value in inputs.items() if name not in _OF_THE_TEXT}

    def _process(self, pngs: list[bytes]) -> transformers.BatchFeature:
        images = [Image.open(io.BytesIO(png)).convert("RGB") for png in pngs]
        inputs: transformers.BatchFeature = self._processor(
            text=[self._mark * len(pngs)], images=[images], add_special_tokens=False, return_tensors="pt"
        )
        return inputs


class Eyes:
    """The tower costs more than the text does, and no adapter changes it, so its features are kept."""

    def __init__(self, glance: Glance, module: transformers.PreTrainedModel) -> None:
        self._glance = glance
        self._module: Any = module
        self._arguments = inspect.signature(module.forward).parameters
        self._features: Memo[bytes, torch.Tensor] = Memo(_FEATURE_BYTES, lambda each: each.nbytes)

    def inputs(self, prompt: Prompt, start: int, end: int) -> dict[str, Any]:
        """The arguments that go with these tokens, which hold whole pictures only."""
        pngs = [each.png for each in prompt.pictures if start <= each.start < end]
        if not pngs:
            return {}
        module = self._module
        if "mm_encoder_outputs" in self._arguments:
            features: Any = [self._see(png).to(module.device) for png in pngs]
            inputs = {"mm_encoder_outputs": {"image": BaseModelOutputWithPooling(pooler_output=features)}}
        else:
            inputs = self._glance.pixels(pngs, module.device, module.dtype)
        # Gemma lets a picture's tokens attend to each other both ways, and is told which they are.
        marks = torch.tensor([prompt.tokens[:end]], device=module.device) == self._glance.placeholder
        kinds = [name for name in ("mm_token_type_ids", "token_type_ids") if name in self._arguments]
        return inputs | {name: marks.long() for name in kinds}

    def _see(self, png: bytes) -> torch.Tensor:
        @torch.no_grad()
        def encode() -> torch.Tensor:
            pixels = self._glance.pixels([png], self._module.device, self._module.dtype)
            features: torch.Tensor = self._module.get_image_features(
                **pixels, return_dict=True
            ).pooler_output[0]
            return features.cpu()

        return self._features.get(png, encode)
