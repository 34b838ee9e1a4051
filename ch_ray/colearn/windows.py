"""A few steps of a rollout, and what a judge and a teacher make of them."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ch_ray.colearn.lessons import Alternative
from ch_ray.envs.protocol import Place, Spec
from ch_ray.journal.folder import Folder
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Adapter, Assistant, Request
from ch_ray.runner.settings import RunSettings

EARLIER = 10
"""The steps that a judge or a teacher is told of, before those that it is asked about."""


class Sight(NamedTuple):
    """The game between two steps."""

    place: Place
    text: str
    screen_text: str
    frame: bytes | None
    presses: int
    state_hash: str


class Moment(NamedTuple):
    step: Step
    before: Sight
    after: Sight
    request: Request
    """Exactly what the student was sent."""
    reply: Assistant


class Source(NamedTuple):
    """The run that a window is of."""

    lane: str
    folder: Folder
    settings: RunSettings
    adapter: Adapter | None
    """The student's, as it played."""


@dataclass(frozen=True)
class Window:
    source: Source
    spec: Spec
    earlier: tuple[Step, ...]
    moments: tuple[Moment, ...]
    inputs: tuple[str, ...]
    """All of the run's, up to the window's end."""

    @property
    def first(self) -> int:
        return self.moments[0].step.number

    @property
    def last(self) -> int:
        return self.moments[-1].step.number

    @property
    def steps(self) -> list[Step]:
        return [moment.step for moment in self.moments]

    def moment(self, step: int) -> Moment:
        return self.moments[step - self.first]

    def before(self, step: int) -> list[Step]:
        """The same in every window that holds that step."""
        return [each for each in (*self.earlier, *self.steps) if step - EARLIER <= each.number < step]

    def stands_still(self, steps: int) -> bool:
        """Whether so many steps, up to its end, changed neither the place nor the text on the screen."""
        last, end = [*self.earlier, *self.steps][-steps:], self.moments[-1].after
        return len(last) == steps and all(
            (step.place, step.screen_text) == (end.place, end.screen_text) for step in last
        )


class Judgement(NamedTuple):
    score: float
    """From 0 to 1."""
    parts: dict[str, float]


class Label(NamedTuple):
    reply: Assistant
    alternatives: tuple[Alternative, ...] = ()


class Judge(Protocol):
    async def score(self, window: Window) -> Judgement | None:
        """None where it could not say, which is never taken for a low score."""

    async def close(self) -> None: ...


class Teacher(Protocol):
    async def relabel(self, window: Window, steps: list[int]) -> list[Label | None]:
        """What the student should have replied at each."""

    async def close(self) -> None: ...
