"""Several instances of a task, one after another, as one environment."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Literal, Protocol, cast

from pydantic import ValidationError

from ch_ray.envs.progress import Progress, Scored
from ch_ray.envs.protocol import (
    Environment,
    Episode,
    IllegalActionError,
    Observation,
    Place,
    Restorable,
    StaleSnapshotError,
)
from ch_ray.values import Value


class Instance(Environment, Progress, Scored, Protocol): ...


def episode_seed(seed: int, number: int) -> int:
    """The first is the run's own. The others are mixed, so that runs of seeds 0 and 1 share none."""
    return seed if number == 1 else int.from_bytes(sha256(f"episode {seed} {number}".encode()).digest()[:4])


class Episodes:
    """An episode that has ended stays in view until `turn_over`, or else until the next action. So the
    inputs alone decide what happens, and the state's hash is the same on both sides of the turn."""

    def __init__(self, make: Callable[[int], Instance], seed: int, count: int, first: Instance) -> None:
        self._make, self._seed, self._count = make, seed, count
        self._current, self._number, self._actions = first, 1, 0
        self.ended: list[Episode] = []
        self.spec = first.spec.model_copy(update={"budget": None, "episodes": count})
        numbered = tuple(f"completion_{number}" for number in range(1, count + 1))
        self.milestones = numbered if count > 1 else first.milestones[-1:]

    @property
    def between(self) -> bool:
        """The episode in view has ended."""
        return len(self.ended) == self._number

    def turn_over(self) -> None:
        if self.between and not self.is_over():
            self.go_on_from(self.ended)

    def go_on_from(self, ended: Sequence[Episode]) -> None:
        """Begin the episode that follows those."""
        self.ended, number = list(ended), min(len(ended) + 1, self._count)
        if (number, 0) != (self._number, self._actions):
            # First, since it may hold a device.
            self._current.close()
            self._current = self._make(episode_seed(self._seed, number))
            self._number, self._actions = number, 0

    def observe(self, *, frame: bool = True) -> Observation:
        seen = self._current.observe(frame=frame)
        if self._count == 1:
            return seen
        heading = f"Episode {self._number} of {self._count}{'' if self._actions else ': a new instance'}."
        text = f"{heading}\n{seen.text}"
        brief = seen.brief if self._actions else f"{heading}\n{seen.brief}"
        state = seen.state | {"state_text": text, "episode": self._number}
        return seen.model_copy(update={"place": self.place(), "text": text, "brief": brief, "state": state})

    def place(self) -> Place:
        return self._current.place()

    def act(self, action: str) -> None:
        if self.is_over():
            raise IllegalActionError("The task is over.")
        self.turn_over()
        task = self._current
        task.act(action)
        self._actions += 1
        if task.is_over() or self._actions == task.spec.budget:
            completed = task.milestones[-1] in task.met()
            seed = episode_seed(self._seed, self._number)
            self.ended.append(
                Episode(seed=seed, score=task.score(), completed=completed, actions=self._actions)
            )

    def met(self) -> list[str]:
        return [name for name, each in zip(self.milestones, self.ended, strict=False) if each.completed]

    def is_over(self) -> bool:
        return len(self.ended) == self._count

    def score(self) -> float:
        """The mean of the episodes that have been played, the present one included."""
        present = [self._current.score()] if self._is_midway or not self.ended else []
        scores = [*(each.score for each in self.ended), *present]
        return round(sum(scores) / len(scores), 2)

    def state_hash(self) -> str:
        present = self._current.state_hash() if self._is_midway or not self.ended else ""
        return sha256(f"{[each.model_dump_json() for each in self.ended]} {present}".encode()).hexdigest()

    def close(self) -> None:
        self._current.close()

    @property
    def _is_midway(self) -> bool:
        return self._actions > 0 and not self.between


class _Snapshot(Value):
    format: Literal[1] = 1
    ended: tuple[Episode, ...]
    number: int
    actions: int
    current: bytes


class RestorableEpisodes(Episodes):
    def snapshot(self) -> bytes:
        current = cast("Restorable", self._current).snapshot()
        saved = _Snapshot(
            ended=tuple(self.ended), number=self._number, actions=self._actions, current=current
        )
        return saved.model_dump_json().encode()

    def restore(self, snapshot: bytes) -> None:
        try:
            saved = _Snapshot.model_validate_json(snapshot)
        except ValidationError:
            raise StaleSnapshotError("it is damaged, or is no snapshot of episodes.") from None
        task = self._make(episode_seed(self._seed, saved.number))
        try:
            cast("Restorable", task).restore(saved.current)
        except BaseException:
            task.close()
            raise
        self._current.close()
        self._current, self._number, self._actions = task, saved.number, saved.actions
        self.ended = list(saved.ended)


def in_episodes(make: Callable[[int], Instance], seed: int, count: int) -> Instance:
    """A lone episode is wrapped only if it cannot be repeated, for a resumed run to begin it again."""
    first = make(seed)
    if count == 1 and first.spec.repeatable:
        return first
    return (RestorableEpisodes if isinstance(first, Restorable) else Episodes)(make, seed, count, first)
