"""The bundle format of the paper's authors: three JSON stores and a policy."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from ch_ray.errors import UsageError
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import CLASSES, Entry, Kind, Prompt, Skill, checked_fields, syntax_fault
from ch_ray.harness.files import decode
from ch_ray.harness.value import Harness
from ch_ray.values import Json, JsonObject, explain, shorten

_FILES: dict[Kind, str] = {"memory": "memory.json", "skill": "skills.json", "subagent": "subagents.json"}
STORES: dict[str, Kind] = {"knowledge_base.json": "memory", **{name: kind for kind, name in _FILES.items()}}
_POLICY = "EVOLVED_ORCHESTRATOR_POLICY.md"
_THEIR_DEFAULT_TOOLS = ["press_buttons", "get_game_state", "get_map_data"]


def from_files(path: Path, files: Mapping[str, bytes]) -> tuple[Harness, tuple[str, ...]]:
    """The harness, and what was repaired or left out. One bad entry never fails the whole."""
    notes: list[str] = []
    entries: list[Entry] = []
    for name in (name for name in STORES if name in files):
        entries += _entries(STORES[name], _store(path / name, files[name]), notes)
    policy = (
        _POLICY
        if _POLICY in files
        else max((n for n in files if re.fullmatch(r"steps_.*\.md", n)), default=None)
    )
    try:
        text = re.sub(r"\A\s*IMPROVED BASE PROMPT:\s*", "", decode(files[policy])) if policy else ""
    except ValueError as error:
        raise UsageError(f"{path / str(policy)}: {error}.") from None
    entries += [Prompt(text=text)] if text.strip() else []
    return Harness().apply(map(Edit.put, entries)), tuple(notes)


def to_files(harness: Harness) -> dict[str, str]:
    """Their format has no place for pins or origins."""
    files = {_POLICY: harness.prompt}
    for kind, name in _FILES.items():
        entries: JsonObject = {}
        for key, entry in sorted(harness.shelf(kind).items()):
            fields = entry.model_dump(
                mode="json", exclude={"kind", "pinned", "origin", *checked_fields(kind)}
            )
            if kind == "subagent" and fields["available_tools"] is None:
                fields["available_tools"] = _THEIR_DEFAULT_TOOLS
            entries[key] = fields | {"mutation_history": []}
        numbers = [int(match[1]) for key in entries if (match := re.search(r"_([0-9]{1,9})$", key))]
        files[name] = json.dumps(
            {"next_id": max(numbers, default=0) + 1, "entries": entries}, indent=2, ensure_ascii=False
        )
    return files


def _store(file: Path, data: bytes) -> JsonObject:
    try:
        store = from_json(decode(data))
    except ValueError as error:
        raise UsageError(f"{file} cannot be read as JSON: {error}.") from None
    if not isinstance(store, dict) or not isinstance(entries := store.get("entries"), dict):
        raise UsageError(f'{file} should be an object whose "entries" are an object by id.')
    return entries


def _entries(kind: Kind, store: JsonObject, notes: list[str]) -> Iterator[Entry]:
    for key, fields in store.items():
        try:
            entry = CLASSES[kind].model_validate(_known(kind, key, fields))
        except ValidationError as error:
            notes.append(f"{kind} {shorten(key, 60)} was left out: {explain(error)}")
            continue
        yield _compiling(entry, notes) if isinstance(entry, Skill) else entry


def _known(kind: Kind, key: str, fields: Json) -> Json:
    if not isinstance(fields, dict):
        return fields
    fields = {"path": fields.get("category"), **fields, "id": key}
    wanted = set(CLASSES[kind].model_fields) - {"kind", *checked_fields(kind)}
    return {name: value for name, value in fields.items() if name in wanted and value is not None}


def _compiling(skill: Skill, notes: list[str]) -> Skill:
    """Some skills were stored with their newlines escaped once too often."""
    if not (fault := syntax_fault(skill.code)):
        return skill
    candidates = [skill.code.replace("\\n", "\n").replace("\\t", "\t")]
    with suppress(ValueError):
        # Undoing one whole level also keeps a "\\n" that is inside a string.
        quoted = re.sub(r'\\.|"', lambda match: {'"': '\\"', "\\'": "'"}.get(match[0], match[0]), skill.code)
        candidates.insert(0, from_json(f'"{quoted}"'))
    for code in candidates:
        if code != skill.code and not syntax_fault(code):
            notes.append(f"skill {skill.id} was repaired: its newlines were stored escaped")
            return Skill.model_validate(skill.model_dump() | {"code": code})
    notes.append(f"skill {skill.id} is kept, but cannot run: {fault}")
    return skill
