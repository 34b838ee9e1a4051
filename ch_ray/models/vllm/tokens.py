"""A request as the Learner would render it, for a server that is sent tokens. It needs no weights."""

import threading
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ch_ray.models.protocol import Request
from ch_ray.models.settings import ModelSettings

if TYPE_CHECKING:
    from ch_ray.models.local.lexicon import Lexicon

# A tokenizer changes its own settings as it encodes.
_turn = threading.Lock()


class Rendered(NamedTuple):
    tokens: list[int]
    """What the Learner would train on."""
    sent: list[int]
    """The same with one token for each image, which the server expands."""
    pngs: list[bytes]
    end_token: int
    ends_with_eos: bool


def render(settings: ModelSettings, request: Request) -> Rendered:
    """Blocks, and the first time for a model may download its tokenizer."""
    with _turn:
        lexicon = _lexicon(settings.name, vision=settings.vision)
        prompt = lexicon.renderer.render(request)
    sent = prompt.folded(lexicon.glance.placeholder) if lexicon.glance else prompt.tokens
    pngs, renderer = [each.png for each in prompt.pictures], lexicon.renderer
    return Rendered(prompt.tokens, sent, pngs, renderer.end_token, renderer.ends_with_eos)


@cache
def _lexicon(name: str, *, vision: bool) -> "Lexicon":
    # transformers takes seconds to import, and a client that sends messages never needs it.
    from ch_ray.models.local.lexicon import Lexicon

    return Lexicon(ModelSettings(name=name, vision=vision))
