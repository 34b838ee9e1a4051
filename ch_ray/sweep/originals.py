"""The runs of a sweep are pooled, so each must begin from the same files as those before it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from ch_ray.envs.files import is_there
from ch_ray.envs.own_code import own_code_version
from ch_ray.errors import UsageError
from ch_ray.journal.events import Started
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import first_start, read_events
from ch_ray.runner.adapters import check_adapters
from ch_ray.runner.beginning import begin, tree_named
from ch_ray.runner.kept import files_to_keep, ledger_of
from ch_ray.runner.settings import RunSettings

_Run = tuple[RunSettings, Folder]


def check_same_files(asked: Sequence[tuple[RunSettings, Folder | None]], earlier: Sequence[_Run]) -> None:
    """Raises `UsageError`. A run that is asked for has no folder if this command adds it."""
    every = [settings for settings, _ in asked]
    for settings, run, first in _beside(every, earlier, _game):
        if not settings.rom or is_there(settings.rom):
            files_to_keep(run, ledger_of([first]), settings)
    for settings, run, _ in _beside(every, earlier, lambda each: tuple(m.adapter for m in each.models)):
        check_adapters(settings, run)
    # A run that has begun has its own copy of its harness.
    heirs = (each for each, run in asked if each.bootstrap and not (run and run.list("journal")))
    for found in _beside(heirs, earlier, lambda each: (each.bootstrap, each.harness, each.played)):
        _check_harness(*found)
    # A sweep may be continued once a fault in the user's code is mended. Its report then says so.
    for found in _beside((each for each, run in asked if not run), earlier, _game):
        _check_code(*found)


def _game(settings: RunSettings) -> Hashable:
    return str(settings.unplaced), settings.state, settings.symbols, settings.maze


def _beside(
    asked: Iterable[RunSettings], earlier: Sequence[_Run], key: Callable[[RunSettings], Hashable]
) -> Iterator[tuple[RunSettings, Folder, Started]]:
    """For each key, one of those asked for, with an earlier run that has begun and how it began."""
    unmatched = {key(settings): settings for settings in asked}
    for settings, run in earlier:
        if key(settings) in unmatched and (first := first_start(run)):
            yield unmatched.pop(key(settings)), run, first


def _check_harness(settings: RunSettings, run: Folder, first: Started) -> None:
    if not tree_named(settings) and first.version and begin(settings).version.hash != first.version.hash:
        raise UsageError(
            f"bootstrap={settings.bootstrap} has changed since {run} began from it. Give another out=, or "
            f"restore it: `ch harness export {run} FOLDER --version 0` writes what that run had."
        )


def _check_code(settings: RunSettings, run: Folder, first: Started) -> None:
    played = (event.own_code for event in read_events(run) if isinstance(event, Started))
    if first.own_code and (now := own_code_version(settings)) and now not in played:
        raise UsageError(
            f"Your code has changed since {run} played it: it was {first.own_code}, and is {now}. "
            "The runs could not be compared, so restore it, or give another out=."
        )
