"""Settings: how large a harness may grow, when it is refined, and how much of it a model gets."""

from typing import Literal

from pydantic import Field

from ch_ray.values import Value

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
