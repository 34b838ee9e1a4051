"""`route.json`: the harness that a tree's router chose for a run with `bootstrap=TREE`."""

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Replied
from ch_ray.journal.folder import Folder
from ch_ray.journal.records import read_record, write_record
from ch_ray.journal.segments import read_events
from ch_ray.values import Value

_FILE = "route.json"


class Routed(Value):
    format: int = 1
    tree: str
    round: int
    node: str
    rationale: str
    usd: float
    """Of the router's calls."""
    entries: tuple[Entry, ...]

    @property
    def harness(self) -> Harness:
        return Harness().apply(map(Edit.put, self.entries))

    def write(self, run: Folder) -> None:
        write_record(run, _FILE, self)


def read_routed(run: Folder) -> Routed | None:
    return read_record(run, _FILE, Routed, "Delete it: a run that has not begun is then routed again.")


def routing_calls(run: Folder) -> list[Replied]:
    """Those that were made before the run had a journal, as it then takes them over: it pays for them."""
    calls = run.child("calls/router")
    replies = (event for event in read_events(calls) if isinstance(event, Replied))
    return [event.model_copy(update={"role": "host"}) for event in replies]
