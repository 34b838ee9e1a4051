import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ch_ray.journal.patches import changes, patched
from ch_ray.journal.said import Said

# Long leaves, or setting the whole would always be the shortest way.
leaves = st.sampled_from([None, True, 1, 1.0, 0, "", "a" * 60, "a" * 30 + "é" + "a" * 30, "b" * 70])
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from("abc0"), inner),
    max_leaves=10,
)


@given(st.lists(values, min_size=2, max_size=2), st.data())
def test_a_patch_that_has_been_through_the_journal_gives_exactly_the_new_value(parts, data):
    pieces = st.sampled_from([*parts, "c" * 80])
    shape = data.draw(st.sampled_from([st.lists(pieces), st.dictionaries(st.sampled_from("abc0"), pieces)]))
    for old, new in (parts, (data.draw(shape), data.draw(shape))):
        before = json.dumps(old)
        stored = Said.model_validate_json(Said(module="m", carry=changes(old, new)).model_dump_json())
        assert json.dumps(patched(old, stored.carry)) == json.dumps(new)
        assert json.dumps(old) == before


ROWS = [f"{n:0100}" for n in range(200)]
KEYED = {row: n for n, row in enumerate(ROWS)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ROWS, [*ROWS, "x"]),
        (ROWS, [*ROWS[2:], "x", "y"]),
        (ROWS, ["x", *ROWS[1:-1], "y"]),
        (ROWS, ROWS[:70] + ROWS[71:]),
        (ROWS, ["x", *ROWS[:-1]]),
        ("".join(ROWS), "".join([*ROWS[:9], "x", *ROWS[9:]])),
        ({"maps": {"a": ROWS}}, {"maps": {"a": [*ROWS[:5], ROWS[5][:-1] + "#", *ROWS[6:]], "b": []}}),
        (KEYED, {**{row: n for row, n in KEYED.items() if n != 7}, ROWS[7]: 7}),
        (KEYED, dict(sorted({**KEYED, ROWS[7] + "x": 0}.items()))),
    ],
    ids=["append", "slide", "both ends", "remove", "push", "text", "deep", "move a key", "sorted keys"],
)
def test_a_small_change_to_a_large_value_is_small(old, new):
    patch = changes(old, new)
    assert json.dumps(patched(old, patch)) == json.dumps(new)
    assert len(json.dumps(patch)) < 300
