"""Any `Task` as an `Environment` and its `Progress`."""

import io
import json
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Literal

from pydantic import ValidationError

from ch_ray.envs.protocol import (
    IllegalActionError,
    Observation,
    Place,
    Restorable,
    Spec,
    StaleSnapshotError,
)
from ch_ray.envs.tasks.task import Seen, Task
from ch_ray.errors import RunError
from ch_ray.values import JsonObject, Value, shorten

LONGEST_ACTION = 2000
_HISTORY = 100


class Turn(Value):
    action: str
    feedback: str
    refused: bool


class TaskEnvironment:
    """A refused action is an input like any other, and is paid for from the budget: so every episode ends,
    and a refusal is no free look at what the task hides."""

    milestones = ("completion",)

    def __init__(self, name: str, make: Callable[[], Task]) -> None:
        self._make = make
        self.task = task = make()
        """Sees what is hidden: it is for scoring and for oracles."""
        self._turns: list[Turn] = []
        self.spec = Spec(
            name=name,
            kind="task",
            goal=task.goal,
            guide=task.guide,
            actions=tuple(task.actions),
            pattern=task.pattern,
            budget=task.budget,
            repeatable=task.repeatable,
        )

    def observe(self, *, frame: bool = True) -> Observation:
        seen = self.task.observe()
        seen = Seen(seen) if isinstance(seen, str) else seen
        last = self._turns[-1] if self._turns else Turn(action="", feedback="", refused=False)
        left = self.task.budget - len(self._turns)
        text = f"{last.feedback}\n{seen.text}\nActions left: {left}".lstrip("\n")
        state: JsonObject = {
            **({"actions": [*self.spec.actions]} if self.spec.actions else {}),
            **seen.state,
            "state_text": text,
            "feedback": last.feedback,
            "refused": last.refused,
            "history": [turn.model_dump() for turn in self._turns[-_HISTORY:]],
            "actions_left": left,
            "done": self.is_over(),
        }
        brief = shorten(seen.text, 400) if seen.brief is None else seen.brief
        return Observation(
            place=self.place(),
            text=text,
            brief=f"{shorten(last.feedback, 80)}\n{brief}".strip(),
            screen_text=last.feedback,
            frame=self._png() if frame else None,
            # Through JSON, so that tuples become lists and nothing is shared with the task.
            state=json.loads(json.dumps(state)),
        )

    def place(self) -> Place:
        return Place(self.spec.name)

    def act(self, action: str) -> None:
        """Raises `IllegalActionError` only once the task is over."""
        if self.is_over():
            raise IllegalActionError("The task is over.")
        action = action[: LONGEST_ACTION + 1]
        try:
            feedback, refused = self.task.act(self._read(action)) or "", False
        except IllegalActionError as error:
            feedback, refused = f"Refused: {error}", True
        ending = " The task is completed." if self.met() else " The task is lost." if self.task.lost() else ""
        self._turns.append(Turn(action=action, feedback=f"{feedback}{ending}".strip(), refused=refused))

    def _read(self, action: str) -> str:
        """Spaces, case and brackets around the whole are forgiven."""
        actions, pattern = self.spec.actions, self.spec.pattern
        if len(action) > LONGEST_ACTION:
            raise IllegalActionError(f"An action has at most {LONGEST_ACTION:,} characters.")
        if not actions and pattern is None:
            return action
        tidy = " ".join(action.split())
        bare = tidy.strip("[]`'\". ")
        for text in (action, tidy, bare, bare.upper(), bare.lower()):
            if text in actions or (pattern is not None and re.fullmatch(pattern, text, re.ASCII)):
                return text
        for each in actions:
            if each.casefold() == bare.casefold():
                return each
        allowed = (
            f"Use one of: {shorten(', '.join(actions), 300)}." if actions else f"It must match {pattern}"
        )
        raise IllegalActionError(f"{shorten(action, 40)!r} is not an action. {allowed}")

    def met(self) -> tuple[str, ...]:
        return self.milestones if self.task.completed() else ()

    def is_over(self) -> bool:
        return bool(self.task.completed() or self.task.lost()) or len(self._turns) >= self.task.budget

    def score(self) -> float:
        if not 0 <= (score := float(self.task.score())) <= 100:
            raise RunError(f"{self.spec.name} gave a score of {score:g}. A task's score is from 0 to 100.")
        return round(score, 2)

    def state_hash(self) -> str:
        """Of all that can be seen, the history included, and of the score."""
        state = self.observe(frame=False).state
        return sha256(json.dumps([state, self.score()], sort_keys=True).encode()).hexdigest()

    def close(self) -> None:
        self.task.close()

    def _png(self) -> bytes | None:
        if (image := self.task.image()) is None:
            return None
        png = io.BytesIO()
        image.save(png, "PNG")
        return png.getvalue()


class _Snapshot(Value):
    """Data alone, so that opening another's run can run none of their code."""

    format: Literal[1] = 1
    turns: tuple[Turn, ...]
    own: bytes | None
    """The task's own snapshot, if it takes them."""
    state_hash: str


class RestorableTask(TaskEnvironment):
    """A task that takes no snapshots of its own is restored by acting again on a new instance."""

    def snapshot(self) -> bytes:
        own = self.task.snapshot() if isinstance(self.task, Restorable) else None
        saved = _Snapshot(turns=tuple(self._turns), own=own, state_hash=self.state_hash())
        return saved.model_dump_json().encode()

    def restore(self, snapshot: bytes) -> None:
        try:
            saved = _Snapshot.model_validate_json(snapshot)
        except ValidationError:
            raise StaleSnapshotError("it is damaged, or is no snapshot of a task.") from None
        twin = TaskEnvironment(self.spec.name, self._make)
        try:
            _bring(twin, saved)
        except BaseException:
            twin.close()
            raise
        self.task.close()
        self.task, self._turns = twin.task, twin._turns


def _bring(fresh: TaskEnvironment, saved: _Snapshot) -> None:
    if saved.own is not None and isinstance(fresh.task, Restorable):
        fresh.task.restore(saved.own)
        fresh._turns += saved.turns
    else:
        for turn in saved.turns:
            if not fresh.is_over():
                fresh.act(turn.action)
    if fresh.state_hash() != saved.state_hash:
        raise StaleSnapshotError("it is of another task, seed or version.")


def adapt(name: str, make: Callable[[], Task]) -> TaskEnvironment:
    """It is `Restorable` if the task is repeatable or has `snapshot` and `restore`. `make` is called once
    now, and again for each restore."""
    made = [make()]
    kind = RestorableTask if made[0].repeatable or isinstance(made[0], Restorable) else TaskEnvironment
    return kind(name, lambda: made.pop() if made else make())
