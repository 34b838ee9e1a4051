"""Where a harness starts, and how large it may grow."""

from pydantic import Field

from ch_ray.values import Value


class HarnessSettings(Value):
    name: str = "continual"
    """The condition's label in reports. It selects nothing by itself."""
    start: str | None = "blank"
    """The shipped bundle that is version 0, where there is no `bootstrap`."""
    frozen: bool = False
    """Nobody may edit it."""
    share: str | None = Field(None, pattern=r"^[A-Za-z0-9][\w.-]{0,79}$")
    """In a sweep, runs with the same name here commit to one lineage, and are not independent."""
    bundle_mb: int = Field(64, ge=1)
    """The largest size of a bundle, unpacked."""
    entry_kb: int = Field(64, ge=1)
    """The largest size of the prompt, and of any one entry."""
    entries: int = Field(10_000, ge=1)
    """The most skills, sub-agents, memories and modules together."""
