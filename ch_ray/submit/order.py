"""What is to be sent: the command, once its settings have passed every check that this machine can make."""

import sys
import sysconfig
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from ch_ray.colearn.warmup.gathering import check_runs
from ch_ray.errors import UsageError
from ch_ray.growing.checks import check_plan
from ch_ray.growing.words import read_plan
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.launch import check
from ch_ray.paths import absolute, noting
from ch_ray.runner.continuity import stored_settings_of
from ch_ray.runner.kept import FILES
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings, split
from ch_ray.submit.parcel import exists
from ch_ray.sweep.grid import Grid, read_grid
from ch_ray.sweep.launch import check_sweep
from ch_ray.training.checks import check_training
from ch_ray.training.words import Training, read_training, warmup_words

Kind = Literal["run", "sweep", "colearn", "warmup", "trinity"]

_LIBRARIES = frozenset(("site-packages", "dist-packages"))


class Order(NamedTuple):
    words: tuple[str, ...]
    """What follows `ch` on the cluster."""
    out: str
    files: frozenset[str]
    """The names that the settings led to, as they were given."""
    modules: frozenset[str]
    """A game's own code, where it is imported by name."""


def prepare(kind: Kind, words: Sequence[str], extras: Sequence[str] = (), *, there: bool = False) -> Order:
    """Needs no key, and does not look into `out`. Raises `UsageError`.

    `extras` are more files to send. With `there`, those that the runs name are neither checked nor sent.
    """
    words = warmup_words(words) if kind == "warmup" else words
    words = [*words, *_attach(words)]
    for extra in extras:
        if not exists(extra):
            raise UsageError(f"--with {extra} cannot be sent: there is no such file or folder.")
    imported = set(sys.modules)
    with noting() as files:
        readers = {"run": _read_run, "sweep": _read_sweep, "trinity": _read_tree}
        runs, check_all = readers.get(kind, _read_training)(words)
        out = _lasting(runs[0].out)
        if there:
            files &= {value for key, value in map(split, words) if key in ("experiment", "preset")}
        else:
            check_all()
            # A core is built for one kind of machine, and W&B's folder is only written to.
            left = {path for run in runs for path in (run.core, run.wandb.dir)}
            files -= {name for name in files if absolute(name) in left}
    # A game's package goes even if it was installed, since the cluster may lack it.
    games = {(run.task or run.game).rpartition(":")[0] for run in runs if not there} & sys.modules.keys()
    modules = {*games, *filter(_is_own, sys.modules.keys() - imported)}
    command = (kind, "run") if kind == "trinity" else (kind,)
    return Order((*command, *words), out, frozenset({*files, *extras}), frozenset(modules))


def _read_run(words: Sequence[str]) -> tuple[list[RunSettings], Callable[[], object]]:
    settings = read_settings(words)
    return [settings], lambda: check(_as_new(settings), need_key=False)


def _read_sweep(words: Sequence[str]) -> tuple[list[RunSettings], Callable[[], object]]:
    grid = read_grid(words)
    return [run.settings for run in grid.runs], lambda: check_sweep(_all_new(grid), need_key=False)


def _read_tree(words: Sequence[str]) -> tuple[list[RunSettings], Callable[[], object]]:
    plan = read_plan(words)
    runs = [plan.explorer.model_copy(update={"task": task}) for task in (plan.train | plan.unseen).values()]
    return runs, lambda: check_plan(plan, need_key=False)


def _read_training(words: Sequence[str]) -> tuple[list[RunSettings], Callable[[], object]]:
    settings, grid = read_training(words)

    def check_all() -> None:
        check_training(Training(settings, _all_new(grid)), need_key=False, runs=False)
        here = [name for name in settings.warmup.runs if settings.warms_up and "://" not in name]
        for run in check_runs(here):
            _note_start(run)

    return [run.settings for run in grid.runs], check_all


def _note_start(run: Folder) -> None:
    """The warm-up plays a run's game again, so what that began from goes with its journal."""
    played = stored_settings_of(run)
    for name in filter(None, (played.rom if played else None, *(f"{run}/{file}" for file in FILES.values()))):
        exists(name)


def _all_new(grid: Grid) -> Grid:
    return grid._replace(runs=[replace(run, settings=_as_new(run.settings)) for run in grid.runs])


def _as_new(settings: RunSettings) -> RunSettings:
    """The submitter may have no way into `out`, and a new run is the one that reads all its files."""
    core = settings.core if settings.core and exists(settings.core) else None
    return settings.model_copy(update={"out": None, "core": core})


def _is_own(module: str) -> bool:
    """Whether it is the user's code, rather than Python's or an installed library's."""
    spec = getattr(sys.modules[module], "__spec__", None)
    if not (spec and spec.has_location):
        return False
    file = Path(spec.origin)
    return not (file.is_relative_to(sysconfig.get_path("stdlib")) or _LIBRARIES.intersection(file.parts))


def _attach(words: Sequence[str]) -> list[str]:
    cluster = dict(map(split, words)).get("cluster")
    if cluster not in (None, "attach"):
        raise UsageError(f"cluster={cluster} would not use the cluster that the job goes to. Leave it out.")
    return [] if cluster else ["cluster=attach"]


def _lasting(out: str | None) -> str:
    if out is None:
        fault = "A job needs out="
    elif "://" in out or out.startswith("/"):
        return str(open_folder(out))
    elif out.startswith("~"):
        fault = f"out={out} may mean another folder on each node"
    else:
        fault = f"out={out} would be deleted with the job's own folder"
    raise UsageError(
        f"{fault}. Give s3://BUCKET/NAME, gs://BUCKET/NAME, or the absolute path of a folder that every "
        "node shares."
    )
