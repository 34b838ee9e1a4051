"""How `vllm serve` is started, where `model.serve` asks for it."""

from pydantic import Field

from ch_ray.values import Strings, Value

RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)
"""All that `--max-lora-rank` accepts."""


class ServerSettings(Value):
    command: Strings = ()
    """The `vllm` program. By default `$CH_VLLM`, or the one beside this Python, or that on the PATH."""
    rank: int = Field(default=16, ge=1, le=RANKS[-1])
    """The largest rank of an adapter that it takes. It rises to that of `model.adapter` or the Learner's."""
    adapters: int = Field(default=2, ge=1, le=256)
    """How many adapters can answer at once. Requests for others wait."""
    gpus: int = Field(default=1, ge=1, le=64)
    """How many GPUs the weights are split over."""
    memory: float = Field(default=0.9, gt=0, le=1)
    """The share of each GPU's memory that it takes."""
    arguments: Strings = ()
    """More flags for `vllm serve`, which win over those that ch gives."""
    start_seconds: float = Field(default=3600.0, gt=0, le=86_400)
    """How long it may take to answer for the first time, once the weights have been downloaded."""
    restarts: int = Field(default=3, ge=0, le=1000)
    """How often it is started again after a crash, with no reply in between."""
