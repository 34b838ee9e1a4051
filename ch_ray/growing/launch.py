"""Takes a tree from its settings to its end: the folder, the cluster, and the signals."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ch_ray.errors import RunError, UsageError
from ch_ray.growing.checks import check_plan, check_same_tree
from ch_ray.growing.words import read_plan
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.inbox import clear_stop, stop_reason
from ch_ray.journal.roster import read_roster
from ch_ray.journal.tree import TreeStatus, is_tree, read_tree_status, stored_tree_status
from ch_ray.launch import open_cluster, see_through, stop_on_signals
from ch_ray.models.catalog import fetch_model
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
    before = Archive.read(folder) if folder and is_tree(folder) else None
    if folder and not before and (folder.list("journal") or read_roster(folder)):
        raise UsageError(f"{folder} holds a run or a sweep, and no tree. Give another out=.")
    plan = read_plan(words, before)
    if before:
        check_same_tree(before, plan)
    check_plan(plan, need_key=need_key)
    return plan


def grow_tree(words: Sequence[str], watch: TreeWatcher, gift: Gift | None = None) -> TreeStatus:
    """Returns when it has finished or was stopped. `watch` is called about twice a second."""
    plan = plan_for(words)
    folder = make_out(plan.explorer.out, "trinity")
    with folder.lock("driver", wait=1):
        clear_stop(folder)
        Archive(folder, plan).keep_plan(plan)
        stored_tree_status(folder).ended("running", "starting").write(folder)
        with stop_on_signals(folder):
            _work(Growth(folder, plan, gift), watch)
    return read_tree_status(folder)


def offer_to(tree: Folder, run: Folder, words: Sequence[str], watch: TreeWatcher) -> TreeStatus:
    """With the settings that the tree was grown with, and then these."""
    archive = Archive.read(tree)
    return grow_tree([*archive.plan.words, *words, f"out={tree}"], watch, gift_of(run, archive))


def _work(job: Growth, watch: TreeWatcher) -> None:
    folder = job.folder

    def show() -> None:
        status, delay = stored_tree_status(folder), cluster.waiting(folder)
        watch(status.model_copy(update={"reason": delay}) if delay else status)

    try:
        # On a cluster, the node that needs the weights fetches them.
        for model in dict.fromkeys(job.plan.cast.values()) if job.settings.cluster != "attach" else ():
            fetch_model(model, abandon=lambda: stop_reason(folder))
        with open_cluster(job.settings, Charter(folder, None, shares=False)) as cluster:
            ended = see_through(lambda: None if stop_reason(folder) else cluster.work(job), folder, show, 0.5)
    except RunError as error:
        with suppress(RunError):
            stored_tree_status(folder).ended("failed", str(error)).write(folder)
        raise
    if ended is None:
        stored_tree_status(folder).ended("stopped", stop_reason(folder) or "its caller ended").write(folder)
