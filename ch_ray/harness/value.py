"""A harness: a prompt, and keyed sub-agents, skills, memories and modules."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from types import MappingProxyType
from typing import cast

from ch_ray.harness.edits import PROMPT, Edit, Key
from ch_ray.harness.entries import PLURALS, Entry, Keyed, Kind, Memory, Module, Prompt, Skill, Subagent
from ch_ray.values import JsonObject


@dataclass(frozen=True)
class Harness:
    """Start from `Harness()` and `apply` edits. Equal content gives an equal hash, whatever the order."""

    _shelves: Mapping[Kind, Mapping[str, Entry]] = field(default_factory=dict)
    _digest: int = 0

    def __repr__(self) -> str:
        kinds = (kind for kind in PLURALS if kind != "module" or self.modules)
        counts = ", ".join(f"{PLURALS[kind]}={len(self.shelf(kind))}" for kind in kinds)
        return f"<Harness {self.hash}: a prompt of {len(self.prompt):,} characters, {counts}>"

    @property
    def prompt(self) -> str:
        entry = self.get(PROMPT)
        return entry.text if isinstance(entry, Prompt) else ""

    @property
    def prompt_is_pinned(self) -> bool:
        return bool((entry := self.get(PROMPT)) and entry.pinned)

    @property
    def skills(self) -> Mapping[str, Skill]:
        return cast("Mapping[str, Skill]", self.shelf("skill"))

    @property
    def subagents(self) -> Mapping[str, Subagent]:
        return cast("Mapping[str, Subagent]", self.shelf("subagent"))

    @property
    def memories(self) -> Mapping[str, Memory]:
        return cast("Mapping[str, Memory]", self.shelf("memory"))

    @property
    def modules(self) -> Mapping[str, Module]:
        return cast("Mapping[str, Module]", self.shelf("module"))

    @property
    def hash(self) -> str:
        return f"{self._digest:016x}"

    @property
    def size(self) -> int:
        """The number of entries besides the prompt."""
        return sum(len(self.shelf(kind)) for kind in PLURALS)

    def shelf(self, kind: Kind) -> Mapping[str, Keyed]:
        return cast("Mapping[str, Keyed]", MappingProxyType(self._shelves.get(kind, {})))

    def shares(self, kind: Kind, other: "Harness") -> bool:
        """True only if no edit of that kind lies between the two. Costs nothing."""
        return self._shelves.get(kind) is other._shelves.get(kind)

    def get(self, key: Key) -> Entry | None:
        return self._shelves.get(key.kind, {}).get(key.id)

    def __iter__(self) -> Iterator[Entry]:
        return (entry for shelf in self._shelves.values() for entry in shelf.values())

    def apply(self, edits: Iterable[Edit]) -> "Harness":
        changed: dict[Kind, dict[str, Entry]] = {}
        digest = self._digest
        for edit in edits:
            kind, name = edit.key
            if kind not in changed:
                changed[kind] = dict(self._shelves.get(kind, {}))
            digest ^= _digest(changed[kind].pop(name, None)) ^ _digest(edit.entry)
            if edit.entry is not None:
                changed[kind][name] = edit.entry
        return Harness({**self._shelves, **changed}, digest)

    def as_json(self) -> JsonObject:
        shelves: JsonObject = {
            plural: {name: entry.model_dump(mode="json") for name, entry in sorted(self.shelf(kind).items())}
            for kind, plural in PLURALS.items()
        }
        return {"prompt": self.prompt, **shelves}


def _digest(entry: Entry | None) -> int:
    # Without the defaults, so that a field added later changes no stored hash.
    if entry is None:
        return 0
    text = entry.kind + entry.model_dump_json(exclude_defaults=True)
    return int.from_bytes(sha256(text.encode()).digest()[:8])
