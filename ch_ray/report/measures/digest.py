"""All that figures and tables need of one run. It has no text or frames, and does not grow with the steps."""

from pydantic import Field

from ch_ray.harness.edits import Author
from ch_ray.harness.entries import Kind
from ch_ray.journal.events import Role, State
from ch_ray.models.protocol import Usage
from ch_ray.values import JsonObject, Value


class Arrival(Value):
    """At a milestone. Dollars and calls are those of every role, to the end of that step."""

    name: str
    step: int
    presses: int
    usd: float
    calls: int
    trial_presses: int = 0
    """Made in copies of the game before it, and not among `presses`."""


class Bill(Value):
    calls: int = 0
    usage: Usage = Usage()
    usd: float = 0.0
    undiscounted: float | None = 0.0
    """With every prompt token at the full rate. None if that rate is not known."""
    quarter: float | None = 0.0
    """With cached tokens at a quarter of that rate, as in the paper."""

    def __add__(self, other: "Bill") -> "Bill":
        return Bill(
            calls=self.calls + other.calls,
            usage=self.usage + other.usage,
            usd=self.usd + other.usd,
            undiscounted=_both(self.undiscounted, other.undiscounted),
            quarter=_both(self.quarter, other.quarter),
        )


class EntryUse(Value):
    """One entry, over all its versions."""

    kind: Kind
    id: str
    edits: int
    """By the agent, its sub-agents, the Refiner or a person."""
    calls: int
    """For a memory, the times that it was put before a model."""
    clean: int
    """The calls that ended with no error."""
    stood: int
    """The clean calls after which it went unedited for five steps."""
    inherited: int
    """The calls that went to it while it was an inherited entry."""
    presses: int


class Handoffs(Value):
    count: int
    clean: int
    turns: int
    advanced: int
    """Those with a milestone in their own step or the ten after."""


class Revision(Value):
    """Of a sub-agent's instructions."""

    version: int
    step: int
    text_hash: str


class Digest(Value):
    game: str
    """Or the task."""
    title: str
    model: str
    harness: str
    seed: int
    world: int
    share: str | None
    count_from: str | None
    experiment: JsonObject
    """The other settings that make it the experiment that it is, by their dotted names."""
    state: State | None
    """None if the journal has no end."""
    reason: str
    hand_edited: bool
    forked: bool
    bootstrapped: bool
    warnings: tuple[str, ...]

    steps: int
    presses: int
    seconds: float
    milestones: tuple[str, ...]
    arrivals: tuple[Arrival, ...]
    bills: dict[Role, Bill]
    """A fork's include the steps that it took over."""
    entries: tuple[EntryUse, ...]
    authors: dict[Author, int]
    """Their edits."""
    handoffs: Handoffs
    revisions: dict[str, tuple[Revision, ...]]

    stride: int
    """The steps in a bin of the two below: a power of ten."""
    edits: dict[Kind, dict[int, int]]
    walks: dict[int, int]
    """Calls of navigation skills."""
    trial_presses: int = 0
    verdicts: dict[str, int] = Field(default_factory=dict)
    score: float | None = None
    """Of a task."""
    inherits_handwork: bool = False
    inherited_hash: str | None = None
    """Of the harness that a bootstrap run began from."""
    sources: dict[str, str] = Field(default_factory=dict)
    """The version of each file of the user's that it played or began from, by the file's name."""

    @property
    def bill(self) -> Bill:
        return sum(self.bills.values(), Bill())


def _both(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one + other
