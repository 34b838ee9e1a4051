"""Finds entries by relevance and importance, with SQLite's full-text search."""

import heapq
import re
import sqlite3
from collections.abc import Mapping

from ch_ray.harness.entries import NEUTRAL, Keyed, Kind
from ch_ray.harness.value import Harness

_TERMS = 48
_FILLER = frozenset(
    re.findall(r"\w+", "a an and are as at be by for from i in is it of on or so that the this to with you")
)


class Index:
    """Keeps up with whichever harness it is asked about. Results never depend on the order of edits."""

    def __init__(self, kind: Kind) -> None:
        self._kind: Kind = kind
        self._harness = Harness()
        self._rows: dict[str, int] = {}
        self._table = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._table.execute("CREATE VIRTUAL TABLE entries USING fts5(id UNINDEXED, text, tokenize=porter)")

    def search(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """The best matches for any word of the query."""
        return self._best(harness, self._relevance(harness, query), count)

    def recall(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """The same, of entries that are shown unasked."""
        return self._best(harness, self._shown(harness, self._relevance(harness, query)), count)

    def containing(self, harness: Harness, text: str, count: int) -> list[Keyed]:
        """For parts of words, and scripts that put no space between them."""
        text, shelf = text.strip().casefold(), harness.shelf(self._kind)
        hits = {name: 1.0 for name, entry in shelf.items() if text in entry.keywords.casefold()}
        return self._best(harness, hits, count)

    def choose(self, harness: Harness, query: str, count: int) -> list[Keyed]:
        """What to show of the whole shelf: entries that do not match compete on importance alone."""
        unmatched = dict.fromkeys(harness.shelf(self._kind), 0.0)
        return self._best(harness, self._shown(harness, unmatched | self._relevance(harness, query)), count)

    def _shown(self, harness: Harness, relevance: dict[str, float]) -> dict[str, float]:
        """What a skill stores with the least importance is its own data."""
        shelf = harness.shelf(self._kind)
        return {
            name: score
            for name, score in relevance.items()
            if (shelf[name].source, shelf[name].importance) != ("skill", 1)
        }

    def _best(self, harness: Harness, relevance: Mapping[str, float], count: int) -> list[Keyed]:
        shelf = harness.shelf(self._kind)

        def rank(name: str) -> tuple[float, str]:
            # The best match counts for as much as the whole range of importance, and a little more.
            trust = (getattr(shelf[name], "confidence", None) or NEUTRAL) - NEUTRAL
            return -round(5 * relevance[name] + shelf[name].importance + trust, 6), name

        return [shelf[name] for name in heapq.nsmallest(count, relevance, key=rank)]

    def _relevance(self, harness: Harness, query: str) -> dict[str, float]:
        """BM25, as a share of the best match's."""
        self._follow(harness)
        words = dict.fromkeys(re.findall(r"[^\W_]+", query.lower()))
        terms = [f'"{word}"' for word in words if word not in _FILLER][:_TERMS]
        if not terms or not self._rows:
            return {}
        scores = dict(self._table.execute("SELECT id, -rank FROM entries(?)", [" OR ".join(terms)]))
        best = max(scores.values(), default=1.0)
        return {name: score / best for name, score in scores.items()}

    def _follow(self, harness: Harness) -> None:
        if harness.shares(self._kind, self._harness):
            return
        old, new = self._harness.shelf(self._kind), harness.shelf(self._kind)
        for name, entry in old.items():
            if new.get(name) is not entry:
                self._table.execute("DELETE FROM entries WHERE rowid = ?", [self._rows.pop(name)])
        for name, entry in new.items():
            if name not in self._rows:
                row = self._table.execute("INSERT INTO entries VALUES (?, ?)", [name, entry.keywords])
                self._rows[name] = row.lastrowid or 0
        self._harness = harness
