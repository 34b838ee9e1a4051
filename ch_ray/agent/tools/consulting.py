"""The tool with which a model runs a module itself, as in The Trinity."""

import json
from typing import ClassVar

from pydantic import Field

from ch_ray.agent.protocols import Site
from ch_ray.agent.seat import Seat
from ch_ray.agent.tools.base import Rules, Tool
from ch_ray.agent.tools.lookup import find
from ch_ray.agent.tools.scripts import Args
from ch_ray.harness.edits import Key
from ch_ray.journal.events import Outcome


class CallModule(Tool[Seat]):
    name: ClassVar[str] = "call_module"
    module_id: str
    args: Args = Field({}, description="Only what the module asks of you. It is given the rest.")

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        module = find(desk.harness.modules, self.module_id, "module")
        said = await desk.counsel.call(module, self.args)
        if said.error:
            text = f"Error: module {module.id} failed.\n{said.error}"
        else:
            data = json.dumps(said.data, ensure_ascii=False) if said.data else ""
            text = f"{said.text}\n{data}".strip() or f"Module {module.id} has nothing to say here."
        return Outcome(text=text, ok=not said.error, used=Key("module", module.id), said=(said,))
