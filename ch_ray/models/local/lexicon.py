"""All that it takes to turn a request into a model's tokens. No weights are loaded."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import llguidance.hf
import transformers
from safetensors import SafetensorError

from ch_ray.errors import RunError
from ch_ray.models.local.draft import Compiled, Draft
from ch_ray.models.local.eyes import Glance
from ch_ray.models.local.files import fetch_files, fetch_processor
from ch_ray.models.local.memo import Memo
from ch_ray.models.local.rendering import Renderer
from ch_ray.models.settings import ModelSettings

_GRAMMARS_KEPT = 16


class Lexicon:
    def __init__(self, settings: ModelSettings) -> None:
        folder = fetch_files(settings.name, weights=False)
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        transformers.logging.set_verbosity(logging.ERROR)
        with loading(folder):
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if not isinstance(tokenizer, transformers.TokenizersBackend):
                raise ValueError("its tokenizer is not one of the `tokenizers` library")
            self.config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            self.glance = (
                Glance(fetch_processor(settings.name)) if settings.vision and sees(self.config) else None
            )
            """None where images are left out."""
            self.renderer = Renderer(tokenizer, self.glance.tokens if self.glance else None)
            size = max(self.config.get_text_config().vocab_size, len(tokenizer))
            self.vocabulary = llguidance.hf.from_tokenizer(tokenizer, size, self.renderer.end_token)
        self._grammars: Memo[str, Compiled] = Memo(_GRAMMARS_KEPT)

    def draft(self, grammar: str, budget: int) -> Draft:
        return Draft(self.vocabulary, self._compiled(grammar), budget)

    def allows(self, grammar: str, tokens: list[int]) -> bool:
        """Whether a reply may begin so. With the end token last, whether it is a whole one."""
        return self._compiled(grammar).start.deep_copy().validate_tokens(tokens) == len(tokens)

    def _compiled(self, grammar: str) -> Compiled:
        return self._grammars.get(grammar, lambda: Compiled(self.vocabulary, grammar))


def sees(config: transformers.PreTrainedConfig) -> bool:
    return type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, ImportError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise RunError(f"{folder} could not be loaded as a language model: {cause}") from None
