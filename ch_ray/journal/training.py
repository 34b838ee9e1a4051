"""`colearn-status.json`: where the students of `ch colearn` stand. It is derived."""

from pydantic import ValidationError

from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.status import KILLED, Status
from ch_ray.values import Value

CHARTER = "colearn.json"
"""What a folder of `ch colearn` has beside a sweep's roster."""
_FILE = "colearn-status.json"


class StudentStatus(Value):
    name: str
    runs: tuple[str, ...] = ()
    """Those of its present iteration."""
    iterations: int = 0
    """Finished."""
    activity: str = ""
    adapter_version: int | None = None
    adapter: str | None = None
    """The live adapter's folder, within this one."""
    labels: int = 0
    """By the teacher, in all."""
    lessons: int = 0
    """The labels, and the student's own replies that were kept."""
    rolled_back: int = 0
    reward: float | None = None
    """This and the rest are of its last iteration."""
    held_out_loss: tuple[float, float] | None = None
    """Before and after."""
    warning: str = ""


class TrainingStatus(Value):
    format: int = 1
    state: State = "running"
    reason: str = "starting"
    iterations: int = 0
    """Wanted."""
    usd: float = 0.0
    """Of the judge and the teacher."""
    students: tuple[StudentStatus, ...] = ()

    def write(self, folder: Folder) -> None:
        folder.put(_FILE, self.model_dump_json(indent=1).encode())

    def ended(self, state: State, reason: str) -> "TrainingStatus":
        students = tuple(each.model_copy(update={"activity": ""}) for each in self.students)
        return self.model_copy(update={"state": state, "reason": reason, "students": students})

    def of_run(self, name: str, run: Status) -> Status:
        """A run that has played an iteration's steps has not finished while more iterations follow."""
        if self.state == "finished" or run.state == "running":
            return run
        paused = run.reason.startswith("limits.steps=") or run.reason == "it has not begun"
        student = next((each for each in self.students if name in each.runs), None)
        if not (paused and student and student.iterations < self.iterations):
            return run
        waiting = "its judge and teacher" if student.activity == "playing" and run.steps else "its student"
        reason = f"waiting for {waiting}" if self.state == "running" else self.reason
        return run.model_copy(
            update={"state": "running" if self.state == "running" else "stopped", "reason": reason}
        )


def read_training_status(folder: Folder, *, live: bool) -> TrainingStatus | None:
    """None unless the folder is one of `ch colearn`."""
    try:
        stored = TrainingStatus.model_validate_json(folder.get(_FILE) or b"")
    except ValidationError:
        if folder.get(CHARTER, count=1) is None:
            return None
        stored = TrainingStatus()
    if stored.state == "running" and not live:
        return stored.ended("stopped", KILLED)
    return stored
