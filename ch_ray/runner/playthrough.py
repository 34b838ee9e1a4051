"""An environment in play: every input is counted, held to the limits, and checked for milestones."""

from collections.abc import Mapping, Sequence

from ch_ray.envs.catalog import Opened
from ch_ray.envs.progress import Scored
from ch_ray.envs.protocol import Episode, Place, Restorable, StaleSnapshotError
from ch_ray.envs.tasks.episodes import Episodes
from ch_ray.journal.events import Played, Standing
from ch_ray.sandbox.protocol import Abort


class Playthrough:
    def __init__(self, opened: Opened, limit: int | None = None) -> None:
        self.environment, self.progress, self.rom = opened
        self._scored = self.progress if isinstance(self.progress, Scored) else None
        self.episodes = self.environment if isinstance(self.environment, Episodes) else None
        self.limit = limit
        self.presses = 0
        self.reached: dict[str, int] = {}
        """The presses at which each milestone first held."""
        self._latch()

    @property
    def refusal(self) -> str | None:
        """Why no more may be played."""
        budget = self.environment.spec.budget
        if self.limit is not None and self.presses >= self.limit:
            return f"The run is at its limit of {self.limit:,} presses (limits.presses)."
        if budget is not None and self.presses >= budget:
            return f"The task's budget of {budget:,} actions is spent."
        if self._scored and self._scored.is_over():
            return "The task is over."
        between = self.episodes and self.episodes.between
        return "The episode is over. The next begins with the next step." if between else None

    def standing(self, known: int = 0) -> Standing | None:
        """With the episodes that have ended, less the first `known`."""
        if (task := self._scored) is None:
            return None
        goals = self.progress.milestones if self.episodes else self.progress.milestones[-1:]
        return Standing(
            score=task.score(),
            completed=all(name in self.reached for name in goals),
            over=task.is_over(),
            episodes=tuple(self.episodes.ended[known:]) if self.episodes else (),
        )

    def begin_again(self, ended: Sequence[Episode], presses: int) -> None:
        """Where inputs cannot be taken again, the episode that was under way starts afresh."""
        assert self.episodes
        self.episodes.go_on_from(ended)
        self.presses = presses

    def advance(self, action: str) -> None:
        """Whatever the limits are: this is also how inputs are taken again."""
        self.environment.act(action)
        self.presses += 1
        self._latch()

    def restore(self, snapshot: bytes, presses: int, reached: Mapping[str, int]) -> bool:
        """False, with nothing changed, if the snapshot cannot be loaded."""
        if not isinstance(self.environment, Restorable):
            return False
        try:
            self.environment.restore(snapshot)
        except StaleSnapshotError:
            return False
        self.presses, self.reached = presses, dict(reached)
        return True

    def _latch(self) -> None:
        for name in self.progress.met():
            self.reached.setdefault(name, self.presses)


class Take:
    """The inputs of one tool call."""

    def __init__(self, playthrough: Playthrough, most: int | None = None) -> None:
        self._playthrough = playthrough
        self._environment = playthrough.environment
        self._most = most
        self._start = self._environment.place()
        self._inputs: list[str] = []
        self._places: list[Place] = []

    def act(self, action: str) -> None:
        """Raises `Abort` at a limit, and `IllegalActionError`."""
        if len(self._inputs) == self._most:
            raise Abort(f"The skill was stopped at its limit of {self._most:,} presses (sandbox.presses).")
        if refusal := self._playthrough.refusal:
            raise Abort(refusal)
        self._playthrough.advance(action)
        self._inputs.append(action)
        self._places.append(self._environment.place())

    def played(self) -> Played:
        return Played(
            start=self._start,
            inputs=tuple(self._inputs),
            places=tuple(self._places),
            state_hash=self._environment.state_hash(),
        )
