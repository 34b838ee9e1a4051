"""One sitting of a run: from taking up its journal to writing down how it ended."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from typing import ClassVar

from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.status import Status
from ch_ray.runner.assembly import assemble
from ch_ray.runner.book import Book, open_book
from ch_ray.runner.clerk import RunClerk
from ch_ray.runner.coaching import UNCOACHED, Coaching
from ch_ray.runner.crew import Crew, LostError, entered
from ch_ray.runner.handwork import land_without_actors
from ch_ray.runner.limits import Clock, FinishedError, OverBudgetError
from ch_ray.runner.settings import RunSettings

_TICK = 0.2
_CROWD = 8
"""Where a process plays more runs than this, each keeps its files fresh less often, in proportion."""
_STEPS_EVERY = 15.0
_STEPS_EVERY_PACES = 30
_GRACE = 2.0
"""The seconds that a reply in flight is waited for, after a stop."""

_Ending = tuple[State, str]


async def play(settings: RunSettings, folder: Folder, crew: Crew, coaching: Coaching = UNCOACHED) -> Status:
    """Start or continue a run. Raises what made it fail, and `LostError` if it should be resumed at once."""
    async with entered(folder, open_book(folder, coaching.reader)) as book:
        return await _Session(settings, book, crew, coaching).run()


class _Session:
    _watched: ClassVar[set["_Session"]] = set()

    def __init__(self, settings: RunSettings, book: Book, crew: Crew, coaching: Coaching) -> None:
        self._settings = settings
        self._book = book
        self._crew = crew
        self._coaching = coaching
        self._clerk: RunClerk | None = None
        self._clock: Clock | None = None

    async def run(self) -> Status:
        playing = asyncio.create_task(self._play())
        try:
            self._watched.add(self)
            stopped = await self._watch(playing)
            if stopped:
                playing.cancel()
                with suppress(asyncio.CancelledError, FinishedError):
                    await playing
            ending: _Ending = ("stopped", stopped) if stopped else playing.result()
            await land_without_actors(self._book)
            return await self._end(*ending)
        except LostError:
            # A store may not have the last events yet.
            with suppress(RunError):
                await self._book.sync()
            raise
        except Exception as error:
            playing.cancel()
            await asyncio.wait([playing])
            # The cause may be that nothing can be written.
            with suppress(RunError):
                reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
                await self._end("failed", reason)
            raise
        finally:
            self._watched.discard(self)

    async def _end(self, state: State, reason: str) -> Status:
        return await self._book.folder.io(self._book.end, state, reason, self._seconds)

    async def _play(self) -> _Ending:
        async with AsyncExitStack() as stack:
            runner, clerk = await assemble(self._settings, self._book, self._crew, stack, self._coaching)
            self._clerk, self._clock, grace = clerk, runner.clock, None
            try:
                return "finished", await runner.play()
            except FinishedError as limit:
                return "stopped" if isinstance(limit, OverBudgetError) else "finished", str(limit)
            except asyncio.CancelledError:
                grace = _GRACE
                raise
            finally:
                await clerk.close(grace)

    async def _watch(self, playing: asyncio.Task[_Ending]) -> str | None:
        """Keep the derived files fresh until play ends. Returns early with the reason for a stop."""
        book, flushed = self._book, time.monotonic()
        folder = book.folder
        while not playing.done():
            crowd = max(len(self._watched) / _CROWD, 1)
            steps_every = max(crowd * _STEPS_EVERY, _STEPS_EVERY_PACES * folder.pace)
            if reason := self._coaching.halt() or await folder.io(stop_reason, folder):
                return reason
            if book.ledger.starts and book.due("status"):
                await book.show_playing(self._activity)
            if time.monotonic() - flushed > steps_every and book.ledger.steps:
                await folder.io(book.flush_steps)
                flushed = time.monotonic()
            await asyncio.wait([playing], timeout=max(crowd * _TICK, folder.pace / 4))
        return None

    @property
    def _activity(self) -> str:
        if self._clerk is None:
            return "starting"
        return next(iter(self._clerk.outages.values()), "refining" if self._clerk.awaited else "playing")

    @property
    def _seconds(self) -> float:
        return self._clock.seconds if self._clock else self._book.ledger.seconds
