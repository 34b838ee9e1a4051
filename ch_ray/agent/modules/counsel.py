"""A run's modules, as its agent uses them. All their state is in the ledger."""

import asyncio
import re
from collections.abc import Sequence

from ch_ray.agent.modules.pipeline import Pipeline, in_order, lacking
from ch_ray.agent.modules.scene import HISTORY, Past, Scene
from ch_ray.agent.modules.workshop import Workshop
from ch_ray.agent.protocols import World
from ch_ray.agent.tools.base import BadCallError, Rules
from ch_ray.envs.protocol import Observation
from ch_ray.harness.entries import Module
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.said import Said
from ch_ray.values import Json, JsonObject, shorten


class Counsel:
    def __init__(self, ledger: Ledger, world: World, rules: Rules) -> None:
        self._ledger = ledger
        self._world = world
        self._rules = rules
        self._workshop = Workshop(rules.limits, rules.settings)

    async def before(self, observation: Observation) -> tuple[Said, ...]:
        """What the pipeline says as a step begins."""
        if self._rules.settings.modules != "pipeline" or not self._ledger.lineage.current.modules:
            return ()
        return await asyncio.to_thread(self._pipeline(observation).before)

    async def screen(
        self, tool: str, arguments: JsonObject, actions: Sequence[str] | None
    ) -> tuple[Said, ...]:
        """What they say of a call before it runs. `actions` is None for a call that cannot act."""
        settings, workings = self._rules.settings, self._ledger.modules
        if settings.modules == "ignore" or workings.withheld >= settings.withholds:
            return ()
        modules = in_order(self._ledger.lineage.current)
        for module in (each for each in modules if each.module_class == "orchestration"):
            if why := _inapplicable(workings.outputs.get(module.id, {}), tool, actions or ()):
                return (Said(module=module.id, text=why, withheld=True),)
        looping = any(module.module_class == "loop" for module in modules)
        if actions is None or settings.modules != "pipeline" or not looping:
            return ()
        proposed: JsonObject = {"tool": tool, "actions": [*actions], "arguments": arguments}
        pipeline = self._pipeline(await self._world.look(False))
        return await asyncio.to_thread(pipeline.after, proposed, {**workings.outputs})

    async def call(self, module: Module, given: JsonObject) -> Said:
        """On the model's call. Raises `BadCallError`."""
        workings, most = self._ledger.modules, self._rules.settings.module_calls
        if workings.calls >= most:
            raise BadCallError(f"You have had the {most} module calls that one action allows. Act now.")
        if unknown := sorted(set(given) - set(module.takes)):
            takes = ", ".join(module.takes) or "nothing"
            raise BadCallError(
                f"Module {module.id} does not take {shorten(unknown[0], 60)}. It takes {takes}."
            )
        pipeline = self._pipeline(await self._world.look(False))
        args = pipeline.args(module, given, workings.outputs)
        if absent := lacking(module, args):
            needs = ", ".join(f"{name} ({module.takes[name]})" for name in absent)
            raise BadCallError(f"Module {module.id} cannot run without {needs}.")
        said = await asyncio.to_thread(pipeline.consult, module, args)
        # The model only asked, so there is nothing to withhold.
        verdict = {"withhold": said.withheld} if module.module_class == "loop" and not said.error else {}
        return said.model_copy(update={"withheld": False, "data": said.data | verdict})

    async def close(self) -> None:
        await asyncio.to_thread(self._workshop.close)

    def _pipeline(self, observation: Observation) -> Pipeline:
        ledger = self._ledger
        harness = ledger.lineage.current
        count = HISTORY if any("history" in each.takes for each in harness.modules.values()) else 1
        count = min(count, ledger.steps - ledger.episodes.steps)
        history = [*map(Past.of, ledger.last_steps(count))]
        objectives = [objective.text for objective in ledger.objectives]
        spent = ledger.presses - ledger.episodes.presses
        scene = Scene(self._rules.spec, harness, observation, history, objectives, ledger.present_step, spent)
        return Pipeline(self._workshop, scene, {**ledger.modules.carries})


def _inapplicable(output: JsonObject, tool: str, actions: Sequence[str]) -> str | None:
    """Only a call's first action is judged, since the list is of the present state."""
    for name, asked in (("tools", [tool] if tool != "call_module" else []), ("actions", actions[:1])):
        allowed = output.get(name)
        if asked and allowed and isinstance(allowed, list) and bare(asked[0]) not in map(bare, allowed):
            listed = shorten(", ".join(map(str, allowed)), 400)
            return f"{shorten(asked[0], 60)} does not apply now. These do: {listed}."
    return None


def bare(action: Json) -> str:
    """Tasks read actions leniently, so `[a1]` is not refused for being listed as `A1`."""
    return re.sub(r"[\s\[\](),'\"`]", "", str(action)).casefold()
