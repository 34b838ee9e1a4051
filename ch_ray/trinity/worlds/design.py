"""What the Creator is given, and what comes of its work."""

import re
from collections.abc import Iterable
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from ch_ray.envs.tasks.generated import World
from ch_ray.values import JsonObject, Strings, Value

Verdict: TypeAlias = Literal["admitted", "too_easy", "too_hard", "technical"]
Flaw: TypeAlias = Literal[
    "form",
    "crash",
    "state",
    "idle",
    "winning",
    "determinism",
    "losing",
    "detour",
    "copy",
    "axes",
    "rote",
    "chance",
]
"""In the order of the audit. docs/trinity.md says what each is."""
Check: TypeAlias = Flaw | Verdict

_ALIKE = 0.8


class Design(Value):
    """Order a small practice world that drills one missing capability."""

    name: str = Field(min_length=1, description="Two or three words for the world.")
    drill: str = Field(
        min_length=1, description="The capability to practise, and the mistake that the world must punish."
    )
    mechanics: str = Field(
        min_length=1,
        description="What the player sees and does, what wins and loses, and what makes it harder. "
        "Give no real task's layout or solution.",
    )
    state_keys: Strings = Field(
        default=(),
        description="The keys of `state` that modules read in the real tasks, which the world must give too. "
        "One key an item, as `key: its exact shape and meaning`.",
    )

    @property
    def keys(self) -> list[str]:
        """The names alone."""
        return [found[0] for each in self.state_keys if (found := re.search(r"\w+", each))]


class Specimen(Value):
    """What a real task looked like. It is for the host's checks, and no model is shown it."""

    task: str
    observations: tuple[str, ...] = ()
    """The texts of first observations."""
    solutions: tuple[tuple[str, ...], ...] = ()
    """The actions of episodes that were won."""
    state: JsonObject = Field(default_factory=dict)
    """As a module gets it, a few actions in."""


class Rule(Value):
    """A lesson for later worlds."""

    text: str
    check: str
    """The one that taught it."""


class Screening(Value):
    """How the present harness did in a world."""

    episodes: int = Field(ge=0)
    """All that were begun, the failures included."""
    wins: int = Field(ge=0)
    failures: int = Field(default=0, ge=0)
    """Those that ended for a technical reason, and so were neither won nor lost."""
    transcripts: tuple[str, ...] = ()
    """The Creator is shown the first few if the world goes back. A failure's should say what failed."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.wins + self.failures > self.episodes:
            raise ValueError("there are more wins and failures than episodes")
        return self


class Attempt(Value):
    """One world that the host judged: a draft, or the host's own retuning of one."""

    world: World | None
    """None if the draft could not be read."""
    check: Check
    """The first that it failed, or `admitted`."""
    reason: str
    screening: Screening | None = None
    retuned: bool = False


class Creation(Value):
    world: World | None
    """None if none was admitted."""
    attempts: tuple[Attempt, ...] = ()
    rules: tuple[Rule, ...] = ()
    """Those that were learnt in making it."""


class AuditSettings(Value):
    instances: int = Field(default=24, ge=8, le=200)
    """Seeds on which a world's winning route is replayed."""
    random_episodes: int = Field(default=200, ge=20, le=2000)
    """Episodes of random play, each on a seed of its own."""
    most_by_chance: float = Field(default=0.35, ge=0, lt=1)
    """The share of them that may be won. A weak Explorer is hardly better than chance, and must win some."""
    most_by_rote: float = Field(default=0.6, ge=0, lt=1)
    """The share of seeds that one fixed list of actions, or one action repeated, may win."""
    retunes: int = Field(default=3, ge=0, le=20)
    """Further screenings of a draft, at other values of its axes, before the Creator is asked again."""


def verdict_on(screening: Screening) -> Verdict:
    """There is something to learn only where the harness both wins and loses."""
    if screening.failures or not screening.episodes:
        return "technical"
    if not screening.wins:
        return "too_hard"
    return "too_easy" if screening.wins == screening.episodes else "admitted"


def merge_rules(*lists: Iterable[Rule]) -> tuple[Rule, ...]:
    """In order. Of rules that have nearly the same words, the first stays."""
    kept: list[tuple[Rule, set[str]]] = []
    for rule in (rule for rules in lists for rule in rules):
        words = set(re.findall(r"\w+", rule.text.casefold()))
        if words and all(len(words & other) < _ALIKE * len(words | other) for _, other in kept):
            kept.append((rule, words))
    return tuple(rule for rule, _ in kept)
