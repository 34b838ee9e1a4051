"""A reply as it is being written: always within its grammar, and always able to close in time."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from ch_ray.errors import RunError
from ch_ray.models.local.memo import Memo

# How many of the model's choices are tried, once its first leaves too little room to close.
_CHOICES = 24
_LONGEST_ENDING = 2048
_ENDINGS_KEPT = 512

_PRINTABLE = bytes(range(0x21, 0x7F))
_BEYOND_ASCII = bytes(range(0x80, 0xF5))
_ENDING_A_STRING = b'"' + _PRINTABLE + b" " + _BEYOND_ASCII
# Zero is the last digit tried: past an exclusive bound, a number could go on with zeros for ever.
_ENDING_A_VALUE = b'}],: 1234567890"' + _PRINTABLE + _BEYOND_ASCII
_OUTSIDE_STRINGS = re.compile(rb'(?:[^"]|"(?:[^"\\]|\\.)*+")*+', re.DOTALL)


@dataclass(frozen=True)
class _Plan:
    written: list[int]
    matcher: LLMatcher
    """Has read `written`."""
    ending: list[int]
    """One way to finish from there."""

    def __len__(self) -> int:
        return len(self.written) + len(self.ending)


class Compiled:
    """A compiled grammar, and the endings that have been found in it. Many drafts may follow one."""

    def __init__(self, vocabulary: LLTokenizer, grammar: str) -> None:
        self.start = LLMatcher(vocabulary, grammar, log_level=0)
        self.endings: Memo[tuple[int, ...], list[int] | None] = Memo(_ENDINGS_KEPT)


class Draft:
    """Takes a token only if some ending still fits the budget after it, and keeps that ending in reserve."""

    def __init__(self, vocabulary: LLTokenizer, grammar: str | Compiled, budget: int) -> None:
        compiled = Compiled(vocabulary, grammar) if isinstance(grammar, str) else grammar
        self._endings = compiled.endings
        self._vocabulary = vocabulary
        self._budget = budget
        self._ended = False
        matcher = compiled.start.deep_copy()
        ending = None if matcher.is_error() else self._ending(matcher, [])
        if ending is None:
            cause = matcher.get_error().strip().partition("\n")[0] or "no short call satisfies them"
            raise RunError(f"A local model cannot be held to these tools' schemas: {cause}")
        self._plan = _Plan([], matcher, ending)

    @property
    def tokens(self) -> list[int]:
        return self._plan.written

    @property
    def text(self) -> str:
        return self._vocabulary.decode_bytes(self.tokens).decode(errors="ignore")

    @property
    def finished(self) -> bool:
        return self._ended or self._plan.matcher.is_stopped() or len(self.tokens) >= self._budget

    @property
    def whole(self) -> bool:
        """False at the end only if the budget was too small for any reply that the draft could find."""
        return self._plan.matcher.is_accepting() and len(self.tokens) <= self._budget

    def skip_forced(self) -> None:
        """Write all that the grammar leaves no choice about, which the model can then read in one pass."""
        while not self.finished and (forced := self._forced()):
            plan = self._after(forced)
            if plan is None or len(plan) > max(self._budget, len(self._plan)):
                return
            self._plan = plan

    def choose(self, scores: NDArray[np.floating]) -> None:
        """Write the best-scoring token that is allowed and leaves room to close."""
        self.choose_among(lambda allowed: scores[allowed])

    def choose_among(self, score: Callable[[NDArray[np.intp]], NDArray[np.floating]]) -> None:
        """The same, where only the allowed tokens are scored."""
        allowed = self._allowed()
        too_long = []
        for token in allowed[np.argsort(-score(allowed), kind="stable")[:_CHOICES]].tolist():
            if token == self._vocabulary.eos_token:
                self._ended = True
                return
            if plan := self._after([token]):
                if len(plan) <= self._budget:
                    self._plan = plan
                    return
                too_long.append(plan)
        if not self._plan.ending:
            self._ended = True
            return
        # The reserve is not the shortest ending, so it too may be over the budget at first.
        self._plan = min([self._from_reserve(), *too_long], key=len)

    def _allowed(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.frombuffer(self._plan.matcher.compute_logit_bias(), dtype=np.uint8) != 0)

    def _forced(self) -> list[int]:
        if tokens := self._plan.matcher.compute_ff_tokens():
            return tokens
        # Where the allowed tokens differ only in how much of the forced text they cover, there is no choice.
        forced = self._plan.matcher.compute_ff_bytes()
        if forced and all(forced.startswith(self._vocabulary.decode_bytes([t])) for t in self._allowed()):
            return self._vocabulary.tokenize_bytes(forced)[:1]
        return []

    def _after(self, tokens: list[int]) -> _Plan | None:
        matcher, written = self._plan.matcher.deep_copy(), self.tokens + tokens
        ending = self._ending(matcher, written) if matcher.consume_tokens(tokens) else None
        return None if ending is None else _Plan(written, matcher, ending)

    def _from_reserve(self) -> _Plan:
        matcher, (token, *rest) = self._plan.matcher.deep_copy(), self._plan.ending
        matcher.consume_token(token)
        return _Plan([*self.tokens, token], matcher, rest)

    def _ending(self, matcher: LLMatcher, written: list[int]) -> list[int] | None:
        return self._endings.get(tuple(written), lambda: self._search(matcher.deep_copy(), written))

    def _search(self, matcher: LLMatcher, written: list[int]) -> list[int] | None:
        """A short way to finish: byte by byte, closing whatever is open as soon as the grammar lets it."""
        before = self._vocabulary.decode_bytes(written)
        ending = b""
        while not matcher.is_accepting():
            order = _ENDING_A_VALUE if _OUTSIDE_STRINGS.fullmatch(before + ending) else _ENDING_A_STRING
            options = ((bytes([byte]), self._vocabulary.tokenize_bytes(bytes([byte]))) for byte in order)
            found = next(((b, t) for b, t in options if t and matcher.validate_tokens(t) == len(t)), None)
            if found is None or len(ending) > _LONGEST_ENDING:
                return None
            ending += found[0]
            matcher.consume_tokens(found[1])
        return self._vocabulary.tokenize_bytes(ending)
