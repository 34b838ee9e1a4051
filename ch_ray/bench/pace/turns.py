"""Lets two runs in different processes play in turn, so that a drift in speed slows both alike."""

import time
from dataclasses import dataclass
from pathlib import Path

_STEPS = 100


@dataclass(frozen=True)
class Turns:
    """One run's side, for `count` steps after its step `first`. They signal with files in `place`."""

    place: Path
    first: int
    count: int
    leads: bool

    def __call__(self, step: int) -> None:
        """Between steps. Returns when this run may go on."""
        done = step - self.first
        if 0 <= done <= self.count and (done == self.count or not done % _STEPS):
            self._mark(self.leads, done).touch()
            self.await_other(done if self.leads else min(done + _STEPS, self.count))

    def await_other(self, done: int) -> None:
        while not (self._mark(not self.leads, done).exists() or self.over):
            time.sleep(0.01)

    @property
    def over(self) -> bool:
        return (self.place / "over").exists()

    def leave(self) -> None:
        """So that the other does not wait for a run that has ended."""
        (self.place / "over").touch()

    def _mark(self, leads: bool, done: int) -> Path:
        return self.place / f"{'leader' if leads else 'follower'}-{done}"
