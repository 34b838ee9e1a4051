"""Sequences laid out as a prefix tree in one row, so that nothing is padded and nothing is read twice."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ch_ray.colearn.learning.exercises import Line
from ch_ray.models.local.prompt import Picture, Prompt

_ROOT = -1
_SPARE = 1.25
"""A line that is longer than a pass still shares it with those that add little to it."""


class Pack:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.paths: list[list[int]] = []
        """For each line, where in the row its tokens are. The last of its reply is not read."""
        self.positions: list[int] = []
        self._tokens: list[int] = []
        self._parents: list[int] = []
        self._pictures: list[Picture] = []
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self._tokens)

    @property
    def row(self) -> Prompt:
        return Prompt(self._tokens, tuple(self._pictures))

    @property
    def branches(self) -> bool:
        return self.positions[-1] != len(self) - 1

    def takes(self, line: Line, room: int, deepest_tree: int) -> bool:
        """A pack with a line longer than `deepest_tree` stays one chain."""
        read = _read(line)
        shared, longest = len(self._shared(read)), max([len(read), *map(len, self.paths)])
        if shared in (len(self), len(read)):
            return longest <= deepest_tree or not self.lines or not self.branches
        return longest <= deepest_tree and len(self) + len(read) - shared <= max(room, _SPARE * longest)

    def add(self, line: Line) -> None:
        read = _read(line)
        path = self._shared(read)
        shift = len(self) - len(path)
        self._pictures += (
            Picture(start + shift, end + shift, png)
            for start, end, png in read.pictures
            if start >= len(path)
        )
        for position in range(len(path), len(read)):
            parent = path[-1] if path else _ROOT
            self._children[parent, read.keys[position]] = len(self)
            path.append(len(self))
            self._tokens.append(read.tokens[position])
            self._parents.append(parent)
            self.positions.append(position)
        self.lines.append(line)
        self.paths.append(path)

    def visible(self) -> NDArray[np.bool_]:
        """Each token attends to itself and its ancestors."""
        mask = np.eye(len(self), dtype=np.bool_)
        for node, parent in enumerate(self._parents):
            if parent != _ROOT:
                mask[node] |= mask[parent]
        return mask

    def _shared(self, read: Prompt) -> list[int]:
        path, node = [], _ROOT
        for key in read.keys:
            if (node, key) not in self._children:
                break
            path.append(node := self._children[node, key])
        return path


def packs_of(lines: Iterable[Line], room: int, deepest_tree: int) -> Iterator[tuple[Pack, list[int]]]:
    """Each with the numbers of its lines. Sorting brings those with a common prefix together."""
    pack, numbers = Pack(), list[int]()
    for number, line in sorted(enumerate(lines), key=lambda each: _read(each[1]).keys):
        if not pack.takes(line, room, deepest_tree):
            yield pack, numbers
            pack, numbers = Pack(), []
        pack.add(line)
        numbers.append(number)
    if numbers:
        yield pack, numbers


def _read(line: Line) -> Prompt:
    return line.prompt + line.reply[:-1]
