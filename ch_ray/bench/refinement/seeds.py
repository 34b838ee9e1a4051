"""A set: a working harness, and edits to it. A label is read by the benchmark alone."""

from importlib.resources import files
from typing import Literal

import yaml

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry, Memory, Prompt, Skill
from ch_ray.harness.value import Harness
from ch_ray.values import JsonObject, Value

SetName = Literal["first", "second"]


class Seed(Value):
    name: str
    kind: str
    after: str
    """It lands after the step in which the unedited harness reaches this milestone."""
    later: int = 0
    """Or this many steps on."""
    prompt: str | None = None
    skill: JsonObject | None = None
    memory: JsonObject | None = None
    action: Literal["add", "update", "delete"] = "update"

    def call(self, step: int) -> tuple[str, str, JsonObject]:
        """The pass, the tool and its arguments. Every edit gives the same reasoning."""
        reasoning = f"Step {step} shows the need."
        if self.prompt is not None:
            return "prompt", "process_prompt", {"text": self.prompt, "reasoning": reasoning}
        arguments: JsonObject = {"action": self.action, "entries": [self.skill or self.memory]}
        where = ("skills", "process_skill") if self.skill else ("memory", "process_memory")
        return *where, arguments | {"reasoning": reasoning}


class SeedSet(Value):
    worlds: tuple[int, ...]
    """The edits take turns among them."""
    prompt: str
    skills: tuple[Skill, ...]
    memories: tuple[Memory, ...]
    harmful: tuple[Seed, ...]
    good: tuple[Seed, ...]

    @property
    def harness(self) -> Harness:
        entries: tuple[Entry, ...] = (Prompt(text=self.prompt), *self.skills, *self.memories)
        return Harness().apply(map(Edit.put, entries))


def read_set(name: SetName) -> SeedSet:
    text = (files("ch_ray.bench.refinement") / "sets" / f"{name}.yaml").read_text("utf-8")
    return SeedSet.model_validate(yaml.safe_load(text))
