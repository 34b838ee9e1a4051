"""Text as a search sees it: split, folded and stemmed by SQLite's Porter tokenizer."""

import sqlite3
import threading
from functools import cache, lru_cache

_TURN = threading.Lock()


def stems(text: str) -> list[str]:
    return [stem for word in text.split() for stem in _stems(word)]


@lru_cache(maxsize=1 << 15)
def _stems(word: str) -> tuple[str, ...]:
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
