"""Takes a sweep from its words to its end: the checks, the roster, the cluster, and the signals."""

import resource
from collections.abc import Sequence
from contextlib import suppress

from ch_ray.checks import check
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.roster import SweepStatus, member_folder
from ch_ray.launch import in_charge_of, open_cluster, stop_on_signals
from ch_ray.mirror import mirroring
from ch_ray.runner.crew import Charter
from ch_ray.runner.home import make_out
from ch_ray.sweep.conductor import Conductor, SweepWatcher
from ch_ray.sweep.grid import Grid, kind_of, read_grid
from ch_ray.sweep.plan import Plan, plan_sweep


def check_sweep(grid: Grid, *, need_key: bool = True) -> Plan:
    """Raise `UsageError` for every mistake that shows before anything is started or written."""
    out = grid.runs[0].settings.out
    folder = open_folder(out) if out else None
    plan = plan_sweep(grid, folder)
    # What is wrong with one seed or world is wrong with them all.
    kinds = {kind_of(run): name for name, run in plan.runs.items()}
    for name in kinds.values():
        run = plan.runs[name]
        update: dict[str, object] = {"out": str(member_folder(folder, name)) if folder else None}
        if not (run.harness.start or run.bootstrap):
            # What it inherits does not exist yet.
            update["harness"] = run.harness.model_copy(update={"start": "blank"})
        check(run.model_copy(update=update), need_key=need_key)
    return plan


def play_sweep(words: Sequence[str], watch: SweepWatcher, label: str = "sweep") -> SweepStatus:
    """`label` is in the name of the folder, where the words give none."""
    check_sweep(grid := read_grid(words))
    return launch_sweep(grid, make_out(grid.runs[0].settings.out, label), watch)


def launch_sweep(grid: Grid, folder: Folder, watch: SweepWatcher) -> SweepStatus:
    """Returns when every run has ended or the sweep was stopped. `watch` is called about twice a second."""
    _allow_many_files()
    with in_charge_of(folder):
        plan = plan_sweep(grid, folder)
        plan.roster.write(folder)
        runs = list(plan.runs.values())
        charter = Charter(folder, grid.settings.usd, shares=any(run.harness.share for run in runs))
        with (
            mirroring(folder, runs[0].wandb),
            stop_on_signals(folder),
            open_cluster(runs[0], charter) as cluster,
        ):
            return Conductor(plan, grid.settings, folder, cluster).conduct(watch)


def _allow_many_files() -> None:
    """Each run holds a lock, and a file in the mirror. The usual limit is 256 on macOS and 1,024 on Linux."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240, hard):
        with suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY and soft < wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return
