"""Runs and sweeps as Python objects. It only reads, so a run may be playing."""

from os import PathLike, fspath

from ch_ray.errors import UsageError
from ch_ray.examples import find_run
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.roster import SweepStatus, read_roster
from ch_ray.journal.status import Status
from ch_ray.journal.tree import TreeStatus, is_tree
from ch_ray.loading.run import Run
from ch_ray.loading.sweep import Sweep

__all__ = ["Run", "Sweep", "find_folder", "load"]


def load(address: str | PathLike[str] | Status | SweepStatus) -> Run | Sweep:
    """Open a folder, an `s3://` or `gs://` address, `"example"`, or what `ch_ray.run` returned.

    Each part is read when it is first used, and kept: load a live run again to see more of it.
    Raises `UsageError` for anything that is not a run or a sweep.
    """
    folder = find_folder(
        address.dir if isinstance(address, Status | SweepStatus | TreeStatus) else fspath(address)
    )
    if is_tree(folder):
        raise UsageError(
            f"{folder} is a tree. Load one of the episodes in its runs/, "
            "or read the CSV files that `ch report` writes in its tables/."
        )
    roster = read_roster(folder)
    return Run(folder) if roster is None else Sweep(folder, roster)


def find_folder(address: str) -> Folder:
    """As a command finds its DIR."""
    return open_folder(address if "://" in address or address.startswith("~") else find_run(address))
