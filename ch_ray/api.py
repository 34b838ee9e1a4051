"""ch_ray from Python."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ch_ray.checks import check, check_alone
from ch_ray.errors import RunError, UsageError
from ch_ray.fork import prepare_fork
from ch_ray.growing.launch import TreeWatcher, grow_tree, offer_to
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.journal.roster import SweepStatus
from ch_ray.journal.status import Status
from ch_ray.journal.tree import TreeStatus
from ch_ray.keywords import Overrides, Setting, as_overrides
from ch_ray.launch import Watcher, launch
from ch_ray.mirror import mirroring
from ch_ray.report.page import write_report
from ch_ray.runner.home import make_folder
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings, split
from ch_ray.student import or_the_student
from ch_ray.sweep.conductor import SweepWatcher
from ch_ray.sweep.evaluation import evaluation_words
from ch_ray.sweep.launch import play_sweep
from ch_ray.training.launch import play_training
from ch_ray.trinity.scores import Evaluation, scores_of

S = TypeVar("S", SweepStatus, TreeStatus)


def run(*overrides: Overrides, watch: Watcher = lambda _: None, **keywords: Setting) -> Status:
    """Start or continue a run, as `ch run` does, and write its report: `run("harness=minimal", "out=a")`.

    Settings may also be dicts or keywords, and later ones win: `run(out="a", limits={"steps": 100})`.
    Raises `UsageError` for a mistake in the settings, and `RunError` if the run fails.
    """
    settings = read_settings(or_the_student(as_overrides(*overrides, keywords)))
    check(settings)
    check_alone(settings)
    return _play(settings, make_folder(settings), watch)


def sweep(*overrides: Overrides, watch: SweepWatcher = lambda _: None, **keywords: Setting) -> SweepStatus:
    """Play what is missing of a grid, as `ch sweep` does, and write its report: `sweep("seed=0,1,2")`.

    Raises `UsageError` for a mistake in the settings. A run that fails is a row of the result.
    """
    return _reported(play_sweep(or_the_student(as_overrides(*overrides, keywords)), watch))


def colearn(*overrides: Overrides, watch: SweepWatcher = lambda _: None, **keywords: Setting) -> SweepStatus:
    """Warm a student up and train it as it plays, as `ch colearn` does: `colearn("preset=laptop")`.

    The result's `training` has the students. Raises `UsageError` for a mistake, and `RunError` if it fails.
    """
    return _reported(play_training(as_overrides(*overrides, keywords), watch))


def _reported(status: S) -> S:
    folder = open_folder(status.dir)
    played = status.rounds if isinstance(status, TreeStatus) else any(run.steps for run in status.runs)
    # Whoever stopped it does not want to wait for figures.
    if played and not stop_reason(folder):
        try:
            write_report(folder)
        except RunError as error:
            return status.model_copy(update={"reason": f"{status.reason}; it has no report: {error}"})
    return status


def trinity(*overrides: Overrides, watch: TreeWatcher = lambda _: None, **keywords: Setting) -> TreeStatus:
    """Grow a tree of harnesses, or continue one, as `ch trinity run` does: `trinity("trinity.tree=suite")`.

    It writes the tree's report. Raises `UsageError` for a mistake, and `RunError` if it fails.
    """
    return _reported(grow_tree(as_overrides(*overrides, keywords), watch))


def offer(
    tree: str | Path, run: str | Path, *overrides: Overrides, watch: TreeWatcher = lambda _: None
) -> TreeStatus:
    """Put what a run has learnt to the node that it started from, as `ch trinity offer` does."""
    return _reported(offer_to(open_folder(tree), open_folder(run), as_overrides(*overrides), watch))


def evaluate(*overrides: Overrides, watch: SweepWatcher = lambda _: None, **keywords: Setting) -> Evaluation:
    """Score a harness on tasks, as `ch trinity eval` does: `evaluate(split="unseen", bootstrap="mine")`."""
    words = evaluation_words(dict(map(split, as_overrides(*overrides, keywords))))
    return scores_of(play_sweep(words, watch, "eval"))


def fork(
    parent: str | Path, step: int, *overrides: Overrides, watch: Watcher = lambda _: None, **keywords: Setting
) -> Status:
    """Start or continue a run that goes on from a step of another, as `ch fork` does."""
    return _play(*prepare_fork(open_folder(parent), step, as_overrides(*overrides, keywords)), watch)


def _play(settings: RunSettings, folder: Folder, watch: Watcher) -> Status:
    try:
        with mirroring(folder, settings.wandb):
            status = launch(settings, folder, watch)
    except UsageError:
        raise
    except RunError:
        with suppress(RunError):
            write_report(folder)
        raise
    if folder.list("journal"):
        try:
            write_report(folder)
        except RunError as error:
            return status.model_copy(update={"warnings": (*status.warnings, f"It has no report: {error}")})
    return status
