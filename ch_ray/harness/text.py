"""Entries and their changes as people read them. A bundle's files have the same form."""

import json
import re
from collections.abc import Iterable
from difflib import unified_diff

import yaml

from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import CLASSES, SCRIPTS, Entry, Kind, Prompt
from ch_ray.harness.value import Harness

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_COMMENTED_FRONT_MATTER = re.compile(r"\A\s*# ---[ \t]*\n((?:#.*\n)*?)# ---[ \t]*(?:\n|\Z)")
_OPTIONAL_TYPE = re.compile(r"(?<=: )(?:string|integer|number|boolean|array|object|any)\?(?=\s*[,}])")
_REPEATED_VALUES = 100_000


def to_text(entry: Entry, *, with_id: bool = True) -> str:
    """Its fields as YAML front matter, then its long text. A skill's or a module's is valid Python."""
    if isinstance(entry, Prompt):
        return entry.text
    fields = entry.model_dump(
        mode="json", exclude={entry.body_field, *(() if with_id else ("id",))}, exclude_defaults=True
    )
    # YAML folds these three into line breaks unless they are escaped.
    plain = not re.search("[\x85\u2028\u2029]", json.dumps(fields, ensure_ascii=False))
    # A module's examples would take a line for every number.
    flow = None if entry.kind == "module" else False
    dumped = yaml.safe_dump(fields, sort_keys=False, allow_unicode=plain, width=100, default_flow_style=flow)
    front = f"---\n{dumped}---\n"
    if entry.kind in SCRIPTS:
        front = "".join(f"# {line}\n" for line in front.split("\n")[:-1])
    return front + entry.body


def from_text(kind: Kind, name: str, text: str) -> Entry:
    """The reverse of `to_text`. `name` is the id where the text gives none. Raises `ValueError`."""
    if kind == "prompt":
        return Prompt(text=text)
    front = (_COMMENTED_FRONT_MATTER if kind in SCRIPTS else _FRONT_MATTER).match(text)
    if not front and re.match(r"\s*(# )?---[ \t]*\n", text):
        raise ValueError("its front matter has no closing `---` line")
    source = (front[1] or "") if front else ""
    try:
        fields = _load(re.sub(r"(?m)^# ?", "", source) if kind in SCRIPTS else source) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"its front matter is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(fields, dict):
        raise ValueError("its front matter is not a list of `field: value` lines")
    body = text[front.end() :] if front else text
    return CLASSES[kind].model_validate({"id": name, **fields, CLASSES[kind].body_field: body})


def _load(source: str) -> object:
    try:
        fields = yaml.safe_load(source)
    except yaml.YAMLError:
        # `{map: object?}` is what people write, and PyYAML ends a word in braces at a question mark.
        fields = yaml.safe_load(_OPTIONAL_TYPE.sub(r"'\g<0>'", source))
    pending, room = [fields], len(source) + _REPEATED_VALUES
    while pending:
        if isinstance(value := pending.pop(), dict | list):
            pending += value.values() if isinstance(value, dict) else value
            if (room := room - len(value)) < 0:
                raise ValueError("its front matter repeats itself, by aliases, beyond any limit on an entry")
    return fields


def headline(before: Harness, edits: Iterable[Edit]) -> str:
    """Such as `~prompt, +skill walk, -memory mem_0002`."""
    signs = (("-" if edit.entry is None else "~" if before.get(edit.key) else "+", edit) for edit in edits)
    return ", ".join(f"{sign}{edit.key}" for sign, edit in signs)


def between(before: Harness, after: Harness) -> tuple[Edit, ...]:
    """The edits that turn one harness into the other."""
    keys = sorted({Edit.put(entry).key for harness in (before, after) for entry in harness})
    return tuple(Edit(key=key, entry=after.get(key)) for key in keys if before.get(key) != after.get(key))


def diff(key: Key, before: Entry | None, after: Entry | None) -> list[str]:
    """A unified diff, without line ends."""
    old, new = (to_text(entry).splitlines() if entry else [] for entry in (before, after))
    names = (str(key) if entry else "/dev/null" for entry in (before, after))
    if isinstance(before, Prompt) and isinstance(after, Prompt):
        old, new = ["(pinned)"] * before.pinned + old, ["(pinned)"] * after.pinned + new
    return list(unified_diff(old, new, next(names), next(names), lineterm=""))


def diffs(before: Harness, edits: Iterable[Edit]) -> dict[str, str]:
    """By the name of each entry."""
    return {str(edit.key): "\n".join(diff(edit.key, before.get(edit.key), edit.entry)) for edit in edits}
