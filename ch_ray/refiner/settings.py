"""When the Refiner runs, and with what."""

from typing import Literal, get_args

from pydantic import Field

from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.upkeep import FitSettings, TidySettings, TimingSettings
from ch_ray.values import UserPath, Value

PassName = Literal["prompt", "subagents", "skills", "memory"]


class GepaSettings(Value):
    rollouts: int = Field(24, ge=1)
    """How many GEPA gets. After the last, its best prompt plays on with no more resets."""
    batch: int = Field(2, ge=1)
    """The rollouts by which it scores one prompt."""


class RefinerSettings(Value):
    enabled: bool = True
    """Whether there is a Refiner."""
    method: Literal["passes", "reflexion", "gepa"] = "passes"
    """The paper's four passes, or a baseline."""
    passes: tuple[PassName, ...] = get_args(PassName)
    """Leave one out, and the Refiner cannot edit that part of the harness."""
    reflections: int = Field(3, ge=1)
    """How many Reflexion keeps."""
    gepa: GepaSettings = GepaSettings()
    warmup: int = Field(25, ge=1)
    """W: the first refinement follows this step."""
    every: int = Field(50, ge=1)
    """F: the steps between refinements, and the window that each reads."""
    lag: int = Field(0, ge=0)
    """How many steps the agent plays on before the edits land. 0 is the paper's."""
    turns: int = Field(6, ge=1)
    """The most replies in one pass. A terse model has one."""
    review: bool = False
    """Its edits wait in `ch harness review` for a person's verdict, while the agent plays on."""
    demo: UserPath | None = None
    """A recorded run, such as one of `ch play`, that it is shown as a demonstration."""
    model: ModelSettings | None = None
    """By default, the agent's."""
    model_free: bool = False
    """Rules write its edits, unless `refiner.model` names a model."""
    strict_signatures: bool = False
    """It is told only of failures that still hold the player up."""
    tidy: TidySettings = TidySettings()
    timing: TimingSettings = TimingSettings()
    fit: FitSettings = FitSettings()

    @property
    def needs_a_model(self) -> bool:
        return self.enabled and not self.needs_no_model

    @property
    def needs_no_model(self) -> bool:
        return self.enabled and self.model_free and self.model is None and self.method == "passes"

    def round_after(self, step: int) -> int | None:
        """The number of the refinement that follows this step, if one does."""
        rounds, rest = divmod(step - self.warmup, self.every)
        return rounds + 1 if self.enabled and step >= self.warmup and not rest else None
