"""A recorded call, standing in for an environment that cannot be copied."""

from collections.abc import Sequence

from ch_ray.envs.protocol import Observation, Place
from ch_ray.journal.events import Played
from ch_ray.sandbox.protocol import Abort


class Tape:
    """Answers as the environment did, for as long as a skill acts as the recorded one did."""

    def __init__(self, seen: Sequence[Observation], inputs: Sequence[str]) -> None:
        """`seen` is what was there before the first input, and after each of the first few."""
        self.left = False
        self._seen = seen
        self._inputs = tuple(inputs[: len(seen) - 1])
        self._taken = 0

    def observe(self, *, frame: bool = True) -> Observation:
        return self._seen[self._taken]

    def place(self) -> Place:
        return self.observe().place

    def act(self, action: str) -> None:
        if self._inputs[self._taken : self._taken + 1] != (action,):
            self.left = True
            raise Abort("The record does not say what that would do.")
        self._taken += 1

    def played(self) -> Played:
        start, *places = (each.place for each in self._seen[: self._taken + 1])
        return Played(start=start, inputs=self._inputs[: self._taken], places=tuple(places), state_hash="")
