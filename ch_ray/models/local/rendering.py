"""The one place where a conversation becomes tokens, for sampling and for training alike.

Each message is tokenised by itself, so the tokens of a conversation begin with those of its earlier states.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from ch_ray.models.local.prompt import Picture, Prompt
from ch_ray.models.local.spelling import preamble, read_reply, reply_text
from ch_ray.models.protocol import Assistant, Request, User

__all__ = ["Renderer", "read_reply"]

_SLOT = "\N{OBJECT REPLACEMENT CHARACTER}"


class _Frame(NamedTuple):
    """What a chat template puts around the contents."""

    opening: str
    after_system: str
    after_assistant: str
    before_assistant: str


_PLAIN = _Frame("", "\n\nUser:\n", "\n\nUser:\n", "\n\nAssistant:\n")


class Renderer:
    def __init__(
        self, tokenizer: PreTrainedTokenizerBase, image_tokens: Callable[[bytes], Sequence[int]] | None = None
    ) -> None:
        """`image_tokens` gives those that stand for a PNG. Without it, images are left out."""
        self._image_tokens = image_tokens
        self._tokenizer = tokenizer
        self._opening, self._after_system, self._after_assistant, self._before_assistant = (
            tokenizer.encode(piece, add_special_tokens=False) for piece in _frame(tokenizer)
        )
        self._newline = self._words("\n")
        closer = self._after_assistant[0]
        self.end_token: int = closer if closer in tokenizer.added_tokens_decoder else tokenizer.eos_token_id
        """The token with which the model ends its turn."""
        self.ends_with_eos: bool = self.end_token == tokenizer.eos_token_id

    def prompt(self, request: Request) -> list[int]:
        """All that the model reads, up to where its reply begins."""
        return self.render(request).tokens

    def render(self, request: Request) -> Prompt:
        """The same, with the pictures that some of the tokens stand for."""
        tokens: list[int] = [*self._opening, *self._words(preamble(request)), *self._after_system]
        pictures = []
        joiner: list[int] = []
        for message in request.messages:
            if isinstance(message, Assistant):
                tokens += [*self._before_assistant, *self.reply(message), *self._after_assistant]
                joiner = []
            else:
                # Results and observations share a user's turn: small models know no other role.
                tokens += joiner
                if self._image_tokens and isinstance(message, User) and message.image:
                    start = len(tokens)
                    tokens += self._image_tokens(message.image)
                    pictures.append(Picture(start, len(tokens), message.image))
                tokens += self._words(message.text)
                joiner = self._newline
        return Prompt([*tokens, *self._before_assistant], tuple(pictures))

    def reply(self, message: Assistant) -> list[int]:
        """What the model writes to say this, without the end token."""
        return self._words(reply_text(message))

    def _words(self, text: str) -> list[int]:
        # A sign in the game that spells `<|im_end|>` must not end the turn.
        return list(self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))


def _frame(tokenizer: PreTrainedTokenizerBase) -> _Frame:
    """Learn the template's framing once. Applied to each request, many would rewrite earlier turns."""
    if not tokenizer.chat_template:
        return _PLAIN
    match _between(tokenizer, ["system", "user", "assistant", "user"]):
        case [opening, after_system, _, after_assistant, before_assistant]:
            return _Frame(opening, after_system, after_assistant, before_assistant)
    match _between(tokenizer, ["user", "assistant", "user"]):
        case [opening, _, after_assistant, before_assistant]:
            return _Frame(opening, "\n\n", after_assistant, before_assistant)
    return _PLAIN


def _between(tokenizer: PreTrainedTokenizerBase, roles: Sequence[str]) -> list[str]:
    turns = [{"role": role, "content": f"{_SLOT}{index}{_SLOT}"} for index, role in enumerate(roles)]
    try:
        text = tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
    except TemplateError:
        return []
    pieces = str(text).split(_SLOT)
    in_order = pieces[1::2] == [str(index) for index in range(len(roles))]
    return pieces[::2] if in_order else []
