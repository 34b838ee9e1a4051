"""The memories that a skill is lent for one case. What it writes is gone by the next."""

import asyncio
import json
from collections.abc import Sequence
from typing import cast

from pydantic import ValidationError

from ch_ray.agent.protocols import Desk, Site
from ch_ray.agent.tools.base import BadCallError, Rules
from ch_ray.agent.tools.entries import ProcessMemory
from ch_ray.agent.tools.lookup import find
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Kind
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Outcome
from ch_ray.values import Json, JsonObject, explain


class Scratch:
    """As much of a `Desk` as `process_memory` uses."""

    def __init__(self, harness: Harness, rules: Rules) -> None:
        self.harness = harness
        self._rules = rules

    def index(self, kind: Kind) -> Index:
        return Index(kind)

    async def edit(self, edits: Sequence[Edit], site: Site) -> Outcome:
        self.harness = self.harness.apply(edits)
        return Outcome(text="")

    def answer(self, name: str, arguments: JsonObject) -> Json:
        """Raises `BadCallError`."""
        if name == "run_skill":
            return find(self.harness.skills, str(arguments["skill_id"]), "skill").code
        if name != ProcessMemory.name:
            return {"success": True}
        try:
            call = ProcessMemory.model_validate(arguments)
        except ValidationError as error:
            raise BadCallError(explain(error)) from None
        outcome = asyncio.run(call.run(cast("Desk", self), Site("case", "skill", 0, 0), self._rules))
        return cast("Json", json.loads(outcome.text))
