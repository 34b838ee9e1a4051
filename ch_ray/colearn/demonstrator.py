"""`player=oracle`: Lantern's solver plays, and the journal has what the student would have been sent."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial

from ch_ray.agent.agent import Agent
from ch_ray.agent.protocols import Site, once
from ch_ray.colearn.shadow import ORACLE, Shadow, pressing
from ch_ray.envs.protocol import Observation
from ch_ray.journal.events import Replied
from ch_ray.models.protocol import Reply
from ch_ray.runner.coaching import UNCOACHED, Coaching
from ch_ray.runner.kept import Opening
from ch_ray.runner.settings import RunSettings


def coaching_for(settings: RunSettings) -> Coaching:
    """All that a run needs beside its settings."""
    oracle = settings.player == "oracle"
    return Coaching(player=partial(_seat, settings.oracle_buttons)) if oracle else UNCOACHED


async def _seat(buttons: int, agent: Agent, opening: Opening, stack: AsyncExitStack) -> "Demonstrator":
    demonstrator = Demonstrator(agent, await asyncio.to_thread(Shadow, opening), buttons)
    stack.push_async_callback(demonstrator.close)
    return demonstrator


class Demonstrator:
    def __init__(self, agent: Agent, shadow: Shadow, buttons: int) -> None:
        self._agent = agent
        self._shadow = shadow
        self._buttons = buttons
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="oracle")

    async def step(self, site: Site, observation: Observation) -> None:
        await self._agent.prompt(site, observation, recap=True)
        await once(self._agent.clerk, (site / "reply").at, self._reply)
        # It finds its prompt and its reply in the journal, and makes the call.
        await self._agent.step(site, observation)

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._shadow.close))
        self._thread.shutdown()

    async def _reply(self, at: str) -> Replied:
        def choose() -> list[str]:
            ledger = self._agent.ledger
            self._shadow.seek(ledger.inputs, ledger.presses, ledger.state_hash)
            return self._shadow.buttons(self._buttons)

        message = pressing(await asyncio.wrap_future(self._thread.submit(choose)))
        return Replied(at=at, role="agent", reply=Reply(message=message, model=ORACLE))
