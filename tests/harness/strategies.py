from hypothesis import strategies as st

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory, Module, Prompt, Skill, Subagent
from ch_ray.harness.interface import Example

AWKWARD = [
    "---\n",
    "# ---\n",
    "\n",
    "\r\n",
    "\r",
    ": ",
    "#",
    "\u2028",
    "\x85",
    "\ufeff",
    "é",
    "灯",
    "'",
    "null",
    " ",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=4).map(
    lambda parts: "".join(parts) + "x"
)
ids = st.sampled_from(["a", "A", "b", "1", "../up", "a/b", "con", "é", ".hidden", "two words"])
shared = {"id": ids, "title": texts, "importance": st.integers(1, 5)}
entries = st.one_of(
    st.builds(Prompt, text=texts),
    st.builds(
        Memory,
        **shared,
        content=texts,
        tags=st.lists(texts, max_size=2),
        coordinates=st.none() | st.just((1, 2)),
    ),
    st.builds(Skill, **shared, code=texts, description=texts),
    st.builds(
        Module,
        **shared,
        module_class=st.sampled_from(["memory", "loop"]),
        code=texts,
        prompt=texts,
        takes=st.sampled_from([{}, {"map": "object?", "no": "any"}]),
        examples=st.lists(
            st.builds(
                Example,
                args=st.dictionaries(texts, texts, max_size=1),
                result=st.none() | st.lists(texts, max_size=2),
            ),
            max_size=2,
        ),
    ),
    st.builds(
        Subagent,
        **shared,
        system_instructions=texts,
        available_tools=st.sampled_from([None, (), ("run_code",)]),
    ),
)
deletions = st.builds(
    Edit, key=st.builds(Key, st.sampled_from(["memory", "skill", "subagent"]), ids), entry=st.none()
)
edits = st.lists(entries.map(Edit.put) | deletions, max_size=8, unique_by=lambda edit: edit.key).map(tuple)
