"""The settings of `ch warmup` and `ch colearn`, beside those of the student's runs."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ch_ray.colearn.training import LoraSettings, Shape, TrainSettings
from ch_ray.colearn.warmup.settings import WarmupSettings
from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.rubric import Weights
from ch_ray.values import Value


class LoopSettings(Value):
    iterations: int = Field(20, ge=0, le=9999)
    """Of playing, scoring, relabelling and training. Raise it, and the same folder continues."""
    steps: int = Field(256, ge=1)
    """K: the steps that each run plays in an iteration."""
    students: Literal["each", "one"] = "each"
    """Whether each seed trains a student of its own, or all feed one."""
    shards: int | None = Field(10, ge=1)
    """How many of the latest iterations' lessons are trained on. Unset, all are."""
    held_out: float = Field(0.1, ge=0, lt=1)
    """The share of the lessons that is never trained on, and decides whether an update is rolled back."""
    keep: bool = True
    """The student's own replies are lessons too, where no window that holds them is low."""
    warm_up: bool = True
    """Begin with a warm-up, if `warmup.runs` or `demonstrations.worlds` gives it anything to learn from."""
    reset: bool = False
    """A control: each iteration begins the game again. The harness and the weights still carry over."""
    offline: bool = False
    """A control: the oracle plays in the student's place, and each of its steps is a label."""
    take_turns: bool = False
    """The student's weights and the Learner's are never in memory together, so that one GPU serves both."""
    device: str | None = Field(None, pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    """Where the Learner trains, if not on `model.device`. With `cluster=attach`, Ray chooses."""


class StaffSettings(Value):
    model: ModelSettings | None = None
    """Unset, Lantern's oracle does the work."""
    actors: int = Field(1, ge=1, le=64)
    """The size of its pool. Each run is served by one of them."""
    at_once: int = Field(8, ge=1)
    """The most calls to its model that one actor has in flight."""
    tries: int = Field(3, ge=1, le=10)
    """How often its model is asked, while the answers cannot be read."""
    usd: float | None = Field(5.0, ge=0)
    """No call to its model starts once this is spent, for all the students together."""


class JudgeSettings(StaffSettings):
    form: Literal["pairwise", "rubric"] = "pairwise"
    """Whether the state after a window is compared with the one before, or its steps get four marks."""
    window: int = Field(8, ge=1, le=256)
    """The steps that are scored together."""
    stride: int = Field(8, ge=1)
    """The steps from one window to the next."""
    threshold: float = Field(0.75, ge=0)
    """A window that scores less is low, and its steps are relabelled. Above 1, all are."""
    weights: Weights = Weights()
    still_steps: int = Field(5, ge=1, le=256)
    """A window stands still if neither place nor text changed in this many steps up to its end."""
    still_factor: float = Field(0.2, ge=0, le=1)
    """What its score is then multiplied by, however well the student talks."""

    @model_validator(mode="after")
    def _leaves_no_gap(self) -> Self:
        if self.stride > self.window:
            raise ValueError("judge.stride is above judge.window, so some steps would never be scored")
        return self


class TeacherSettings(StaffSettings):
    student: bool = False
    """A control: the student, with its live adapter, is its own teacher. `teacher.model=student` sets it."""
    within_sight: bool = False
    """The oracle labels a walk only once the student has seen its goal. Until then it could only guess."""
    alternatives: int = Field(8, ge=2, le=128)
    """With `train.loss=distill`, the samples from which a vLLM teacher's probabilities are taken."""


class DemonstrationSettings(Value):
    worlds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = ()
    """The oracle plays these worlds of Lantern in the student's harness, and the warm-up learns from it."""
    steps: int = Field(500, ge=1)
    """How many steps it plays in each."""


class TrainingSettings(Value):
    colearn: LoopSettings = LoopSettings()
    judge: JudgeSettings = JudgeSettings()
    teacher: TeacherSettings = TeacherSettings()
    demonstrations: DemonstrationSettings = DemonstrationSettings()
    lora: LoraSettings = LoraSettings()
    train: TrainSettings = TrainSettings()
    warmup: WarmupSettings = WarmupSettings()
    shape: Shape | None = None

    @property
    def warms_up(self) -> bool:
        return self.colearn.warm_up and bool(self.warmup.runs or self.demonstrations.worlds)

    @property
    def staff_models(self) -> list[ModelSettings]:
        """Those that the judge and the teacher will call."""
        models = (self.judge.model, self.teacher.model) if self.colearn.iterations else ()
        return [model for model in models if model]
