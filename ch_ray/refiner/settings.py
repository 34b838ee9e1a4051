"""When the Refiner runs, and with what."""

from typing import Literal, get_args

from pydantic import Field

from ch_ray.models.settings import ModelSettings
from ch_ray.values import UserPath, Value

PassName = Literal["prompt", "subagents", "skills", "memory"]
MODEL_FREE_NOTICE = (
    "The Refiner uses no model: rules note doors, dead ends and dialogue, and make macros. "
    "`ch view example` shows what a capable Refiner does."
)


class TidySettings(Value):
    enabled: bool = False
    """Merge near-duplicates, retire what is unused, protect proven entries, and hold a token budget."""
    tokens: int = Field(24_000, ge=256)
    """The budget of the playbook and of all entries that play has written, code included."""
    unused_steps: int = Field(300, ge=1)
    """A skill or sub-agent that has never worked is retired after this long without a call."""
    proven_calls: int = Field(2, ge=1)
    """One that has worked this often, and in most of its calls, is mended and not replaced."""


class TimingSettings(Value):
    enabled: bool = False
    """Refine on a stall, a defeat or a new area, and less often than `refiner.every` while all goes well."""
    stall: int = Field(20, ge=1)
    """This many steps with no new cell or text are a stall."""
    gap: int = Field(10, ge=1)
    """The fewest steps between two refinements by a model, unless `refiner.every` is less."""
    slowest: int = Field(4, ge=1)
    """While all goes well, the wait is this many times `refiner.every`."""


class FitSettings(Value):
    enabled: bool = False
    """Give the model less or more harness, by how its calls and edits fare."""
    ceiling: Literal["full", "expert"] = "full"
    """The most that it may get: `agent.tools`, or those and the expert's bundle."""
    steps: int = Field(20, ge=1)
    """How many steps it is judged on."""
    failing: float = Field(0.4, gt=0, le=1)
    """The share of those with a bad call or none, at which it gets less."""
    retry_steps: int = Field(200, ge=1)
    """What was taken away is offered again after this long, and twice as long after each failure."""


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

    @property
    def model_makes_passes(self) -> bool:
        """Only then is there a Refiner actor. The rules and the baselines work beside the Runner."""
        return self.needs_a_model and self.method == "passes"

    def round_after(self, step: int) -> int | None:
        """The number of the refinement that follows this step, if one does."""
        rounds, rest = divmod(step - self.warmup, self.every)
        return rounds + 1 if self.enabled and step >= self.warmup and not rest else None
