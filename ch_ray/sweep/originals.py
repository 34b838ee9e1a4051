"""A run that is added to a sweep must begin from the same files as those that it will be pooled with."""

from collections.abc import Callable, Hashable, Sequence

from ch_ray.envs.files import is_there
from ch_ray.envs.own_code import own_code_version
from ch_ray.errors import UsageError
from ch_ray.journal.events import Started
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.segments import first_start, read_events
from ch_ray.runner.adapters import check_adapters
from ch_ray.runner.beginning import begin, tree_named
from ch_ray.runner.kept import files_to_keep
from ch_ray.runner.settings import RunSettings


def check_same_files(added: Sequence[RunSettings], earlier: Sequence[tuple[RunSettings, Folder]]) -> None:
    """Raises `UsageError`. Each file is held against one run that began from a file of that name."""
    for names, check in _CHECKS:
        unchecked = {key: settings for settings in added if (key := names(settings))}
        for settings, run in earlier:
            if names(settings) in unchecked and (first := first_start(run)):
                check(unchecked.pop(names(settings)), run, first)


def _check_game(added: RunSettings, run: Folder, first: Started) -> None:
    if not added.rom or is_there(added.rom):
        ledger = Ledger()
        ledger.starts.append(first)
        files_to_keep(run, ledger, added)
    # A run that was continued after its code was mended has played that version too.
    played = (event.own_code for event in read_events(run) if isinstance(event, Started))
    if first.own_code and (now := own_code_version(added)) and now not in played:
        raise UsageError(
            f"Your code has changed since {run} played it: it was {first.own_code}, and is {now}. "
            "The runs could not be compared, so restore it, or give another out=."
        )


def _check_harness(added: RunSettings, run: Folder, first: Started) -> None:
    if not tree_named(added) and first.version and begin(added).version.hash != first.version.hash:
        raise UsageError(
            f"bootstrap={added.bootstrap} has changed since {run} began from it. Give another out=, or "
            f"restore it: `ch harness export {run} FOLDER --version 0` writes what that run had."
        )


_CHECKS: tuple[
    tuple[Callable[[RunSettings], Hashable], Callable[[RunSettings, Folder, Started], None]], ...
] = (
    (lambda run: (run.played, run.state, run.symbols, run.maze), _check_game),
    (lambda run: run.bootstrap and (run.bootstrap, run.harness, run.played), _check_harness),
    (
        lambda run: tuple(each.adapter for each in run.models),
        lambda added, run, _: check_adapters(added, run),
    ),
)
