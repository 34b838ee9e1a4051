"""What a tool is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from pydantic import ConfigDict, Field

from ch_ray.agent.protocols import Desk, Site
from ch_ray.agent.schema import object_schema
from ch_ray.agent.settings import AgentSettings
from ch_ray.envs.protocol import Spec
from ch_ray.harness.entries import Kind, checked_fields
from ch_ray.journal.events import Outcome
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.values import JsonObject, Value

D_contra = TypeVar("D_contra", bound=Desk, contravariant=True)


class BadCallError(Exception):
    """The call changed nothing. The message goes to the model, and says what to do instead."""


@dataclass(frozen=True)
class Rules:
    """What holds for every call of a run."""

    spec: Spec
    settings: AgentSettings
    limits: SandboxSettings
    frozen: bool = False
    """Nobody may edit the harness."""
    mark: str = ""
    """Goes into new ids, where other runs add entries to the same harness."""
    typed: bool = False
    """Models may declare a skill's `takes` and `examples`."""

    def withheld(self, kind: Kind) -> tuple[str, ...]:
        """The fields that no model is offered."""
        return () if self.typed and kind == "skill" else checked_fields(kind)

    @property
    def offered(self) -> tuple[str, ...]:
        """The names of the agent's tools."""
        names: tuple[str, ...] = tuple(dict.fromkeys(self.settings.tools))
        if self.spec.kind == "game":
            return names
        return tuple("act" if name == "press_buttons" else name for name in names if name != "get_map_data")


class Tool(Value, Generic[D_contra]):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: ClassVar[str]
    reasoning: str = Field("", description="Why, in a sentence.")

    @classmethod
    def parameters(cls, rules: Rules) -> JsonObject:
        return object_schema(cls)

    def actions(self, rules: Rules) -> Sequence[str] | None:
        """Those that it is known to take. None for a tool that never acts. Raises `BadCallError`."""
        return None

    async def run(self, desk: D_contra, site: Site, rules: Rules) -> Outcome:
        """Changes the harness and objectives only through its outcome. Raises `BadCallError`."""
        raise NotImplementedError
