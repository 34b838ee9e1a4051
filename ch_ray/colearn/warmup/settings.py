"""What the warm-up learns from, and how. The defaults are the paper's and its authors'."""

from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter

from ch_ray.colearn.training import GrpoSettings, TrainSettings
from ch_ray.examples import is_example
from ch_ray.values import Listed, UserPath, Value

_PATH = TypeAdapter(UserPath)


def _run(text: str) -> str:
    return text if is_example(text) else _PATH.validate_python(text)


class FilterSettings(Value):
    """None applies to the oracle's play."""

    milestones: int = Field(3, ge=0)
    """A run must reach this many, or all that it had ahead of it."""
    silent: float = Field(0.3, ge=0, le=1)
    """The largest share of a run's steps that may have no call."""
    stuck: int = Field(50, ge=1)
    """The most steps in a row in which a run may do the same thing."""
    repeats: int = Field(3, ge=0)
    """A step is dropped if one of this many before it saw the same and did the same."""
    undone: int = Field(5, ge=0)
    """A move is dropped if the player is back within this many steps, with nothing read or reached."""
    reasoning: int = Field(80, ge=0)
    """A step with fewer characters of reasoning is dropped, if most have more and the student writes any."""


class SftSettings(TrainSettings):
    epochs: int = Field(1, ge=0)
    """Passes over the lessons."""
    rate: float = Field(2e-5, gt=0)
    """The highest learning rate."""


class WarmupSettings(Value):
    runs: Annotated[tuple[Annotated[str, Field(min_length=1), AfterValidator(_run)], ...], Listed] = ()
    """Runs and sweeps, whoever played them, or `example`."""
    held_out: float = Field(0.1, ge=0, lt=1)
    """The share of the lessons that is never trained on."""
    filters: FilterSettings = FilterSettings()
    sft: SftSettings = SftSettings()
    grpo: GrpoSettings = GrpoSettings()
