"""What the Learner trains on, and what it reports."""

from typing import NamedTuple

from pydantic import Field

from ch_ray.colearn.training import GrpoSettings, TrainSettings
from ch_ray.models.protocol import Adapter, Assistant, Request
from ch_ray.values import Value


class Alternative(NamedTuple):
    reply: Assistant
    probability: float


class Lesson(Value):
    request: Request
    """Exactly what the student was sent, or would be."""
    reply: Assistant
    reward: float = Field(1.0, ge=0, le=1)
    """Of this reply. Only reward weighting reads it."""
    alternatives: tuple[Alternative, ...] = ()
    """The teacher's distribution over replies, where it gives one. Only distillation reads it."""


class Work(Value):
    """One update, from a checkpoint into the next. The same work gives the same weights."""

    lessons: tuple[Lesson, ...]
    held_out: tuple[Lesson, ...] = ()
    start: Adapter | None = None
    """Its optimiser goes on too, if it has one. With none, a new LoRA is begun."""
    into: Adapter
    """Its folder appears whole, once training is done."""
    seed: int = 0
    backup: str | None = None
    """An address that outlives this machine, where the state under way is kept too. The caller deletes it."""


class Course(Work):
    """Supervised."""

    settings: TrainSettings = TrainSettings()


class Practice(Work):
    """Offline GRPO: each lesson's reply is the action to match, and `start` is the reference."""

    settings: GrpoSettings = GrpoSettings()


class Exam(Value):
    lessons: int
    loss: float
    """In nats a token of the replies."""
    well_formed: float | None = None
    """The share of the probes that got a well-formed call, greedily and with no grammar."""


class Update(Value):
    adapter: Adapter
    lessons: int = 0
    """Those trained on."""
    distinct: int = 0
    """Their prompts."""
    too_long: int = 0
    """Left out."""
    unsayable: int = 0
    """Left out, since the student's grammar does not allow the reply."""
    steps: int = 0
    tokens: int = 0
    """Those that were read in training, once common prefixes were merged."""
    losses: tuple[float, ...] = ()
    """One for each step."""
    rewards: tuple[float, ...] = ()
    """In GRPO, the mean of each step."""
    before: Exam | None = None
    after: Exam | None = None
    worse: str | None = None
    """Why the update is clearly worse. To roll it back, go on from its start."""
    seconds: float = 0.0

    @property
    def placeless(self) -> "Update":
        """To be stored in a folder that may move."""
        return self.model_copy(update={"adapter": Adapter(name=self.adapter.name, folder="")})
