"""Which checks an edit must pass. `harness=verified` turns on all that need no second model."""

from pydantic import Field

from ch_ray.journal.docket import KEPT_CASES
from ch_ray.models.settings import ModelSettings
from ch_ray.values import Value


class ChecksSettings(Value):
    trials: bool = False
    """A skill may declare `takes` and `examples`, and runs in a copy of the game before it lands."""
    snapshots: int = Field(2, ge=1, le=50)
    """A trial runs each example from this many recent moments."""
    cases: int = Field(3, ge=0, le=KEPT_CASES)
    """A trial repeats this many of a skill's latest calls that worked, and as many that failed."""
    templates: bool = False
    """The Refiner is shown skills of common kinds, to start from."""
    probation: bool = False
    """An edit is watched once it is in play, and rolled back if it clearly harms."""
    window: int = Field(10, ge=4, le=100)
    """In steps. An edit is watched for two windows, and a memory's confidence moves once in each."""
    evidence: bool = False
    """An edit's reasoning must cite steps that exist."""
    confidence: bool = False
    """A memory has a confidence from 1 to 5, which later play raises or lowers."""
    reviewer: ModelSettings | None = None
    """A model that reads the edits before they land, and may refuse any."""
    judge: ModelSettings | None = None
    """A model whose scores for the steps of each window are shown to the Refiner."""
    judged_steps: int = Field(5, ge=1)
    """The steps that one of the judge's scores covers."""
    agent: bool = True
    """The checks that are on apply to the agent's own edits too."""
