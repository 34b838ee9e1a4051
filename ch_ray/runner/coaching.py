"""What a loop above the Runner, such as co-learning, may bring to one sitting of a run."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import NamedTuple, Protocol

from ch_ray.agent.agent import Agent
from ch_ray.agent.protocols import Site
from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Version
from ch_ray.journal.ledger import Ledger, Reader
from ch_ray.models.protocol import Model
from ch_ray.runner.kept import Opening
from ch_ray.runner.weights import Weights


class Player(Protocol):
    async def step(self, site: Site, observation: Observation) -> None:
        """Take one turn, passing over any part of it that is in the journal already."""


class Coaching(NamedTuple):
    reader: Reader | None = None
    """Is shown the whole journal: what it holds, on any thread, and then each event as it is written."""
    between: Callable[[Ledger, Observation], None] = lambda ledger, observation: None
    """Is called whenever no step is under way."""
    halt: Callable[[], str | None] = lambda: None
    """A reason to stop, as one in the inbox is."""
    weights: Weights | None = None
    """They go live before the next step."""
    harness: Version | None = None
    """What a new run starts from, in place of its bundle."""
    player: Callable[[Agent, Opening, AsyncExitStack], Awaitable[Player]] | None = None
    """Makes who takes the steps, in place of the agent's model."""
    model: Model | None = None
    """Answers for every role, in place of the models that the settings name."""


UNCOACHED = Coaching()
