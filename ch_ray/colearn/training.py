"""How the weights are trained. The defaults are the paper's, but for the rank."""

from typing import Literal

from pydantic import Field

from ch_ray.values import Strings, Value


class LoraSettings(Value):
    rank: int = Field(16, ge=1, le=4096)
    """The paper's is 256."""
    alpha: float | None = Field(None, gt=0)
    """The update is scaled by alpha / rank. By default alpha is the rank, as in the paper."""
    targets: Strings = ()
    """The linear layers to adapt, such as `[q_proj,v_proj]`. By default, all those of the language model."""
    layers: int | None = Field(None, ge=1)
    """Adapt only this many of the top layers. Those below then need no backward pass."""


class GuardSettings(Value):
    """When an update is clearly worse on the held-out lessons."""

    enabled: bool = True
    """Whether such an update is rolled back. It is measured in any case."""
    loss_rise: float = Field(0.25, ge=0)
    """The loss rose by this share, and by more than twice its standard error."""
    format_drop: float = Field(0.2, gt=0, le=1)
    """The share of well-formed calls, written with no grammar, fell by this much and by at least two."""
    probes: int = Field(16, ge=0)
    """How many held-out prompts are answered for that."""


class PassSettings(Value):
    """What every kind of training has in common."""

    clip: float = Field(0.3, gt=0)
    """The largest norm of a step's gradient."""
    weight_decay: float = Field(0.001, ge=0)
    """AdamW's."""
    schedule: Literal["cosine", "constant"] = "cosine"
    """How the rate goes on after the ramp, within one update."""
    ramp: float = Field(0.03, ge=0, le=1)
    """The share of the steps over which the rate climbs from nothing."""
    max_tokens: int = Field(8192, ge=32)
    """The training length. A longer lesson is counted and left out, and never cut."""
    pass_tokens: int = Field(1024, ge=1)
    """About how many tokens share a forward pass. It changes memory and speed, and not the gradient."""
    guard: GuardSettings = GuardSettings()


class TrainSettings(PassSettings):
    loss: Literal["hard", "weighted", "distill"] = "hard"
    """On each lesson's reply; the same, weighted by its reward; or on the teacher's distribution."""
    epochs: int = Field(3, ge=0)
    """Passes over the lessons."""
    rate: float = Field(5e-6, gt=0)
    """The highest learning rate."""
    batch: int = Field(4, ge=1)
    """The distinct prompts in one step. Lessons with the same prompt count as one, with their weights."""
    max_steps: int | None = Field(None, ge=0)
    """End an update after this many steps, whatever `epochs` says."""


class GrpoSettings(PassSettings):
    steps: int = Field(590, ge=0)
    """With 0, the warm-up ends after SFT."""
    states: int = Field(8, ge=1)
    """The prompts in one step."""
    group: int = Field(4, ge=2)
    """The replies sampled for each, with no grammar."""
    rate: float = Field(1e-6, gt=0)
    """The highest learning rate."""
    beta: float = Field(0.04, ge=0)
    """The weight of the KL divergence from the SFT model."""
    temperature: float = Field(0.9, gt=0, le=2)
    """Too low, and a group's replies are all alike and teach nothing."""
    action: float = Field(0.6, ge=0)
    """The reward for the action that the trajectory took."""
    format: float = Field(0.4, ge=0)
    """The reward for a well-formed call."""


class Shape(Value):
    """A model's sizes, for `--dry-run` where its config.json is not at hand. Training never reads them."""

    billions: float = Field(gt=0)
    """Of parameters, all experts, embeddings and towers included."""
    layers: int = Field(ge=1)
    """The language model's blocks."""
    hidden: int = Field(ge=1)
    """The width of a block's input."""
    intermediate: int = Field(ge=1)
    """The width inside its MLP."""
    queries: int = Field(ge=1)
    """Its attention's heads, times their width."""
    keys: int = Field(ge=1)
    """The same for its key heads."""
    vocabulary: int = Field(ge=1)
    """Tokens."""
