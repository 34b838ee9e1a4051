"""What a model reads: tokens, some of which stand for pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple


class Picture(NamedTuple):
    start: int
    end: int
    png: bytes


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    pictures: tuple[Picture, ...] = ()

    def __len__(self) -> int:
        return len(self.tokens)

    def __add__(self, more: Sequence[int]) -> "Prompt":
        return Prompt([*self.tokens, *more], self.pictures)

    @cached_property
    def keys(self) -> list[int]:
        """For finding common prefixes. Every picture has the same tokens, so its hash replaces the first."""
        keys = list(self.tokens)
        for picture in self.pictures:
            keys[picture.start] = -int.from_bytes(sha256(picture.png).digest()[:7])
        return keys

    def folded(self, placeholder: int) -> list[int]:
        """With one token for each picture, for a server that expands them itself."""
        tokens = list(self.tokens)
        for picture in reversed(self.pictures):
            tokens[picture.start : picture.end] = [placeholder]
        return tokens

    def boundary(self, place: int) -> int:
        """The first place from this one on that is not inside a picture."""
        return next((each.end for each in self.pictures if each.start < place < each.end), place)
