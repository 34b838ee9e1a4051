"""The settings of a sweep as a whole, `sweep.*`."""

from typing import Literal

from pydantic import Field

from ch_ray.values import Value

Inheritance = Literal["same", "new"]


class SweepSettings(Value):
    at_once: int = Field(1000, ge=1)
    """The most runs that play at one time."""
    usd: float | None = Field(None, ge=0)
    """No call starts once all the runs together have spent this. Raise it, and the sweep continues."""
    bootstrap_world: tuple[Inheritance, ...] = Field(("same",), min_length=1)
    """Whether a bootstrap run inherits from the run in its own world, from another seed's, or both."""
    most_runs: int = Field(10_000, ge=1)
    """The most runs that a grid may have."""
