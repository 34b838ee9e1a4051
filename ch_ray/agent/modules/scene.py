"""All that a module may take as `args`. It is what the player has seen and done, and nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ch_ray.envs.protocol import Observation, Place, Spec
from ch_ray.harness.entries import Module
from ch_ray.harness.value import Harness
from ch_ray.journal.steps import Step
from ch_ray.values import JsonObject

HISTORY = 50
_OF_MEMORIES = {"id", "title", "path", "content", "location", "coordinates", "tags", "importance", "source"}


class Past(NamedTuple):
    """A finished step."""

    place: Place
    screen_text: str
    """Like the place, as the step began."""
    actions: Sequence[str]
    result: str
    ok: bool

    @classmethod
    def of(cls, step: Step) -> "Past":
        outcomes = [called.outcome for called in step.own_calls]
        result, ok = (outcomes[-1].text, outcomes[-1].ok) if outcomes else ("", False)
        return cls(step.place, step.screen_text, step.inputs, result, ok)

    def as_json(self) -> JsonObject:
        return {**self._asdict(), "place": self.place._asdict(), "actions": [*self.actions]}


@dataclass(frozen=True)
class Scene:
    spec: Spec
    harness: Harness
    observation: Observation
    history: Sequence[Past]
    """Of this episode, like `spent`."""
    objectives: Sequence[str]
    step: int
    spent: int

    def args(self, module: Module, given: Mapping[str, Any]) -> JsonObject:
        """Only those that it takes are worked out. One that nobody gives is null."""
        return {
            name: given[name] if name in given else _READERS[name](self) if name in _READERS else None
            for name in module.takes
        }


_READERS: dict[str, Callable[[Scene], Any]] = {
    "place": lambda scene: scene.observation.place._asdict(),
    "text": lambda scene: scene.observation.text,
    "brief": lambda scene: scene.observation.brief,
    "screen_text": lambda scene: scene.observation.screen_text,
    "landmarks": lambda scene: [
        {"kind": kind, **place._asdict()} for kind, place in scene.observation.landmarks
    ],
    "state": lambda scene: scene.observation.state,
    "map": lambda scene: scene.observation.map,
    "last": lambda scene: scene.history[-1].as_json() if scene.history else None,
    "history": lambda scene: [past.as_json() for past in scene.history],
    "memories": lambda scene: [
        memory.model_dump(mode="json", include=_OF_MEMORIES)
        for _, memory in sorted(scene.harness.memories.items())
    ],
    "objectives": lambda scene: [*scene.objectives],
    "task": lambda scene: scene.spec.model_dump(mode="json"),
    "step": lambda scene: scene.step,
    "spent": lambda scene: scene.spent,
}
PROVIDED = (*_READERS, "outputs", "carry", "proposed")
"""Any other name is for the model to fill in when it calls the module."""
