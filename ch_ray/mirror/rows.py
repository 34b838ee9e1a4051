"""What a run's events become in W&B. The same journal always gives the same rows, in the same order."""

from dataclasses import dataclass

from ch_ray.harness.edits import Version
from ch_ray.harness.entries import PLURALS
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Ended, Event, Observed, version_in
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.runner.continuity import flatten
from ch_ray.values import JsonObject


@dataclass(frozen=True)
class Change:
    version: Version
    before: Harness
    after: Harness


@dataclass(frozen=True)
class Row:
    number: int
    """W&B's own step. It counts rows, since edits and endings fall between the run's steps."""
    values: JsonObject
    frame: bytes | None = None
    caption: str = ""
    change: Change | None = None


class Rows:
    """A row for each step, each version of the harness and each ending."""

    def __init__(self, frame_every: int | None) -> None:
        self.ledger = Ledger()
        self.count = 0
        self._frame_every = frame_every
        self._frame: bytes | None = None
        self._news = ""
        """A step's frame is taken as it begins, so a milestone is seen in the next step's."""

    def add(self, event: Event) -> Row | None:
        before = self.ledger.lineage.current
        step = self.ledger.apply(event)
        if isinstance(event, Observed):
            self._frame = event.frame
        if step:
            row = self._step(step)
        elif version := version_in(event):
            after = self.ledger.lineage.current
            sizes = {f"harness/{plural}": len(after.shelf(kind)) for kind, plural in PLURALS.items()}
            values = self._totals() | sizes | {"harness/prompt_characters": len(after.prompt)}
            row = Row(self.count, values, change=Change(version, before, after))
        elif isinstance(event, Ended):
            row = Row(self.count, self._totals())
        else:
            return None
        self.count += 1
        return row

    @property
    def config(self) -> JsonObject:
        start = self.ledger.starts[-1]
        # An address may hold a password.
        settings = {key: value for key, value in flatten(start.settings) if not key.endswith("base_url")}
        origin = self.ledger.origin
        fork: JsonObject = {"fork.dir": origin.dir, "fork.step": origin.step} if origin else {}
        return settings | fork | {"code": start.code}

    @property
    def summary(self) -> JsonObject:
        ended, reached = self.ledger.ended, self.ledger.milestones
        return {
            "state": ended.state if ended else "running",
            "reason": ended.reason if ended else "",
            **(self.ledger.standing.model_dump(exclude={"over"}) if self.ledger.standing else {}),
            **{f"presses_to/{milestone.name}": milestone.presses for milestone in reached},
        }

    def _totals(self) -> JsonObject:
        ledger, spent = self.ledger, self.ledger.spent
        return {
            "step": ledger.present_step,
            "presses": ledger.presses,
            "milestones": len(ledger.milestones),
            "hours": ledger.seconds / 3600,
            "cost/usd": spent.usd,
            "cost/calls": spent.calls,
            **{f"cost/{kind}_tokens": count for kind, count in spent.usage.model_dump().items()},
            "harness/version": ledger.lineage.number,
            "harness/refinements": ledger.refinements,
        }

    def _step(self, step: Step) -> Row:
        values: JsonObject = {
            **self._totals(),
            "play/location": self.ledger.place.location,
            "play/tool_calls": len(step.calls),
            "play/tool_errors": sum(not call.outcome.ok for call in step.calls),
            "play/stalled_steps": max(step.number - self.ledger.last_progress, 0),
        }
        news, self._news = self._news, ", ".join(step.milestones)
        if self._frame_every is None or not (news or (step.number - 1) % self._frame_every == 0):
            return Row(self.count, values)
        caption = f"Step {step.number}, {step.place.location}{f': after {news}' if news else ''}"
        return Row(self.count, values, self._frame, caption)
