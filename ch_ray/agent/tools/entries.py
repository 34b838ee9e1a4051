"""The `process_*` tools, through which agent and Refiner alike read and edit the harness."""

import json
from typing import Annotated, ClassVar, Literal, cast

from pydantic import BeforeValidator, Field

from ch_ray.agent.protocols import Desk, Site
from ch_ray.agent.schema import object_schema
from ch_ray.agent.tools.base import BadCallError, Rules, Tool
from ch_ray.agent.tools.editor import Editor
from ch_ray.harness.edits import Edit, EditError
from ch_ray.harness.entries import CLASSES, Kind, Prompt, checked_fields, idle_fields
from ch_ray.journal.events import Outcome
from ch_ray.values import Json, JsonObject, Listed

SEARCH_RESULTS = 10
_EXAMPLE: JsonObject = {
    "args": {"type": "object"},
    "result": {
        "type": "object",
        "description": "Optional: keys that its result must have, with their values.",
    },
}
_INTERFACE: JsonObject = {
    "takes": {
        "type": "object",
        "description": "By name, each arg's type: string, integer, number, boolean, array, object or any. "
        "Add ? to one that may be left out.",
    },
    "examples": {
        "type": "array",
        "description": "Calls that suit the present moment. They are tried in a copy before it is stored.",
        "items": {"type": "object", "properties": _EXAMPLE},
    },
}


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class _Process(Tool[Desk]):
    kind: ClassVar[Kind]
    action: Annotated[Literal["read", "search", "add", "update", "delete"], BeforeValidator(_lower)]
    entries: Annotated[tuple[Json, ...], Listed] = Field((), max_length=1000)
    query: str = Field("", description="For search: the words to look for.")

    @classmethod
    def parameters(cls, rules: Rules) -> JsonObject:
        schema = super().parameters(rules)
        entry = object_schema(
            CLASSES[cls.kind], without=("kind", "source", "origin", "pinned", *checked_fields(cls.kind))
        )
        del entry["required"]
        if cls.kind == "skill" and rules.typed:
            cast("JsonObject", entry["properties"]).update(_INTERFACE)
        cast("JsonObject", entry["properties"]).update(
            offset={"type": "integer", "description": "For read."},
            find={"type": "string", "description": "For update: text that its long field holds just once."},
            replace={"type": "string", "description": "What to put in place of that."},
        )
        cast("JsonObject", schema["properties"])["entries"] = {"type": "array", "items": entry}
        return schema

    async def run(self, desk: Desk, site: Site, rules: Rules) -> Outcome:
        if self.action == "search" or (self.action == "read" and not self.entries):
            return self._search(desk)
        if not self.entries:
            raise BadCallError(f"{self.action} needs entries: a list of objects.")
        editor = Editor(desk.harness, self.kind, site, rules, self.reasoning)
        results = [editor.process(self.action, entry) for entry in self.entries]
        outcome = await _land(desk, editor.edits, site)
        # For a skill, reading is also how to ask whether something is there.
        asking = site.role == "skill" and self.action == "read"
        ok = all(result["success"] for result in results)
        return outcome.model_copy(update={"text": _answer(ok, results), "ok": ok or asking})

    def _search(self, desk: Desk) -> Outcome:
        """With no words, this lists the most important."""
        parts = [
            part
            for entry in self.entries
            for part in (entry.values() if isinstance(entry, dict) else [entry])
        ]
        query = " ".join([self.query, *map(str, parts)]).strip()
        index, harness = desk.index(self.kind), desk.harness
        if query:
            found = index.search(harness, query, SEARCH_RESULTS) or index.containing(
                harness, query, SEARCH_RESULTS
            )
        else:
            found = index.choose(harness, "", 5 * SEARCH_RESULTS)
        # Code and instructions are long, and `read` gives them.
        long = set() if self.kind == "memory" else {CLASSES[self.kind].body_field}
        results: list[JsonObject] = [
            {
                "success": True,
                "entry": entry.model_dump(
                    mode="json", exclude={"kind", *long, *idle_fields(entry, self.kind)}
                ),
            }
            for entry in found
        ]
        return Outcome(text=_answer(True, results, stored=len(harness.shelf(self.kind))))


class ProcessSkill(_Process):
    name: ClassVar[str] = "process_skill"
    kind: ClassVar[Kind] = "skill"


class ProcessMemory(_Process):
    name: ClassVar[str] = "process_memory"
    kind: ClassVar[Kind] = "memory"


class ProcessSubagent(_Process):
    name: ClassVar[str] = "process_subagent"
    kind: ClassVar[Kind] = "subagent"


class ProcessPrompt(Tool[Desk]):
    name: ClassVar[str] = "process_prompt"
    text: str = Field(description="The whole new prompt.")

    async def run(self, desk: Desk, site: Site, rules: Rules) -> Outcome:
        if self.text == desk.harness.prompt:
            return Outcome(text="That is the prompt already.")
        outcome = await _land(desk, [Edit.put(Prompt(text=self.text), self.reasoning)], site)
        return outcome.model_copy(update={"text": "The prompt is replaced."})


async def _land(desk: Desk, edits: list[Edit], site: Site) -> Outcome:
    try:
        return await desk.edit(edits, site)
    except EditError as error:
        raise BadCallError(f"Nothing was changed. {error}.") from None


def _answer(ok: bool, results: list[JsonObject], **more: Json) -> str:
    return json.dumps({"success": ok, **more, "results": results}, ensure_ascii=False)
