"""A step as its readers want it: the Refiner, the agent's recap, the report and `steps/`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ch_ray.envs.protocol import Landmark, Place
from ch_ray.journal.events import (
    Adapted,
    Called,
    Event,
    Observed,
    Prompted,
    Replied,
    Started,
    Stepped,
    version_in,
)
from ch_ray.journal.said import Said
from ch_ray.models.protocol import Flaw, Usage


@dataclass
class Step:
    number: int
    place: Place
    observation: str
    screen_text: str
    landmarks: tuple[Landmark, ...]
    harness_version: int
    """Like the four above, as the step began."""
    presses: int
    """So far, this step's included."""
    text: str = ""
    """What the agent wrote beside its calls."""
    flaw: Flaw | None = None
    calls: list[Called] = field(default_factory=list)
    """In the order in which they ended, those of sub-agents and skills too."""
    usage: Usage = field(default_factory=Usage)
    usd: float = 0.0
    milestones: tuple[str, ...] = ()
    seconds: float = 0.0
    adapter_version: int | None = None
    """Of the weights that co-learning had in force."""
    said: tuple[Said, ...] = ()
    """By modules, in order."""

    @property
    def own_calls(self) -> list[Called]:
        return [call for call in self.calls if call.role == "agent"]

    @property
    def inputs(self) -> list[str]:
        return [each for call in self.calls if call.outcome.played for each in call.outcome.played.inputs]

    @property
    def path(self) -> list[Place]:
        """Each new place after the one where it began."""
        return [place for call in self.calls if call.outcome.played for place in call.outcome.played.path]


class StepFold:
    def __init__(self) -> None:
        self.open: Step | None = None
        self.presses = 0
        self._version = 0
        self.adapter_version: int | None = None

    def add(self, event: Event) -> Step | None:
        """Returns the step that this event completes."""
        if version := version_in(event):
            self._version = version.number
        step = self.open
        match event:
            case Observed():
                self.open = Step(
                    event.step,
                    event.place,
                    event.text,
                    event.screen_text,
                    event.landmarks,
                    self._version,
                    self.presses,
                    adapter_version=self.adapter_version,
                )
            case Adapted():
                self.adapter_version = event.version
            case Started(origin=origin) if origin and origin.new_model:
                self.adapter_version = None
            case Prompted() if step:
                step.said += event.said
            case Replied(reply=reply) if step and event.role in ("agent", "subagent"):
                step.usage, step.usd = step.usage + reply.usage, step.usd + reply.usd
                if event.role == "agent":
                    step.text, step.flaw = reply.message.text, reply.flaw
            case Called(outcome=outcome) if step and event.role != "refiner":
                step.calls.append(event)
                step.said += outcome.said
                self.presses += len(outcome.played.inputs) if outcome.played else 0
            case Stepped() if step:
                step.presses, step.seconds = self.presses, event.seconds
                step.milestones = tuple(milestone.name for milestone in event.milestones)
                self.open = None
                return step
        return None


def steps_in(events: Iterable[Event]) -> Iterator[Step]:
    fold = StepFold()
    return (step for event in events if (step := fold.add(event)))
