"""What training and serving a student will need, worked out before any weights are loaded."""

from typing import NamedTuple

from ch_ray.colearn.training import LoraSettings, PassSettings, Shape
from ch_ray.errors import RunError, UsageError
from ch_ray.models.local.files import is_here
from ch_ray.models.settings import ModelSettings

_RUNTIME = {"CPU": 0.75e9, "GPU": 1e9}
"""Python with torch and transformers; or CUDA's context and workspaces."""
_SLACK = 1.4
"""What an allocator holds beyond the activations that are alive."""
_REPLY_SHARE = 0.25
"""Of a pass's tokens, where many short lessons share it."""


class Memory(NamedTuple):
    """In bytes."""

    device: str
    tokens: int
    """In the longest pass."""
    weights: float
    lora: float
    """Its weights and their gradients."""
    optimiser: float
    activations: float
    server: float
    """The least that the student's own process needs: weights, two adapters and one conversation."""

    @property
    def learner(self) -> float:
        return _RUNTIME[self.device] + self.weights + self.lora + self.optimiser + self.activations

    def lines(self, *, take_turns: bool = False, serves: bool = True) -> list[str]:
        """Without `serves`, no student plays."""
        parts = (
            f"weights {_size(self.weights)}, LoRA {_size(self.lora)}, optimiser {_size(self.optimiser)}, "
            f"activations {_size(self.activations)} at {self.tokens:,} tokens"
        )
        learner = f"Learner     about {_size(self.learner)} of {self.device} memory: {parts}"
        if not serves:
            return [learner]
        both = max(self.learner, self.server) if take_turns else self.learner + self.server
        how = "since they take turns" if take_turns else "if they share a device"
        return [
            learner,
            f"Student     at least {_size(self.server)}",
            f"Together    {_size(both)}, {how}",
        ]


def estimate_memory(
    model: ModelSettings, lora: LoraSettings, train: PassSettings, shape: Shape | None = None
) -> Memory | None:
    """From the model's config if it is on this machine, or else `shape`, or else the config on the Hub.

    None if there is none of them. Raises `UsageError` for LoRA settings that the config does not fit.
    """
    from ch_ray.colearn.learning.sizing import has_gpu, measure

    if shape and not is_here(model.name, weights=False):
        trained = _lora_parameters(shape, lora)
    else:
        try:
            shape, trained = measure(model, lora)
        except RunError as error:
            if isinstance(error, UsageError) and is_here(model.name, weights=False):
                raise
            return None
    # A model that vLLM serves is meant for a GPU, wherever the dry run is made.
    automatic = model.device == "auto" and (model.provider != "local" or has_gpu())
    gpu = automatic or model.device.startswith("cuda")
    longest = min(train.max_tokens, model.context_tokens * 3 // 2 + model.max_output_tokens)
    tokens, element = max(longest, train.pass_tokens), 2 if gpu else 4
    replies = min(max(model.max_output_tokens, _REPLY_SHARE * train.pass_tokens), tokens)
    # The logits, their log-softmax and its gradient are in fp32.
    activations = tokens * element * _kept_a_token(shape, lora, gpu=gpu) + replies * shape.vocabulary * 12
    device, weights = "GPU" if gpu else "CPU", shape.billions * 1e9 * element
    cache = longest * shape.layers * 2 * shape.keys * element
    # On a CPU an adapter is merged into a copy of the weights that it touches.
    adapter = trained * element if gpu else weights * _adapted(shape, lora) / shape.layers
    server = _RUNTIME[device] + weights + 2 * adapter + cache
    return Memory(device, tokens, weights, trained * 8, trained * 8, activations * _SLACK, server)


def _kept_a_token(shape: Shape, lora: LoraSettings, *, gpu: bool) -> int:
    """The numbers that the backward pass needs. With checkpoints: each block's input, and one whole block."""
    block = 4 * shape.hidden + 4 * shape.queries + 4 * shape.intermediate + 7 * lora.rank
    return _adapted(shape, lora) * (shape.hidden if gpu else block) + (2 if gpu else 1) * block


def _adapted(shape: Shape, lora: LoraSettings) -> int:
    return min(lora.layers or shape.layers, shape.layers)


def _lora_parameters(shape: Shape, lora: LoraSettings) -> int:
    """For a block of the usual seven linear layers."""
    widths = dict.fromkeys(("q_proj", "o_proj"), shape.queries) | dict.fromkeys(
        ("k_proj", "v_proj"), shape.keys
    )
    widths |= dict.fromkeys(("gate_proj", "up_proj", "down_proj"), shape.intermediate)
    sides = sum(shape.hidden + widths.get(name, shape.hidden) for name in lora.targets or widths)
    return lora.rank * sides * _adapted(shape, lora)


def _size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{size / 1e6:.0f} MB"
