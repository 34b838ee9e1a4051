"""`tree-status.json`: where a tree of The Trinity stands. It is derived."""

from pydantic import Field, ValidationError

from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.status import KILLED, TREE, is_running
from ch_ray.models.protocol import Usage
from ch_ray.values import Value

STATUS = "tree-status.json"


class RoundStatus(Value):
    """Scores are from 0 to 100, and always of the router's own choices. None where there is none."""

    round: int
    """0 is the base harness."""
    train: float | None
    unseen: float | None
    """Cold, like `train`: with no preparation, and the router's memory frozen."""
    train_prepared: float | None = None
    unseen_prepared: float | None = None
    worlds: int = 0
    """That were admitted in it."""
    changes: int = 0
    kept: int = 0
    offers: int = 0
    """Of a parent's module to a child."""
    inherited: int = 0


class Cost(Value):
    calls: int = 0
    tokens: Usage = Usage()
    usd: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            calls=self.calls + other.calls, tokens=self.tokens + other.tokens, usd=self.usd + other.usd
        )


class TreeStatus(Value):
    format: int = 1
    dir: str
    state: State = "running"
    reason: str = "starting"
    """Why it ended or, while it runs, what it is doing."""
    about: str = ""
    nodes: dict[str, str] = Field(default_factory=dict)
    """What each is doing."""
    rounds: tuple[RoundStatus, ...] = ()
    episodes: int = 0
    usd: float = 0.0
    roles: dict[str, Cost] = Field(default_factory=dict)

    def write(self, folder: Folder) -> None:
        folder.put(STATUS, self.model_dump_json(indent=2).encode())

    def ended(self, state: State, reason: str) -> "TreeStatus":
        return self.model_copy(update={"state": state, "reason": reason, "nodes": {}})


def is_tree(folder: Folder) -> bool:
    return folder.get(TREE, count=1) is not None


def stored_tree_status(folder: Folder) -> TreeStatus:
    """As its writer last left it."""
    try:
        stored = TreeStatus.model_validate_json(folder.get(STATUS) or b"")
    except ValidationError:
        return TreeStatus(dir=str(folder))
    return stored.model_copy(update={"dir": str(folder)})


def read_tree_status(folder: Folder) -> TreeStatus:
    live, status = is_running(folder), stored_tree_status(folder)
    if status.state == "running" and not live:
        status = status.ended("stopped", KILLED)
    about = (folder.get("about.txt") or b"").decode(errors="replace").strip()
    return status.model_copy(update={"about": about})
