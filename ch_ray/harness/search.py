"""Finds entries by relevance and importance."""

import heapq
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ch_ray.harness.entries import NEUTRAL, Keyed, Kind, is_skill_data
from ch_ray.harness.value import Harness
from ch_ray.harness.words import stems

Scores: TypeAlias = NDArray[np.float64]
"""One for each row. 0 is no match."""

_TERMS = 48
_FILLER = frozenset(
    re.findall(r"\w+", "a an and are as at be by for from i in is it of on or so that the this to with you")
)
_K1, _B, _LEAST_IDF = 1.2, 0.75, 1e-6
"""BM25's constants, as SQLite has them."""
_GONE, _DATA, _SHOWN = range(3)
"""The states of a row."""


class Index:
    """Keeps up with whichever harness it is asked about. Results never depend on the order of edits."""

    def __init__(self, kind: Kind) -> None:
        self._kind: Kind = kind
        self._harness = Harness()
        self._rows = _Rows()

    def search(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """The best matches for any word of the query."""
        rows = self._follow(harness)
        relevance = rows.relevance(query)
        return rows.best(relevance, relevance > 0, count)

    def recall(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """The same, of entries that are shown unasked."""
        rows = self._follow(harness)
        relevance = rows.relevance(query)
        return rows.best(relevance, (relevance > 0) & rows.shown, count)

    def containing(self, harness: Harness, text: str, count: int) -> list[Keyed]:
        """For parts of words, and scripts that put no space between them."""
        text, shelf = text.strip().casefold(), harness.shelf(self._kind)
        hits = (entry for entry in shelf.values() if text in entry.keywords.casefold())
        return heapq.nsmallest(count, hits, key=lambda entry: (-round(_weight(entry), 6), entry.id))

    def choose(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """What to show of the whole shelf: entries that do not match compete on importance alone."""
        rows = self._follow(harness)
        return rows.best(rows.relevance(query), rows.shown, count)

    def _follow(self, harness: Harness) -> "_Rows":
        if not harness.shares(self._kind, self._harness):
            old, new = self._harness.shelf(self._kind), harness.shelf(self._kind)
            gone = [entry for name, entry in old.items() if new.get(name) is not entry]
            if len(gone) + self._rows.gone > len(new):
                self._rows, gone = _Rows(), []
            self._rows.drop(gone)
            self._rows.add(entry for name, entry in new.items() if name not in self._rows.live)
            self._harness = harness
        return self._rows


class _Rows:
    """An inverted index. Its arrays only grow, so an edit costs the same however many entries there are."""

    def __init__(self) -> None:
        self.live: dict[str, int] = {}
        self._entries: list[Keyed] = []
        self._states, self._weights, self._lengths = array("b"), array("d"), array("d")
        self._postings: defaultdict[str, tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )
        """The rows that have each stem, and how often."""
        self._holders: Counter[str] = Counter()
        self._words = 0
        self._terms: dict[str, Scores] = {}
        """Each recent term's part of every row's score, until the next edit."""

    @property
    def gone(self) -> int:
        return len(self._entries) - len(self.live)

    @property
    def shown(self) -> NDArray[np.bool_]:
        return np.equal(self._states, _SHOWN)

    def add(self, entries: Iterable[Keyed]) -> None:
        for entry in entries:
            row, words = len(self._entries), Counter(stems(entry.keywords))
            for stem, times in words.items():
                rows, frequencies = self._postings[stem]
                rows.append(row)
                frequencies.append(times)
            self.live[entry.id] = row
            self._entries.append(entry)
            self._states.append(_DATA if is_skill_data(entry) else _SHOWN)
            self._weights.append(_weight(entry))
            self._lengths.append(words.total())
            self._holders.update(words.keys())
            self._words += words.total()
        self._terms.clear()

    def drop(self, entries: Iterable[Keyed]) -> None:
        for entry in entries:
            words = stems(entry.keywords)
            self._states[self.live.pop(entry.id)] = _GONE
            self._holders.subtract(set(words))
            self._words -= len(words)
        self._terms.clear()

    def relevance(self, query: str) -> Scores:
        """BM25, as a share of the best match's."""
        words = [word for word in dict.fromkeys(re.findall(r"[^\W_]+", query.lower())) if word not in _FILLER]
        scores = np.zeros(len(self._entries))
        for stem in stems(" ".join(words[:_TERMS])) if self.live else ():
            if self._holders[stem]:
                scores += self._term(stem)
        return scores / (scores.max(initial=0) or 1)

    def best(self, relevance: Scores, among: NDArray[np.bool_], count: int) -> list[Keyed]:
        rows = np.flatnonzero(among)
        if count <= 0 or not len(rows):
            return []
        # The best match counts for as much as the whole range of importance, and a little more.
        ranks = -np.round(5 * relevance[rows] + np.asarray(self._weights)[rows], 6)
        last = min(count, len(rows)) - 1
        near = ranks <= np.partition(ranks, last)[last]
        entries = [self._entries[row] for row in rows[near].tolist()]
        ranked = sorted(zip(ranks[near].tolist(), (entry.id for entry in entries), entries, strict=True))
        return [entry for _, _, entry in ranked[:count]]

    def _term(self, stem: str) -> Scores:
        if (scores := self._terms.get(stem)) is None:
            if len(self._terms) >= 2 * _TERMS:
                self._terms.clear()
            rows, times = map(np.asarray, self._postings[stem])
            size, holders = len(self.live), self._holders[stem]
            idf = max(math.log((size - holders + 0.5) / (holders + 0.5)), _LEAST_IDF)
            lengths = np.asarray(self._lengths)[rows] * (_K1 * _B * size / self._words)
            scores = self._terms[stem] = np.zeros(len(self._entries))
            scores[rows] = idf * (_K1 + 1) * times / (times + (_K1 * (1 - _B) + lengths))
            scores *= np.not_equal(self._states, _GONE)
        return scores


def _weight(entry: Keyed) -> float:
    return entry.importance + ((getattr(entry, "confidence", None) or NEUTRAL) - NEUTRAL)
