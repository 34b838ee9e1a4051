"""Turns the entries of one `process_*` call into edits, and says of each how it went."""

import re
from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import to_json

from ch_ray.agent.protocols import Site
from ch_ray.agent.tools.base import BadCallError, Rules
from ch_ray.agent.tools.lookup import find
from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import (
    CLASSES,
    Keyed,
    Kind,
    Memory,
    Module,
    Skill,
    Subagent,
    idle_fields,
    syntax_fault,
)
from ch_ray.harness.value import Harness
from ch_ray.values import Json, JsonObject, explain, nearest, shorten

_PREFIXES: dict[Kind, str] = {"memory": "mem", "skill": "skill", "subagent": "sa"}
_BOOKKEEPING = (
    "kind",
    "source",
    "origin",
    "pinned",
    "created_at",
    "updated_at",
    "mutation_history",
    "last_modified_step",
    "is_builtin",
)
"""Fields that no model sets, ours and the authors'."""


class Editor:
    def __init__(self, harness: Harness, kind: Kind, site: Site, rules: Rules, reason: str) -> None:
        self.edits: list[Edit] = []
        self._harness = harness
        self._kind: Kind = kind
        self._site = site
        self._rules = rules
        self._reason = reason

    def process(self, action: str, given: Json) -> JsonObject:
        """Later entries see the edits of earlier ones."""
        try:
            if not isinstance(given, dict) and action in ("add", "update"):
                raise BadCallError(f"Each entry is an object. {self._fields}")
            fields: JsonObject = given if isinstance(given, dict) else {"id": given}
            handle = {"read": self._read, "add": self._add, "update": self._update, "delete": self._delete}
            return {"success": True, **handle[action](fields)}
        except BadCallError as error:
            return {"success": False, "error": str(error)}

    def _read(self, fields: JsonObject) -> JsonObject:
        """A model gets a long text in parts, since its result would be cut."""
        entry, offset = self._named(fields), fields.get("offset") or 0
        if not isinstance(offset, int | float) or offset < 0:
            raise BadCallError("offset is a number of characters.")
        rest = entry.body[int(offset) :]
        idle = idle_fields(entry, self._kind)
        room = (
            self._rules.settings.result_kb * 1024
            - len(entry.model_dump_json(exclude={entry.body_field, *idle}))
            - 400
        )
        part = rest
        while self._site.role != "skill" and len(to_json(part)) > max(room, 400):
            part = part[: len(part) * 9 // 10]
        whole = entry.model_dump(mode="json", exclude={"kind", *idle}) | {entry.body_field: part}
        more = f"It goes on: read it again with offset {int(offset) + len(part)} beside the id."
        return {**({"warning": more} if part != rest else {}), "entry": whole}

    def _add(self, fields: JsonObject) -> JsonObject:
        chosen = _id(fields.get("id")) or self._fresh_id()
        if chosen in self._harness.shelf(self._kind):
            raise BadCallError(f"There is already a {self._kind} {chosen!r}. Use update, or another id.")
        return self._put({"id": chosen, "source": self._site.role}, fields)

    def _update(self, fields: JsonObject) -> JsonObject:
        entry, fields = self._named(fields), dict(fields)
        old, new = fields.pop("find", None), fields.pop("replace", None)
        if old or new:
            if not (old and isinstance(old, str) and isinstance(new, str)) or fields.get(entry.body_field):
                raise BadCallError(
                    f"Give find and replace, both as text, or else the whole {entry.body_field}."
                )
            if (found := entry.body.count(old)) != 1:
                raise BadCallError(
                    f"find must occur just once in its {entry.body_field}, and occurs {found} times."
                )
            fields[entry.body_field] = entry.body.replace(old, new)
        return self._put(entry.model_dump(mode="json"), fields)

    def _delete(self, fields: JsonObject) -> JsonObject:
        entry = self._named(fields)
        self._take(Edit(key=Key(self._kind, entry.id), entry=None, reason=self._reason))
        return {"entry_id": entry.id}

    def _named(self, fields: JsonObject) -> Keyed:
        wanted = _id(fields.get("id")) or _id(fields.get("name")) or _id(fields.get("title"))
        if not wanted:
            raise BadCallError("The entry needs its id.")
        return find(self._harness.shelf(self._kind), wanted, self._kind)

    def _put(self, base: JsonObject, fields: JsonObject) -> JsonObject:
        # Some models send null for every field that they do not mean.
        given = {
            key: value
            for key, value in fields.items()
            if value is not None and key not in ("id", *_BOOKKEEPING)
        }
        for key in self._rules.withheld(self._kind):
            # What was read may be sent back whole.
            if key in given and (not base.get(key) or given.pop(key) != base[key]):
                raise BadCallError(f"{key} is unknown. {self._fields}")
        try:
            entry = CLASSES[self._kind].model_validate(base | given)
        except ValidationError as error:
            raise BadCallError(f"{explain(error)}. {self._fields}") from None
        if isinstance(entry, Subagent):
            self._check_tools(entry)
        self._take(Edit.put(entry, self._reason))
        notes = " ".join(self._notes(entry, fields))
        return {"entry_id": entry.id, **({"warning": notes} if notes else {})}

    def _take(self, edit: Edit) -> None:
        self.edits.append(edit)
        self._harness = self._harness.apply([edit])

    def _check_tools(self, subagent: Subagent) -> None:
        offered = self._rules.offered
        for name in subagent.available_tools or ():
            if name not in offered:
                raise BadCallError(
                    f"{shorten(name, 60)!r} is not a tool.{nearest(name, offered)} The tools are "
                    f"{', '.join(offered)}."
                )

    def _notes(self, entry: Memory | Module | Skill | Subagent, fields: JsonObject) -> Iterator[str]:
        if isinstance(entry, Skill) and (fault := syntax_fault(entry.code)):
            yield f"It is stored, but it cannot run: {fault}."
        if isinstance(entry, Subagent) and entry.max_turns > (limit := self._rules.settings.subagent_turns):
            yield f"It will stop at the limit of {limit} turns (agent.subagent_turns)."
        if dropped := [key for key in fields if key in _BOOKKEEPING]:
            yield f"{', '.join(dropped)}: the harness keeps that itself."

    def _fresh_id(self) -> str:
        # A refinement has ids of its own, since the agent may be adding entries at the same time.
        turn = f"r{self._site.step}_" if self._site.role == "refiner" else ""
        prefix = f"{_PREFIXES[self._kind]}_{self._rules.mark}{turn}"
        taken = (re.fullmatch(rf"{prefix}([0-9]{{1,9}})", name) for name in self._harness.shelf(self._kind))
        number = max((int(match[1]) for match in taken if match), default=0) + 1
        return f"{prefix}{number}" if self._site.role == "refiner" else f"{prefix}{number:04}"

    @property
    def _fields(self) -> str:
        hidden = (*_BOOKKEEPING, *self._rules.withheld(self._kind))
        names = (name for name in CLASSES[self._kind].model_fields if name not in hidden)
        return f"The fields of a {self._kind} are {', '.join(names)}."


def _id(value: Json) -> str:
    if isinstance(value, dict | list | bool):
        raise BadCallError("An id is text.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
