"""`status.json`: a summary of the ledger that outsiders can read quickly. It is derived."""

from typing import TYPE_CHECKING

from pydantic import Field, ValidationError

from ch_ray.envs.protocol import Episode
from ch_ray.errors import UsageError
from ch_ray.journal.events import Milestone, Origin, State
from ch_ray.journal.folder import Folder
from ch_ray.models.protocol import Usage
from ch_ray.values import Value

if TYPE_CHECKING:
    from ch_ray.journal.ledger import Ledger

FILE = "status.json"
ROSTER = "sweep.json"
"""What a sweep has in place of a journal."""
TREE = "tree.json"
"""And a tree of The Trinity."""
KILLED = "its process was killed; the same command continues it"
"""The reason of whatever says that it is running, while nobody holds its lock."""
NO_PROGRESS = "no progress"
"""How the warning of a stall begins."""


class Status(Value):
    format: int = 1
    dir: str
    state: State = "running"
    reason: str = "starting"
    """Why it ended or, while it runs, what it is doing."""
    steps: int = 0
    presses: int = 0
    milestones: tuple[Milestone, ...] = ()
    milestones_total: int = 0
    score: float | None = None
    """A task's, from 0 to 100, once a step has been played. A game has none."""
    completed: bool | None = None
    """What the task's checker says. Of several episodes, the score is their mean, and this is of them all."""
    episodes: tuple[Episode, ...] = ()
    """With `episodes=`, those that have ended."""
    location: str = ""
    x: int | None = None
    y: int | None = None
    harness_version: int = 0
    adapter_version: int | None = None
    """Of the weights that co-learning has put in force."""
    latest_edit: str = ""
    refinements: int = 0
    proposals: int = 0
    """Waiting in `ch harness review`."""
    trial_presses: int = 0
    """Made in copies of the game, and not among `presses`."""
    verdicts: dict[str, int] = Field(default_factory=dict)
    """How often the checks gave each."""
    latest_refusal: str = ""
    """Or rollback, with its reason."""
    hand_edited: bool = False
    model_calls: int = 0
    tokens: Usage = Usage()
    usd: float = 0.0
    seconds: float = 0.0
    state_hash: str = ""
    stalled_steps: int = 0
    """Since the last milestone, new cell or new text."""
    origin: Origin | None = None
    warnings: tuple[str, ...] = ()

    def write(self, folder: Folder) -> None:
        folder.put(FILE, self.model_dump_json(indent=2).encode())


def summarise(folder: Folder, ledger: "Ledger", state: State, reason: str) -> Status:
    spent = ledger.spent
    return Status(
        dir=str(folder),
        state=state,
        reason=reason,
        steps=ledger.steps,
        presses=ledger.presses,
        milestones=tuple(ledger.milestones),
        milestones_total=len(ledger.starts[-1].milestones) if ledger.starts else 0,
        score=ledger.standing.score if ledger.standing else None,
        completed=ledger.standing.completed if ledger.standing else None,
        episodes=tuple(ledger.episodes.ended),
        location=ledger.place.location,
        x=ledger.place.x,
        y=ledger.place.y,
        harness_version=max(ledger.lineage.number, 0),
        adapter_version=ledger.adapted.version if ledger.adapted else None,
        latest_edit=ledger.latest_edit,
        refinements=ledger.refinements,
        proposals=len(ledger.proposals),
        trial_presses=ledger.docket.trial_presses,
        verdicts=dict(ledger.docket.verdicts),
        latest_refusal=ledger.docket.latest_refusal,
        hand_edited=ledger.hand_edited,
        model_calls=spent.calls,
        tokens=spent.usage,
        usd=spent.usd,
        seconds=ledger.seconds,
        state_hash=ledger.state_hash,
        stalled_steps=max(ledger.steps - ledger.last_progress, 0),
        origin=ledger.origin,
        warnings=warnings_of(ledger),
    )


def warnings_of(ledger: "Ledger") -> tuple[str, ...]:
    return (*ledger.warnings, *_stall(ledger))


def _stall(ledger: "Ledger") -> list[str]:
    """Its words stay the same for as long as the stall lasts, so that a log has them once."""
    patience = ledger.starts[-1].settings.get("stall_warning") if ledger.starts else None
    if not isinstance(patience, int) or ledger.steps - ledger.last_progress < patience:
        return []
    return [f"{NO_PROGRESS}: no new milestone, cell or text since step {ledger.last_progress}"]


def stored_status(folder: Folder) -> Status | None:
    """As its writer last left it. It may be called at any rate, and may be `folder.pace` seconds old."""
    return _parse(folder, folder.glance(FILE))


def _parse(folder: Folder, data: bytes | None) -> Status | None:
    try:
        return Status.model_validate_json(data or b"").model_copy(update={"dir": str(folder)})
    except ValidationError:
        return None


def read_status(folder: Folder) -> Status:
    """Goes to the journal only where the stored summary is missing, or its writer was killed."""
    alive = is_running(folder)
    stored = _parse(folder, folder.get(FILE))
    if stored and (alive or stored.state != "running"):
        return stored
    if alive:
        return Status(dir=str(folder))
    if not stored and not folder.list("journal"):
        raise no_run(folder)
    # Imported here so that the usual case answers at once.
    from ch_ray.journal.ledger import read_ledger

    return status_of(folder, read_ledger(folder))


def status_of(folder: Folder, ledger: "Ledger") -> Status:
    if is_running(folder):
        return summarise(folder, ledger, "running", "playing")
    if ledger.ended:
        return summarise(folder, ledger, ledger.ended.state, ledger.ended.reason)
    return summarise(folder, ledger, "stopped", KILLED)


def is_running(folder: Folder) -> bool:
    return folder.locked("driver")


def no_run(folder: Folder) -> UsageError:
    if folder.get(ROSTER, count=1) is not None:
        one = folder.child(next(iter(folder.list("runs")), "runs/NAME"))
        return UsageError(f"{folder} is a sweep, and this needs one of its runs, such as {one}.")
    if folder.get(TREE, count=1) is not None:
        return UsageError(f"{folder} is a tree, and this needs a run, such as an episode in its runs/.")
    cause = "it has no journal" if folder.exists() else "there is no such folder"
    return UsageError(f"{folder} is not a run: {cause}. Give the folder that `ch run` printed.")
