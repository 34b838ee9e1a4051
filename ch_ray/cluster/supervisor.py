"""Sees runs through on Ray. What is lost is replaced, and each run resumes from its journal."""

import threading
import time
from concurrent.futures import wait
from typing import TypeVar, cast

from ch_ray.cluster.launcher import Driver, DriverLostError
from ch_ray.cluster.protocol import Attempt
from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.status import Status, stored_status
from ch_ray.runner.book import open_book
from ch_ray.runner.crew import Charter, Job, LostError
from ch_ray.runner.settings import RunSettings

T = TypeVar("T")

CRASHES = 5
"""A run that loses an actor this many times in a row, with no step or reply gained, is set aside."""
_STOP_SECONDS = 5
"""How long the actors have to obey a stop, and a little more for each run that they host."""
_LOOKS_A_SECOND = 5
"""At the inboxes of all the runs together. The actors look at them too: this is for when they do not."""


class RayCluster:
    """A `Cluster`. Ray starts with the first run."""

    def __init__(self, charter: Charter | None, *, attach: bool) -> None:
        self._charter = charter
        self._attach = attach
        self._driver: Driver | None = None
        self._halted: float | None = None
        self._lock = threading.Lock()

    def play(self, settings: RunSettings, folder: Folder) -> Status:
        crashes, best, company = 0, (0, 0), settings.pool.runs
        while True:
            try:
                return cast("Status", self._attempt(Attempt(settings, folder, company)))
            except LostError as error:
                cause, suspect = str(error), not isinstance(error, DriverLostError)
            if reason := stop_reason(folder) or (self._halted is not None and "its caller ended"):
                with open_book(folder) as book:
                    return book.end("stopped", reason, book.ledger.seconds)
            # A long journal takes a while to read, so the status is believed where it shows a gain.
            stored = stored_status(folder)
            if stored and (gained := (stored.steps, stored.model_calls)) > best:
                crashes, best, company = 1, gained, settings.pool.runs
                stored.model_copy(update={"reason": "replacing a lost actor"}).write(folder)
                continue
            with open_book(folder) as book:
                ledger = book.ledger
                gained = (ledger.steps, ledger.spent.calls)
                crashes, best = 1 if gained > best else crashes + 1, gained
                company = _company(settings.pool.runs, crashes) if suspect else company
                if crashes == CRASHES:
                    reason = f"It lost an actor {CRASHES} times in a row ({cause}); memory may be short."
                    book.end("failed", reason, ledger.seconds)
                    raise RunError(f"{folder} was set aside. {reason} The same command continues it.")

    def work(self, job: Job[T]) -> T | None:
        crashes, before = 0, job.progress()
        while True:
            try:
                return cast("T", self._attempt(Attempt(job.settings, job.folder, 1, job)))
            except LostError as error:
                cause = str(error)
            if stop_reason(job.folder) or self._halted is not None:
                return None
            now = job.progress()
            crashes, before = crashes + 1 if now == before else 1, now
            if crashes == CRASHES:
                raise RunError(
                    f"{job.folder} lost an actor {CRASHES} times in a row ({cause}); memory may be short. "
                    "The same command continues it."
                )

    @property
    def is_up(self) -> bool:
        return bool(self._driver and self._driver.ready)

    def waiting(self, folder: Folder) -> str | None:
        return self._driver.waiting.get(str(folder)) if self._driver else None

    def halt(self) -> None:
        self._halted = self._halted or time.monotonic()
        if (driver := self._driver) and driver.load and self._charter:
            late = time.monotonic() > self._halted + _grace(driver, self._charter.folder)
            if late or not driver.ready or len(driver.waiting) == driver.load:
                driver.kill()

    def close(self) -> None:
        self._halted = self._halted or time.monotonic()
        with self._lock:
            if self._driver:
                self._driver.close()

    def _attempt(self, attempt: Attempt) -> object:
        driver, folder = self._living_driver(), attempt.folder
        playing, deadline = driver.begin(attempt), None
        while wait([playing], timeout=max(driver.load, 1) / _LOOKS_A_SECOND).not_done:
            if deadline is None and stop_reason(folder):
                # While its actors are still starting, there is nothing to wait for.
                idle = driver.load == 1 and not folder.locked("writer")
                deadline = time.monotonic() + (0 if idle or self.waiting(folder) else _grace(driver, folder))
            if deadline is not None and time.monotonic() >= deadline:
                driver.abandon(folder)
        return playing.result()

    def _living_driver(self) -> Driver:
        with self._lock:
            if self._halted:
                raise LostError("the actors did not stop")
            if self._driver and self._driver.alive:
                return self._driver
            if self._driver:
                self._driver.close()
            try:
                self._driver = Driver(self._charter, attach=self._attach)
            except OSError as error:
                raise RunError(
                    f"Ray cannot be started: {error.strerror}. "
                    "It needs room in TMPDIR; the same command continues."
                ) from None
            return self._driver


def _grace(driver: Driver, folder: Folder) -> float:
    return _STOP_SECONDS + 0.2 * driver.peak + 3 * folder.pace


def _company(most: int, crashes: int) -> int:
    """Runs that keep crashing get ever fewer neighbours, so that only the cause of it is set aside."""
    return 1 if crashes == CRASHES - 1 else max(most >> 2 * max(crashes - 1, 0), 1)
