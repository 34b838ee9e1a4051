"""Takes a tree from its settings to its end: the folder, the cluster, and the signals."""

from collections.abc import Callable, Sequence
from functools import partial

from ch_ray.checks import check_out
from ch_ray.growing.checks import check_plan, check_same_tree
from ch_ray.growing.words import read_plan
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.tree import TreeStatus, is_tree, read_tree_status, stored_tree_status
from ch_ray.launch import drive, in_charge_of
from ch_ray.runner.crew import Charter
from ch_ray.runner.home import make_out
from ch_ray.settings import split
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.job import Growth
from ch_ray.trinity.offers import Gift, gift_of

TreeWatcher = Callable[[TreeStatus], None]


def plan_for(words: Sequence[str], *, need_key: bool = True) -> Plan:
    """Writes nothing. Raises `UsageError`."""
    out = dict(map(split, words)).get("out")
    folder = open_folder(out) if out and out != "null" else None
    if folder:
        check_out(folder, "tree")
    before = Archive.read(folder) if folder and is_tree(folder) else None
    plan = read_plan(words, before)
    if before:
        check_same_tree(before, plan)
    check_plan(plan, need_key=need_key)
    return plan


def grow_tree(words: Sequence[str], watch: TreeWatcher, gift: Gift | None = None) -> TreeStatus:
    """Returns when it has finished or was stopped. `watch` is called about twice a second."""
    plan = plan_for(words)
    folder = make_out(plan.explorer.out, "trinity")
    with in_charge_of(folder):
        Archive(folder, plan).keep_plan(plan)
        _mark(folder, "running", "starting")
        drive(
            Growth(folder, plan, gift),
            Charter(folder, plan.settings.trinity.usd, shares=False),
            plan.cast.values(),
            read=partial(stored_tree_status, folder),
            watch=watch,
            end=partial(_mark, folder),
        )
    return read_tree_status(folder)


def offer_to(tree: Folder, run: Folder, words: Sequence[str], watch: TreeWatcher) -> TreeStatus:
    """With the settings that the tree was grown with, and then these."""
    archive = Archive.read(tree)
    return grow_tree([*archive.plan.words, *words, f"out={tree}"], watch, gift_of(run, archive))


def _mark(folder: Folder, state: State, reason: str) -> None:
    stored_tree_status(folder).ended(state, reason).write(folder)
