"""What a new run starts from. It goes into the journal, so a resumed run needs none of its sources."""

from pathlib import Path
from typing import NamedTuple

from ch_ray.agent.modules.examination import examine
from ch_ray.errors import UsageError
from ch_ray.examples import find_run, is_example
from ch_ray.harness.bundle import read_bundle
from ch_ray.harness.checks import check
from ch_ray.harness.edits import Commit, Edit, EditError, Version
from ch_ray.harness.entries import Prompt
from ch_ray.harness.inheritance import inherit
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.shipped import shipped
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Objective
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.status import ROSTER, is_running, no_run
from ch_ray.journal.tree import is_tree
from ch_ray.paths import locate
from ch_ray.refiner.demonstration import read_demonstration
from ch_ray.runner.routed import read_routed
from ch_ray.runner.settings import RunSettings
from ch_ray.values import shorten

HANDWORK = "the harness that it inherits was edited by hand"
"""A note that reports look for."""


class Beginning(NamedTuple):
    """Fields of the first `Started`."""

    version: Version
    objectives: tuple[Objective, ...]
    notes: tuple[str, ...]
    demonstration: str


def begin(settings: RunSettings, run: Folder | None = None) -> Beginning:
    """Reads, and writes nothing. With `bootstrap=TREE`, `run` holds the route. Raises `UsageError`."""
    played, notes = settings.played, list[str]()
    if settings.bootstrap:
        if run and (routed := read_routed(run)):
            harness, origin = routed.harness, f"tree {routed.tree}, node {routed.node}"
        else:
            harness, origin = _source(_named(settings.bootstrap), settings, notes)
        length = len(harness.prompt)
        harness, dropped = inherit(harness, origin)
        if len(harness.prompt) < length / 3:
            notes.append("most of the inherited prompt was dropped as old goals: see `ch harness log`")
        harness = _fitting(harness, settings, notes)
        if not harness.prompt.strip():
            harness = harness.apply([Edit.put(Prompt(text=shipped("blank", played).harness.prompt))])
        reason = f"Inherited from {origin}." + "".join(
            f" Dropped from the prompt: {shorten(each, 80)}" for each in dropped
        )
        goals: tuple[str, ...] = ()
    elif settings.harness.start:
        harness, goals = shipped(settings.harness.start, played)
        reason = f"The {settings.harness.start} bundle."
    else:
        raise UsageError(
            f"harness={settings.harness.name} needs bootstrap=PATH: a finished run, or a bundle."
        )
    commit = Commit(base=-1, edits=tuple(map(Edit.put, harness)), author="start", step=0, reason=reason)
    try:
        version = Lineage().propose(commit, settings.harness)
        examine(commit.edits, settings.sandbox, settings.agent)
    except EditError as error:
        raise UsageError(f"The starting harness does not fit: {error}.") from None
    demo = settings.refiner.demo
    return Beginning(
        version,
        objectives=tuple(Objective(text=text, since=1) for text in goals),
        notes=tuple(notes),
        demonstration=read_demonstration(_named(demo), settings.refiner_model.context_tokens) if demo else "",
    )


def tree_named(settings: RunSettings) -> Folder | None:
    """That of `bootstrap`, if it is a tree."""
    return folder if settings.bootstrap and is_tree(folder := _named(settings.bootstrap)) else None


def _named(name: str) -> Folder:
    if (path := Path(name)).parent == Path.cwd() and is_example(path.name):
        return open_folder(find_run(path.name))
    return open_folder(name if "://" in name else locate(name))


def _source(folder: Folder, settings: RunSettings, notes: list[str]) -> tuple[Harness, str]:
    if is_tree(folder):
        raise UsageError(
            f"bootstrap={folder} is a tree, which only `ch run`, `ch sweep` and `ch trinity eval` route by. "
            "Give the bundle that `ch trinity route --to` writes."
        )
    if not folder.list("journal"):
        if folder.get(ROSTER, count=1) is not None:
            raise no_run(folder)
        if folder.remote:
            raise UsageError(
                f"bootstrap={folder} is not a run: it has no journal. A bundle must be on a disk."
            )
        bundle = read_bundle(folder.path, settings.harness)
        notes += bundle.notes
        return bundle.harness, f"bundle {folder.name}"
    if is_running(folder):
        raise UsageError(
            f"bootstrap={folder} is still playing. Wait for it, or use `ch harness export` and give that."
        )
    lineage = (ledger := read_run(folder)).lineage
    if ledger.hand_edited or any(HANDWORK in start.notes for start in ledger.starts):
        notes.append(HANDWORK)
    return lineage.current, f"run {folder.name}, version {lineage.number}"


def _fitting(harness: Harness, settings: RunSettings, notes: list[str]) -> Harness:
    """One entry that fails a check is left out. Too many entries are for the commit to refuse."""
    kept = []
    for edit in map(Edit.put, harness):
        try:
            check(edit, "start", Harness(), Harness(), settings.harness)
            kept.append(edit)
        except EditError as error:
            notes.append(f"{edit.key} was left out: {error.cause}")
    return Harness().apply(kept)
