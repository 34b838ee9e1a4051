"""What the agent needs from whoever runs it. Any of these may be in another process."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple, Protocol, TypeVar, cast

from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Kind
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Event, Outcome, Played, Replied, Role
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Request
from ch_ray.sandbox.protocol import Script, Verdict
from ch_ray.values import Json, JsonObject

E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Site:
    """A position in the run, and who is acting there."""

    at: str
    role: Role
    step: int
    run_seed: int
    depth: int = 0
    """How many sub-agents deep."""

    def __truediv__(self, part: str | int) -> "Site":
        return Site(f"{self.at}/{part}", self.role, self.step, self.run_seed, self.depth)

    @property
    def seed(self) -> int:
        """The same whenever the run comes to this position."""
        return int.from_bytes(sha256(f"{self.run_seed} {self.at}".encode()).digest()[:4]) >> 1


class Clerk(Protocol):
    """The way to the journal, and to the model: nothing is paid for without being written down."""

    async def ask(self, at: str, role: Role, request: Request) -> Replied:
        """The reply at that position: from the journal if it is there, or else from the role's model."""

    async def recall(self, at: str) -> Event | None: ...

    async def record(self, event: Event) -> None: ...

    async def history(self, first: int, last: int) -> list[Step]:
        """Finished steps, both ends included."""


async def once(clerk: Clerk, at: str, make: Callable[[str], Awaitable[E]]) -> E:
    """The event at a position. It is made and recorded only if the journal lacks it."""
    if (event := await clerk.recall(at)) is None:
        event = await make(at)
        await clerk.record(event)
    return cast("E", event)


class Relay(Protocol):
    """Answers those calls of a running skill that concern the harness and not the game."""

    async def answer(self, name: str, arguments: JsonObject) -> Json: ...


class Acted(NamedTuple):
    played: Played
    refusal: str | None
    """Why not all was played."""
    pages: list[str]
    """The texts that came and went on the screen."""


class World(Protocol):
    """The game or task. Where a limit or a rule refuses an action, those before it have been taken."""

    async def look(self, frame: bool) -> Observation: ...

    async def is_over(self) -> bool:
        """Whether there is nothing left to play for."""

    async def act(self, actions: Sequence[str]) -> Acted: ...

    async def run(self, script: Script, relay: Relay | None) -> tuple[Verdict, Played]:
        """Run a skill beside the game. With no relay, the script may only look."""


class Desk(Protocol):
    """What the tools that agent and Refiner share work on."""

    @property
    def harness(self) -> Harness: ...

    @property
    def clerk(self) -> Clerk: ...

    @property
    def last_step(self) -> int:
        """The last that may be read."""

    def index(self, kind: Kind) -> Index: ...

    async def edit(self, edits: Sequence[Edit], site: Site) -> Outcome:
        """An outcome that has the edits take effect once it is recorded. Raises `EditError`."""

    def take(self, outcome: Outcome) -> None:
        """Told of each outcome once it is in the journal, whether it is new or recalled."""

    async def run_code(self, script: Script) -> Verdict: ...
