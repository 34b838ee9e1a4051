"""What a run's game began from. The run keeps a copy of all of it but a user's ROM."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import ValidationError

from ch_ray.envs.catalog import Opened, open_environment
from ch_ray.envs.files import Kept, is_there, read_file, read_rom, read_state
from ch_ray.errors import UsageError
from ch_ray.journal.events import Started
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.segments import read_events
from ch_ray.journal.status import no_run
from ch_ray.runner.continuity import ROM, kept_rom, stored_settings
from ch_ray.runner.settings import RunSettings
from ch_ray.values import explain

FILES = {
    "rom": ROM,
    "state": "start.state",
    "symbols": "symbols.sym",
    "maze": "start.maze",
    "world_file": "world.py",
}
MOVABLE = ("rom", "core", "game")
"""The settings that name what a run needs again and has no copy of."""


class Opening(NamedTuple):
    """All that it takes to open the game that a journal's inputs went into, on any machine."""

    settings: RunSettings
    rom: bytes | None
    kept: Kept

    def open(self) -> Opened:
        return open_environment(*self)


def keep_files(folder: Folder, ledger: Ledger, settings: RunSettings) -> None:
    """Copy them into a new run, and into an old one that has lost them. Raises as `files_to_keep` does."""
    for file, data in files_to_keep(folder, ledger, settings).items():
        folder.put(file, data)
        folder.sync(file)


def files_to_keep(folder: Folder, ledger: Ledger, settings: RunSettings) -> dict[str, bytes]:
    """Those that the run lacks. Raises `UsageError` for one that is no longer what the run began with."""
    kept_rom(folder, ledger, settings)
    lacking = {}
    for setting, file in FILES.items():
        if (name := getattr(settings, setting)) is None or (setting == "rom" and settings.game != "lantern"):
            continue
        kept = folder.get(file) if ledger.starts else None
        if kept and not is_there(name):
            continue
        setting = "task" if setting == "world_file" else setting
        data = _contents(setting, name)
        if kept is None:
            lacking[file] = data
        elif data != _contents(setting, name, kept):
            raise UsageError(
                f"{setting}={name} is not the same as {folder}/{file}, which the run began with. "
                "Move one of them away to continue with the other, or give another out=."
            )
    return lacking


def _contents(setting: str, name: str, kept: bytes | None = None) -> bytes:
    """Unpacked, since the archive that holds a state may hold its ROM too. An older run kept it packed."""
    if setting == "state":
        return read_state(name, kept)
    return kept or (read_rom(name) if setting == "rom" else read_file(setting, name))


def opening(folder: Folder, ledger: Ledger, settings: RunSettings) -> Opening:
    """Raises `UsageError` if the run's ROM is gone or different."""
    rom = kept_rom(folder, ledger, settings)
    if not ledger.starts and settings.game == "lantern" and settings.rom:
        rom = folder.get(ROM)
    copies = {name: folder.get(FILES[name]) for name in Kept._fields if getattr(settings, name)}
    # A fork may have a new seed, but its inputs went into a game with the first.
    seed = ledger.starts[0].settings["seed"] if ledger.starts else settings.seed
    return Opening(settings.model_copy(update={"seed": seed}), rom, Kept(**copies))


def reopen(folder: Folder, moved: Mapping[str, str] | None = None) -> Opening:
    """As the run was last played. `moved` gives new places to the settings of `MOVABLE`."""
    ledger = _starts_of(folder)
    if others := [key for key in moved or () if key not in MOVABLE]:
        raise UsageError(f"{others[0]}= cannot change once a run is played. Only rom=, core= and game= can.")
    before = stored_settings(ledger)
    try:
        settings = RunSettings.model_validate(before.model_dump() | {**(moved or {})})
    except ValidationError as error:
        raise UsageError(f"{explain(error)}.") from None
    if settings.played != before.played:
        raise UsageError(f"{folder} is a run of {before.played}. game= can only say where its file is now.")
    return opening(folder, ledger, settings)


def ledger_of(starts: Iterable[Started]) -> Ledger:
    """Of a run's starts alone: all that these functions read, and it does not grow with the run."""
    ledger = Ledger()
    ledger.starts += starts
    return ledger


def _starts_of(folder: Folder) -> Ledger:
    ledger = ledger_of(event for event in read_events(folder) if isinstance(event, Started))
    if not ledger.starts:
        raise no_run(folder)
    return ledger
