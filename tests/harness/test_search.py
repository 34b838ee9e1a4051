import random
import sqlite3
import tracemalloc
from contextlib import closing

from hypothesis import given

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Memory
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from tests.harness.strategies import edits, texts


def store(**memories):
    return Harness().apply(
        Edit.put(Memory(id=name, content=text, importance=weight))
        for name, (text, weight) in memories.items()
    )


def test_a_rare_word_counts_for_more_and_importance_breaks_ties():
    harness = store(
        a=("a door north", 2), b=("a door south", 4), c=("a pearl by a door", 2), d=("soup", 5), e=("tea", 1)
    )
    index = Index("memory")
    assert [entry.id for entry in index.search(harness, "Which DOORS hide pearls?", 9)] == ["c", "b", "a"]
    assert [entry.id for entry in index.choose(harness, "pearl", 3)] == ["c", "d", "b"]


@given(edits, edits, texts)
def test_an_index_that_followed_edits_answers_as_a_new_one(first, second, query):
    query += ' x "a" OR NEAR(*'
    index, before = Index("memory"), Harness().apply(first)
    index.choose(before, query, 5)
    after = before.apply(second)
    assert index.choose(after, query, 5) == Index("memory").choose(after, query, 5)


def test_through_many_edits_it_ranks_as_sqlites_bm25_does():
    words = ["door", "doors", "pearl", "Pokémon", "pokemon", "日本語", "x=3", "cave-in", "running", "tea,"]
    dice, harness, index = random.Random(0), Harness(), Index("memory")
    for _ in range(150):
        text = " ".join(dice.choices(words, k=dice.randint(1, 6)))
        edit = Edit.put(Memory(id=f"m{dice.randrange(30)}", content=text, importance=dice.randint(1, 5)))
        harness = harness.apply([edit if dice.random() < 0.8 else Edit(key=edit.key, entry=None)])
        asked = dice.sample(["door", "doors", "pokemon", "run", "cave", "3", "日本語", "tea", "none"], 3)
        with closing(sqlite3.connect(":memory:")) as table:
            table.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize=porter)")
            table.executemany("INSERT INTO t VALUES (?, ?)", [(e.id, e.keywords) for e in harness])
            scores = dict(table.execute("SELECT id, -rank FROM t(?)", [" OR ".join(asked)]))
        ranks = [
            (-round(5 * score / max(scores.values()) + harness.memories[name].importance, 6), name)
            for name, score in scores.items()
        ]
        found = index.search(harness, " ".join(asked), 6)
        assert [entry.id for entry in found] == [name for _, name in sorted(ranks)[:6]]


def test_data_that_is_rewritten_again_and_again_is_not_kept():
    index, harness = Index("memory"), Harness()
    tracemalloc.start()
    for turn in range(30):
        cells = ",".join(str(turn * 1000 + cell) for cell in range(1000))
        harness = harness.apply([Edit.put(Memory(id="map", content=cells))])
        assert index.search(harness, str(turn * 1000 + 7), 1)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1_500_000
