"""What a run that started from a tree has learnt, as an offer to its node."""

from collections.abc import Iterable
from typing import NamedTuple

from ch_ray.errors import UsageError
from ch_ray.harness.entries import Entry
from ch_ray.harness.text import between
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.status import is_running
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.routed import read_routed
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Offer


class Gift(NamedTuple):
    giver: str
    node: str
    entries: tuple[Entry, ...]
    """Those that the run added or changed. What it deleted stays in the node."""

    def among(self, offers: Iterable[Offer]) -> Offer | None:
        """What came of it, if it has been offered."""
        return next((each for each in offers if each.inheritance.giver == self.giver), None)


def gift_of(run: Folder, archive: Archive) -> Gift:
    """Raises `UsageError` if the run has nothing that this tree may take."""
    if is_running(run):
        raise UsageError(f"{run} is still playing. Wait for it, or end it with `ch stop`.")
    ledger, routed, tree = read_run(run), read_routed(run), archive.plan.tree
    nodes = [(archive.folder.name, node.id) for node in tree.nodes] if tree else []
    if not (routed and (routed.tree, routed.node) in nodes):
        raise UsageError(f"{run} has no node here: it did not start with bootstrap={archive.folder}.")
    if (task := stored_settings(ledger).played) in archive.plan.unseen:
        raise UsageError(f"{run} played {task}, which is unseen. What it learnt must not reach the tree.")
    lineage = ledger.lineage
    if any(version.run for version in lineage.versions):
        raise UsageError(f"{run} shared its harness with other runs, which may have played unseen tasks.")
    if not (entries := tuple(edit.entry for edit in between(lineage.at(0), lineage.current) if edit.entry)):
        raise UsageError(f"{run} has added nothing to the harness that it started with.")
    return Gift(f"run {run.name} at {lineage.current.hash[:8]}", routed.node, entries)
