"""Who has the GPU. The Learner trains one student at a time, and may have to wait until none plays."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from ch_ray.colearn.learner import Learner
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.casting import cast_model
from ch_ray.runner.crew import Crew


class Turns:
    def __init__(self, learner: Learner, model: ModelSettings | None, crew: Crew, *, apart: bool) -> None:
        """`model` is the student's, if it plays."""
        self._learner = learner
        self._model = model
        self._crew = crew
        self._apart = apart
        self._desk = asyncio.Lock()
        self._players = 0
        self._nobody_plays = asyncio.Event()
        self._nobody_plays.set()
        self._weights = AsyncExitStack()
        self._loaded = False
        self._loading = asyncio.Lock()

    @asynccontextmanager
    async def playing(self) -> AsyncIterator[None]:
        if self._apart:
            # Behind every student that waits to be trained, so that the server starts once for them all.
            async with self._desk:
                await self._learner.rest()
        self._players += 1
        self._nobody_plays.clear()
        try:
            await self._load()
            yield
        finally:
            self._players -= 1
            if not self._players:
                self._nobody_plays.set()

    @asynccontextmanager
    async def learning(self) -> AsyncIterator[Learner]:
        async with self._desk:
            if self._apart:
                await self._nobody_plays.wait()
                await self.close()
            yield self._learner

    async def close(self) -> None:
        self._loaded = False
        await self._weights.aclose()

    async def _load(self) -> None:
        """Held here, the weights outlast each sitting of the runs."""
        async with self._loading:
            if self._model and not self._loaded:
                await cast_model(self._model, self._crew, self._weights)
                self._loaded = True
