"""Begins a run as a copy of another's first steps. The parent is only read."""

import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain, islice, takewhile

from ch_ray.errors import RunError, UsageError
from ch_ray.harness.edits import Commit, EditError, Version
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.text import between
from ch_ray.journal.events import Event, Observed, Origin, Started
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.remote import RemoteFolder
from ch_ray.journal.segments import UNFINISHED, Seal, Writer, next_epoch, read_events
from ch_ray.journal.status import no_run
from ch_ray.journal.uploads import Uploader
from ch_ray.runner.adapters import KEPT_ADAPTERS
from ch_ray.runner.beginning import begin
from ch_ray.runner.continuity import changes, stored_settings
from ch_ray.runner.kept import FILES
from ch_ray.runner.settings import RunSettings

FIXED = ("game", "task", "episodes", "resettable", "world", "state", "symbols", "maze", "refiner.demo")
"""What a run takes in as it begins. Inherited inputs mean something only in the game that they went into."""
_BATCH = 2000


def ledger_after(parent: Folder, step: int) -> Ledger:
    """Where the parent stood as the next step began."""
    ledger = Ledger()
    for event in takewhile(lambda e: not (isinstance(e, Observed) and e.step > step), read_events(parent)):
        ledger.apply(event)
    if not ledger.starts:
        raise no_run(parent)
    if ledger.steps != step:
        raise UsageError(f"{parent} has no step {step}: give --step 0 to {ledger.steps}.")
    return ledger


def check_forkable(ledger: Ledger, settings: RunSettings) -> None:
    changed = changes(stored_settings(ledger), settings)
    if fixed := [said for key, said in changed.items() if key in FIXED]:
        raise UsageError(f"A fork keeps what its parent began from, but {'; '.join(fixed)}. Start a new run.")


def branch(parent: Folder, ledger: Ledger, start: Started, folder: Folder) -> None:
    """`ledger` is from `ledger_after`. The journal appears whole or not at all."""
    for name in (*FILES.values(), *parent.list(KEPT_ADAPTERS)):
        if (data := parent.get(name)) is not None:
            folder.put(name, data)
            folder.sync(name)
    events = chain(islice(read_events(parent), ledger.count), [start])
    epoch = int(start.at.removeprefix("start/"))
    if isinstance(folder, RemoteFolder):
        _upload(events, epoch, folder)
    else:
        _write(events, epoch, folder)


def _upload(events: Iterable[Event], epoch: int, folder: RemoteFolder) -> None:
    folder.put(UNFINISHED, b"")
    for left in set(folder.list("journal")) - {UNFINISHED}:
        folder.delete(left)
    uploader = Uploader(folder, Seal(ends={}))
    uploader.epoch = epoch
    for event in events:
        uploader.append(event)
        if uploader.waiting == _BATCH:
            uploader.sync()
    uploader.sync()
    folder.delete(UNFINISHED)


def _write(events: Iterable[Event], epoch: int, folder: Folder) -> None:
    staging = Folder(folder.path / ".forking")
    shutil.rmtree(staging.path, ignore_errors=True)
    try:
        staging.path.mkdir()
        writer = Writer(staging, 0)
        writer.epoch = epoch
        for event in events:
            writer.append(event)
        writer.sync()
        (staging.path / "journal").rename(folder.path / "journal")
    except OSError as error:
        raise RunError(f"{folder} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(staging.path, ignore_errors=True)


def first_event(parent: Folder, ledger: Ledger, settings: RunSettings) -> Started:
    """The first that is the fork's own."""
    old, last = stored_settings(ledger), ledger.starts[-1]
    changed = changes(old, settings)
    other_model = any(key.startswith("model.") or key == "player" for key in changed)
    other_refiner = any(key.startswith("refiner.model") or key == "refiner.enabled" for key in changed)
    # A condition that names no bundle of its own takes the harness as it stands.
    other_bundle = (settings.bootstrap or settings.harness.start) not in (
        None,
        old.bootstrap or old.harness.start,
    )
    return Started(
        **{name: getattr(last, name) for name in ("format", "code", "spec", "milestones", "rom_hash")},
        # Its epochs follow the parent's, so that no position comes twice.
        at=f"start/{next_epoch(parent)}",
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=settings.model_dump(mode="json", exclude={"out"}),
        state_hash=ledger.state_hash,
        version=_new_bundle(ledger, settings) if other_bundle else None,
        origin=Origin(
            dir=parent.identity,
            step=ledger.steps,
            usd=ledger.spent.usd + (ledger.origin.usd if ledger.origin else 0),
            changed=tuple(changed),
            new_model=other_model,
            new_refiner=other_refiner or (other_model and settings.refiner.model is None),
        ),
    )


def _new_bundle(ledger: Ledger, settings: RunSettings) -> Version | None:
    """The version in which the harness becomes the starting bundle of the fork's condition."""
    first = begin(settings).version
    if not (edits := between(ledger.lineage.current, Lineage([first]).current)):
        return None
    commit = Commit(
        base=ledger.lineage.number, edits=edits, author="start", step=ledger.steps, reason=first.reason
    )
    try:
        return ledger.lineage.propose(commit, settings.harness)
    except EditError as error:
        raise UsageError(f"The fork's bundle cannot replace its parent's harness: {error}.") from None
