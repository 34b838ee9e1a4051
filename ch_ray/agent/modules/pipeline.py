"""Modules in their order, each given what those before it said. Nothing here knows of a journal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from ch_ray.agent.modules.scene import PROVIDED, Scene
from ch_ray.agent.modules.workshop import ModuleError, Workshop
from ch_ray.harness.entries import Module, ModuleClass
from ch_ray.harness.value import Harness
from ch_ray.journal.patches import changes
from ch_ray.journal.said import Said
from ch_ray.values import Json, JsonObject, nearest, shorten


def in_order(harness: Harness) -> list[Module]:
    classes = get_args(ModuleClass)
    return sorted(
        harness.modules.values(),
        key=lambda each: (classes.index(each.module_class), -each.importance, each.id),
    )


def lacking(module: Module, args: JsonObject) -> list[str]:
    """The args without which it does not apply."""
    return [
        name
        for name, kind in module.takes.items()
        if args.get(name) is None and kind != "any" and not kind.endswith("?")
    ]


@dataclass(frozen=True)
class Pipeline:
    """It blocks while the sandbox works."""

    workshop: Workshop
    scene: Scene
    carries: Mapping[str, Json]

    def before(self) -> tuple[Said, ...]:
        """What the first five classes say before the model chooses."""
        modules = (each for each in in_order(self.scene.harness) if each.module_class != "loop")
        return self._through(modules, {}, {})

    def after(self, proposed: JsonObject, outputs: Mapping[str, JsonObject]) -> tuple[Said, ...]:
        """What the loop modules say of its choice, up to the first that withholds it."""
        modules = (each for each in in_order(self.scene.harness) if each.module_class == "loop")
        return self._through(modules, {"proposed": proposed}, outputs)

    def args(self, module: Module, given: JsonObject, outputs: Mapping[str, JsonObject]) -> JsonObject:
        return self.scene.args(
            module, {**given, "outputs": {**outputs}, "carry": self.carries.get(module.id)}
        )

    def consult(self, module: Module, args: JsonObject) -> Said:
        try:
            data = {**(self.workshop.run(module, args) or {})}
        except ModuleError as error:
            return Said(module=module.id, error=str(error))
        old = self.carries.get(module.id)
        carry = changes(old, data.pop("carry", old))
        text, withheld = str(data.pop("text", None) or "").strip(), bool(data.pop("withhold", None))
        if module.module_class == "orchestration" and not text:
            lists = {name: data.get(name) for name in ("actions", "tools")}
            text = " ".join(
                f"The {name} that apply now: {shorten(', '.join(map(str, each)), 400)}."
                for name, each in lists.items()
                if each and isinstance(each, list)
            )
        return Said(module=module.id, text=text, data=data, carry=tuple(carry), withheld=withheld)

    def _through(
        self, modules: Iterable[Module], given: JsonObject, earlier: Mapping[str, JsonObject]
    ) -> tuple[Said, ...]:
        sayings, outputs = [], {**earlier}
        state = self.scene.observation.state
        for module in (each for each in modules if all(state.get(key) is not None for key in each.needs)):
            args = self.args(module, given, outputs)
            absent = lacking(module, args)
            if unknown := next((name for name in absent if name not in PROVIDED), None):
                error = f"It takes `{unknown}`, which only a model can give (agent.modules=call)."
                said = Said(module=module.id, error=error + nearest(unknown, PROVIDED))
            elif absent:
                continue
            else:
                said = self.consult(module, args)
            if said.output:
                outputs[module.id] = said.output
            if said != Said(module=module.id):
                sayings.append(said)
            if said.withheld:
                break
        return tuple(sayings)
