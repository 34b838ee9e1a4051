"""What happens in a round, as it is stored."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry, Module
from ch_ray.harness.value import Harness
from ch_ray.trinity.worlds.design import Attempt, Design, Rule
from ch_ray.values import Value


class Result(Value):
    """Of one episode, as the task's checker gave it."""

    episode: str
    """Its folder in `runs/`, which is an ordinary run."""
    task: str
    score: float = 0.0
    completed: bool = False
    actions: int = 0
    usd: float = 0.0
    failure: str | None = None
    """A technical one. It says nothing of how hard the task is."""


class Tally(Value):
    episodes: int
    completions: int
    score: float
    """The mean of those that did not fail."""
    failures: int = 0

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Tally":
        scores = [each.score for each in results if not each.failure]
        return cls(
            episodes=len(results),
            completions=sum(each.completed for each in results),
            score=round(fmean(scores or [0]), 4),
            failures=len(results) - len(scores),
        )


class Contest(Value):
    """Two harnesses, on the same instances and budget."""

    before: Tally
    after: Tally

    @classmethod
    def of(cls, before: Sequence[Result], after: Sequence[Result]) -> "Contest":
        """An instance that failed for the old harness is left out for both."""
        pairs = [(old, new) for old, new in zip(before, after, strict=True) if not old.failure]
        return cls(before=Tally.of([old for old, _ in pairs]), after=Tally.of([new for _, new in pairs]))

    @property
    def is_fair(self) -> bool:
        return self.after.episodes > 0 and not self.after.failures

    @property
    def is_won(self) -> bool:
        return self.is_fair and self.after.completions > self.before.completions

    @property
    def holds(self) -> bool:
        return self.is_fair and self.after.score >= self.before.score


class Citation(Value):
    episode: str = Field(description="Its name, as in its heading.")
    step: int
    quote: str = Field(description="Words of that step, copied exactly.")


class Holding(Value):
    """What a node has beyond the base harness."""

    inherited: tuple[Entry, ...] = ()
    own: tuple[Entry, ...] = ()
    """These overlay the inherited."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        return _overlaid(self.inherited, self.own)

    def on(self, base: Harness) -> Harness:
        return base.apply(map(Edit.put, self.entries))

    def inheriting(self, *entries: Entry) -> "Holding":
        return self.model_copy(update={"inherited": _overlaid(self.inherited, entries)})

    def owning(self, *entries: Entry) -> "Holding":
        return self.model_copy(update={"own": _overlaid(self.own, entries)})


def _overlaid(under: Iterable[Entry], over: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple({Edit.put(entry).key: entry for entry in (*under, *over)}.values())


class Inheritance(Value):
    giver: str
    """The parent, or the run that offered what it had learnt."""
    entries: tuple[str, ...]
    """Such as `module ledger`."""
    contest: Contest
    taken: bool


class Practice(Value):
    """What the Evolver found missing, and the world that drills it."""

    missing: str
    evidence: tuple[Citation, ...]
    design: Design | None = None
    """None where a world was reused, or none was wanted."""
    attempts: tuple[Attempt, ...] = ()
    """The Creator's."""
    world: str | None = None
    """The id of the one that was admitted or reused. Its file is `worlds/ID.py`."""


class Change(Value):
    action: Literal["install", "revise", "fork"]
    """A new module; a new version of the node's own; or its own version of one that it was given."""
    module: Module
    replaced: Module | None
    reason: str
    evidence: tuple[Citation, ...]
    in_world: Contest | None
    on_tasks: Contest
    kept: bool


class Turn(Value):
    """One node's part of a round."""

    node: str
    inheritances: tuple[Inheritance, ...] = ()
    practice: Practice | None = None
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    """What was given up, and why."""
    holding: Holding
    """As the turn ended."""


class Experience(Value):
    """Verified play of one task with one node's harness. This is the router's memory."""

    words: str
    """What the task showed at its start."""
    node: str
    tally: Tally
    usd: float
    """The mean of an episode."""


class Route(Value):
    node: str | None
    """None if the router gave no valid choice. The task then scores 0."""
    rationale: str


class Trial(Value):
    """One task in one evaluation."""

    split: Literal["train", "unseen"]
    route: Route
    results: dict[str, tuple[Result, ...]]
    """By node: all candidates, or with `explorer.rivals=false` the chosen one."""
    skills: dict[str, str] = Field(default_factory=dict)
    """By node, after preparation."""


class Round(Value):
    format: int = 1
    number: int
    """0 only scores the base harness."""
    turns: tuple[Turn, ...] = ()
    """In the tree's order."""
    rules: tuple[Rule, ...] = ()
    """All that the Creator has learnt so far."""
    memory: tuple[Experience, ...]
    cold: dict[str, Trial]
    prepared: dict[str, Trial] | None = None


class Offer(Value):
    """What a run learnt, put to the node that it started from."""

    format: int = 1
    after: int
    """The round."""
    node: str
    inheritance: Inheritance
    holding: Holding
