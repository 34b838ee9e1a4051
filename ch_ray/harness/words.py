"""Text as a search sees it: split, folded and stemmed by SQLite's Porter tokenizer."""

import sqlite3
import threading
from functools import cache, lru_cache

_TURN = threading.Lock()
_LONGEST = 40
"""Of a word that is remembered. A skill's data may be one word of many kilobytes, and new at every step."""


def stems(text: str) -> list[str]:
    return [stem for word in text.split() for stem in (_split if len(word) > _LONGEST else _known)(word)]


@lru_cache(maxsize=1 << 15)
def _known(word: str) -> tuple[str, ...]:
    return _split(word)


def _split(word: str) -> tuple[str, ...]:
    with _TURN:
        table = _table()
        table.execute("INSERT INTO words VALUES (?)", [word])
        try:
            return tuple(stem for (stem,) in table.execute("SELECT term FROM stems ORDER BY offset"))
        finally:
            table.rollback()


@cache
def _table() -> sqlite3.Connection:
    table = sqlite3.connect(":memory:", check_same_thread=False)
    table.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize=porter)")
    table.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
    return table
