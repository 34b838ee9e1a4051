"""`route.json`: the harness that a tree's router chose for a run with `bootstrap=TREE`."""

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry
from ch_ray.harness.value import Harness
from ch_ray.journal.folder import Folder
from ch_ray.values import Value

_FILE = "route.json"


class Routed(Value):
    format: int = 1
    tree: str
    round: int
    node: str
    rationale: str
    usd: float
    """Of the router's call, which the run's own cost leaves out."""
    entries: tuple[Entry, ...]

    @property
    def harness(self) -> Harness:
        return Harness().apply(map(Edit.put, self.entries))

    def write(self, run: Folder) -> None:
        run.put(_FILE, self.model_dump_json(indent=1).encode())
        run.sync(_FILE)


def read_routed(run: Folder) -> Routed | None:
    return Routed.model_validate_json(data) if (data := run.get(_FILE)) else None
