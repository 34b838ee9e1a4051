"""Where a run's episodes stand."""

from collections.abc import Sequence

from ch_ray.envs.protocol import Episode
from ch_ray.journal.events import RolledOut


class Series:
    def __init__(self) -> None:
        self.ended: list[Episode] = []
        self.steps = 0
        """Those before the present episode."""
        self.presses = 0
        """Likewise."""
        self.rollouts: list[RolledOut] = []
        self.warnings: list[str] = []

    def end(self, episodes: Sequence[Episode], steps: int, presses: int) -> None:
        self.ended += episodes
        self.steps, self.presses = steps, presses

    def begin_again(self, steps: int, presses: int) -> None:
        """A resumed run found another state than it had left."""
        if presses > self.presses:
            self.warnings = [f"the task cannot be repeated, so an episode began again after step {steps}"]
        self.end((), steps, presses)
