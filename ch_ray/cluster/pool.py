"""Packs runs onto troupes. A Ray worker is dear, so there are no more of them than the runs need."""

import asyncio
import time
from collections.abc import Callable

from ch_ray.cluster.commons import CommonsKeeper
from ch_ray.cluster.protocol import Attempt
from ch_ray.cluster.troupe import Troupe
from ch_ray.runner.crew import Charter

_IDLE_SECONDS = 20
"""After this long with no run, a troupe gives its memory and its node back."""


class Pool:
    def __init__(self, charter: Charter | None, *, attached: bool) -> None:
        self._attached = attached
        self._commons = CommonsKeeper(charter, attached=attached)
        self._troupes: list[Troupe] = []

    async def play(self, attempt: Attempt, say: Callable[[str], None]) -> object:
        """`say` is told what the run waits for, and then nothing. Cancelling it ends its troupe."""
        troupe = await self._seat(attempt, say)
        try:
            return await troupe.play(attempt, await self._commons.get())
        except asyncio.CancelledError:
            troupe.disband()
            raise
        finally:
            self._leave(troupe, attempt)

    async def _seat(self, attempt: Attempt, say: Callable[[str], None]) -> Troupe:
        said = ""
        while True:
            troupe = self._choose(attempt)
            troupe.guests.append(attempt.company)
            try:
                delay = troupe.delay()
                if delay != said:
                    say(said := delay)
                if not delay:
                    return troupe
                await asyncio.sleep(0.5)
            except BaseException:
                self._leave(troupe, attempt)
                raise
            # Another troupe may have room by now.
            troupe.guests.remove(attempt.company)

    def _choose(self, attempt: Attempt) -> Troupe:
        """The fullest with room, so that the others can empty. One that has its node comes first."""
        self._troupes = [troupe for troupe in self._troupes if not troupe.disbanded]
        if roomy := [troupe for troupe in self._troupes if troupe.has_room(attempt.company)]:
            return max(roomy, key=lambda troupe: (not troupe.waiting, len(troupe.guests)))
        self._troupes.append(Troupe(attempt.settings.pool, attached=self._attached))
        return self._troupes[-1]

    def _leave(self, troupe: Troupe, attempt: Attempt) -> None:
        troupe.guests.remove(attempt.company)
        troupe.last_busy = time.monotonic()

    async def tidy(self) -> None:
        """Runs for as long as the pool does."""
        while True:
            await asyncio.sleep(1)
            for troupe in self._troupes:
                if not troupe.guests and time.monotonic() - troupe.last_busy > _IDLE_SECONDS:
                    troupe.disband()
