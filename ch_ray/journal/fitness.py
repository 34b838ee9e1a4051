"""How the model has fared with its harness, and how much of it the model has."""

from collections import Counter, defaultdict, deque
from typing import NamedTuple

from ch_ray.harness.edits import Author, Key
from ch_ray.harness.lineage import Lineage
from ch_ray.journal import events as ev

_ROUNDS = 3
_LEAST_ROOM = 1000


class Round(NamedTuple):
    """Of a refinement by the model."""

    step: int
    kept: int
    lost: int
    """Passes that failed or could make no edit, and edits that were refused or rolled back."""


class Fitness:
    def __init__(self) -> None:
        self.changes: list[ev.Fitted] = []
        self.under: defaultdict[int, list[ev.Fitted]] = defaultdict(list)
        """Every change, by the version that was in force."""
        self.rounds: deque[Round] = deque(maxlen=_ROUNDS)
        """The latest, since the model last took the refinements over."""
        self.room: int | None = None
        """Once a new conversation has been too long for the model: the characters for its playbook, and
        as many for its list of entries and for its recap."""
        self._opened = 0
        self._by_model: set[str] = set()
        self._lost: Counter[str] = Counter()
        self._fumbled: defaultdict[str, set[str]] = defaultdict(set)

    @property
    def last(self) -> ev.Fitted | None:
        return self.changes[-1] if self.changes else None

    @property
    def warnings(self) -> list[str]:
        cut = f"a request was too long, so the playbook is cut at {self.room or 0:,} characters"
        return [cut] * bool(self.room) + [
            f"after step {each.step}: {each.reason}" for each in self.changes[-1:]
        ]

    def add(self, event: ev.Event, lineage: Lineage) -> None:
        match event:
            case ev.Started(origin=origin) if origin:
                self._fork(origin)
            case ev.Fitted():
                if event.model_free != bool(self.last and self.last.model_free):
                    self.rounds.clear()
                self.changes.append(event)
                self.under[lineage.number].append(event)
            case ev.Prompted(role="agent"):
                shown = len(lineage.current.prompt[: self.room])
                self._opened = max(shown, len(event.message.text)) if event.opening else 0
            case ev.Replied(role="agent") if event.reply.flaw == "overflow" and self._opened > _LEAST_ROOM:
                self.room = max(min(self._opened, self.room or self._opened), _LEAST_ROOM) // 2
            case ev.Judged() if self.rounds:
                keys = (ruling.key for ruling in event.rulings if ruling.verdict == "rolled back")
                undone = sum(_writer(key, lineage) == "refiner" for key in keys)
                step, kept, lost = self.rounds.pop()
                self.rounds.append(Round(step, max(kept - undone, 0), lost + undone))
            case _ if event.at.startswith("refine/"):
                self._refine(event, *event.at.split("/")[1:3])

    def _refine(self, event: ev.Event, number: str, part: str) -> None:
        """A round counts only as it lands, since its passes end by the clock."""
        match event:
            case ev.Refining(proposer="passes"):
                self._by_model.add(number)
            case ev.Called(role="refiner") if not event.outcome.ok:
                self._fumbled[number].add(part)
            case ev.Passed():
                self._lost[number] += bool(event.error) or (part in self._fumbled[number] and not event.edits)
            case ev.Revised() if event.name != "tidy":
                self._lost[number] += len(event.refused)
            case ev.Refined():
                landed, lost = event.version or event.proposal, self._lost.pop(number, 0)
                self._fumbled.pop(number, None)
                if number in self._by_model:
                    self._by_model.remove(number)
                    self.rounds.append(Round(event.step, len(landed.edits) if landed else 0, lost))

    def _fork(self, origin: ev.Origin) -> None:
        """Another model is judged afresh."""
        if origin.new_model:
            self.room = None
        other_terms = any(key.startswith(("refiner.fit.", "agent.tools")) for key in origin.changed)
        if origin.new_model or origin.new_refiner or other_terms:
            self.changes.clear()
            self.rounds.clear()


def _writer(key: Key, lineage: Lineage) -> Author | None:
    """Of the entry's last edit, other than the checks."""
    return next((author for author in lineage.authors_of(key) if author != "checks"), None)
