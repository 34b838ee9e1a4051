"""Cuts one rollout into sliding windows as it is played. A resumed run gives the same ones."""

from collections.abc import Iterator

from ch_ray.colearn.settings import JudgeSettings
from ch_ray.colearn.windows import EARLIER, Moment, Sight, Source, Window
from ch_ray.envs.protocol import Observation
from ch_ray.journal.events import Event, Observed, Prompted, Replied, Stepped
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Assistant, Request


class Recorder:
    def __init__(self, source: Source, steps: range, settings: JudgeSettings) -> None:
        self.ledger = Ledger()
        """The run's, once it has shown an event."""
        self.sights: dict[int, Sight] = {}
        """As each step began."""
        self.harness_before = ""
        self._source = source
        self._range = steps
        self._settings = settings
        self._reach = max(EARLIER, settings.still_steps)
        self._steps: dict[int, Step] = {}
        self._requests: dict[int, Request] = {}
        self._replies: dict[int, Assistant] = {}
        self._cut = steps.start - 1
        """The last step of the last window."""

    @property
    def last(self) -> int:
        return min(self.ledger.steps, self._range[-1])

    @property
    def run(self) -> str:
        return self._source.folder.name

    def read(self, event: Event, ledger: Ledger) -> None:
        self.ledger, number = ledger, ledger.present_step
        if isinstance(event, Stepped) and self._range.start - self._reach <= number < self._range.stop:
            self._steps[number] = ledger.recent[-1]
        if isinstance(event, Observed) and self._range.start <= number <= self._range.stop:
            self.sights[number] = _sight(event, ledger)
            self.harness_before = self.harness_before or ledger.lineage.current.hash
        if number in self._range and isinstance(event, Prompted | Replied) and event.role == "agent":
            if isinstance(event, Replied):
                self._replies.setdefault(number, event.reply.message)
            else:
                self._requests.setdefault(number, ledger.conversation.request(seed=0, must_call=True))

    def see(self, observation: Observation) -> Iterator[Window]:
        """Between two steps. Gives the windows that have ended since it was last called."""
        self.sights[self.ledger.steps + 1] = _sight(observation, self.ledger)
        while (end := self._cut + self._settings.stride) <= self.last:
            yield self._window(end)

    def rest(self) -> Iterator[Window]:
        """Once play has ended: the window of any steps that are left over."""
        if self._cut < self.last:
            yield self._window(self.last)

    def _window(self, last: int) -> Window:
        self._cut, first = last, max(last - self._settings.window + 1, self._range.start)
        moments = tuple(
            Moment(self._steps[n], self.sights[n], self.sights[n + 1], self._requests[n], self._replies[n])
            for n in range(first, last + 1)
        )
        return Window(
            self._source,
            self.ledger.starts[-1].spec,
            tuple(self._steps[n] for n in range(max(first - self._reach, 1), first)),
            moments,
            tuple(self.ledger.inputs[: moments[-1].after.presses]),
        )


def _sight(seen: Observed | Observation, ledger: Ledger) -> Sight:
    return Sight(seen.place, seen.text, seen.screen_text, seen.frame, ledger.presses, ledger.state_hash)
