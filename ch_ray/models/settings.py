"""Which model plays a role, and how it is reached. Keys come from the environment, never from here."""

from typing import Literal

from pydantic import Field

from ch_ray.models.vllm.settings import ServerSettings
from ch_ray.values import UserPath, Value

Provider = Literal["gemini", "vertex", "openai", "anthropic", "local", "relay"]


class Price(Value):
    """Dollars per million tokens. A rate that is left out is the model's list price, where it has one."""

    input: float | None = Field(default=None, ge=0)
    """Prompt tokens that were not cached."""
    cached: float | None = Field(default=None, ge=0)
    """Prompt tokens read from the provider's cache. With no list price, the same as `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """Prompt tokens written to the provider's cache. With no list price, the same as `input`."""
    output: float | None = Field(default=None, ge=0)
    """Tokens written, thinking included."""


class ModelSettings(Value):
    provider: Provider = "local"
    """The API that the model speaks. `openai` is any OpenAI-style server; `local` is transformers."""
    name: str = ""
    """The provider's id for the model; for `local`, a name on Hugging Face or a folder."""
    adapter: Literal["shipped"] | UserPath | None = None
    """A folder of LoRA weights in peft's layout, such as `ch warmup` and `ch colearn` write; or `shipped`."""
    base_url: str | None = None
    """The server's address. By default, that in the provider's usual environment variable, or its own."""
    self_hosted: bool = False
    """The server is yours: it needs no key, and costs nothing unless `price` says so."""
    price: Price = Price()
    """Needed only for a paid model with no list price."""
    vision: bool = True
    """Whether the model is sent images."""
    terse: bool = False
    """Whether the model gets the short prompts, which suit a small model on a CPU."""
    context_tokens: int = Field(default=20_000, ge=256, le=10_000_000)
    """The conversation is compacted as it nears this size."""
    window_tokens: int | None = Field(default=None, ge=32)
    """A hard bound on prompt and reply together, local or vLLM. Past it, the conversation starts afresh."""
    max_output_tokens: int = Field(default=16_384, ge=16, le=1_000_000)
    """The longest reply, thinking included."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """By default none is sent, and a local model samples at 1."""
    thinking: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How hard the model thinks. By default none is sent; each model accepts only some levels."""
    timeout_seconds: float = Field(default=300.0, gt=0, le=86_400)
    """How long one attempt at a server may take."""
    rpm: float | None = Field(default=None, gt=0)
    """The most requests a minute to its provider, from all runs together. A 429 slows them in any case."""
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    """Where a local model runs. `auto` is a CUDA GPU if there is one, and otherwise the CPU."""
    threads: int | None = Field(default=None, ge=1, le=1024)
    """The CPU threads of a local model. By default, all the cores but one, up to 8."""
    cpu_bf16: bool = False
    """A local model computes in bf16 on an x86 CPU that has it, which is faster. Any other keeps fp32."""
    rendering: Literal["auto", "chat", "tokens"] = "auto"
    """What vLLM is sent: messages, or the `tokens` that the Learner trains on. `auto`: tokens to adapters."""
    serve: bool = False
    """With `model=vllm`, start the server beside the runs, supervise it, and stop it when they end."""
    server: ServerSettings = ServerSettings()

    @property
    def holds_weights(self) -> bool:
        """Whether it needs the Model actor, and its GPUs."""
        return self.provider == "local" or self.serve
