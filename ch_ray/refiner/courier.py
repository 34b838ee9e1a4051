"""Sends the Refiner each version of the harness once, in place of the whole harness with every brief."""

import asyncio
from collections.abc import Sequence

from ch_ray.harness.lineage import Lineage
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining
from ch_ray.journal.steps import Step
from ch_ray.refiner.refiner import Refiner


class Courier:
    """A `Proposer`, for briefs whose harness is the lineage's at their base."""

    def __init__(self, refiner: Refiner, lineage: Lineage) -> None:
        self._refiner = refiner
        self._lineage = lineage
        self._sent = 0
        self._turn = asyncio.Lock()

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        async with self._turn:
            if news := self._lineage.versions[self._sent : brief.base + 1]:
                await self._refiner.follow(news)
                self._sent += len(news)
        return await self._refiner.refine_base(brief, window)
