"""A conversation with a model, in no provider's format."""

from typing import Annotated, Literal, Protocol

from pydantic import Field

from ch_ray.errors import RunError
from ch_ray.values import Json, JsonObject, Value


class ToolSpec(Value):
    name: str
    description: str
    parameters: JsonObject
    """A JSON schema of an object, with no references."""


class Call(Value):
    id: str
    name: str
    arguments: str
    """As the model wrote them: JSON text if all went well, but not checked."""


class User(Value):
    role: Literal["user"] = "user"
    text: str
    image: bytes | None = None
    """A PNG."""


class Assistant(Value):
    role: Literal["assistant"] = "assistant"
    text: str = ""
    calls: tuple[Call, ...] = ()
    opaque: Json = None
    """What its provider wants back unchanged, such as thought signatures."""


class Result(Value):
    """The answer to one call. An assistant's calls are each answered, in order, before anything else."""

    role: Literal["result"] = "result"
    call_id: str
    name: str
    text: str


Message = Annotated[User | Assistant | Result, Field(discriminator="role")]


class Adapter(Value):
    """One version of a model's LoRA weights. Other weights never get its name or its folder."""

    name: str
    folder: str
    """In peft's layout, on a disk that the model's process or server reads."""


class Request(Value):
    """Its messages begin with a `User` and never end with an `Assistant`."""

    system: str
    tools: tuple[ToolSpec, ...] = ()
    messages: tuple[Message, ...] = ()
    seed: int = 0
    """Below 2**31."""
    must_call: bool = False
    """A reply with no call would be wasted. A provider that constrains its replies rules one out."""
    adapter: Adapter | None = None
    """The weights that are to answer. They are loaded when they are first named."""
    alternatives: int = Field(default=0, ge=0, le=128)
    """How many samples to draw for `Reply.alternatives`. Only vLLM does; others give one reply."""


class Usage(Value):
    input: int = 0
    """Every token of the prompt, the cached ones included."""
    cached: int = 0
    output: int = 0
    """Every token written, thinking included."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input=self.input + other.input,
            cached=self.cached + other.cached,
            output=self.output + other.output,
        )


Flaw = Literal["empty", "blocked", "truncated", "malformed", "overflow"]


class Reply(Value):
    message: Assistant
    usage: Usage = Usage()
    usd: float = 0.0
    model: str = ""
    """The model and version that answered, as the provider names them."""
    flaw: Flaw | None = None
    """Why the reply is not a whole one. It is paid for all the same. `overflow`: the request was too long."""
    adapter: str = ""
    """The name of the adapter that answered."""
    alternatives: tuple[tuple[Assistant, float], ...] = ()
    """Where they were asked for: distinct replies with their probabilities, which fall and sum to 1."""


class Model(Protocol):
    async def reply(self, request: Request) -> Reply:
        """Ask once. Safe to call concurrently, and to cancel.

        Raises `OutageError` where asking again later may work, and `RunError` where it never will.
        """

    async def close(self) -> None: ...


class RefusedError(RunError):
    """The provider will not take this request, though it may take others."""


class OutageError(Exception):
    """The provider is busy, down or out of reach. Nothing was paid for."""

    def __init__(self, cause: str, retry_after: float | None = None, status: int | None = None) -> None:
        super().__init__(cause, retry_after, status)
        self.status = status
        self.cause = cause
        self.retry_after = retry_after
        """The seconds that the provider asked us to wait, if it said."""

    def __str__(self) -> str:
        return self.cause
