"""Whether a command continues the same experiment."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import cache
from hashlib import sha256

from ch_ray.envs.files import is_there, read_rom
from ch_ray.errors import UsageError
from ch_ray.journal.code import code_version as code_version
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.segments import first_start
from ch_ray.runner.settings import RunSettings
from ch_ray.values import Json, Value

ROM = "game.gb"

MAY_CHANGE = (
    "out",
    "cluster",
    "rom",
    "core",
    "check_rom",
    "count_from",
    "checkpoint_every",
    "stall_warning",
    "limits.*",
    "outage.*",
    "wandb.*",
    "pool.*",
    "sandbox.unconfined",
    "agent.flawed_replies",
    *(
        f"{model}.{name}"
        for model in ("*model", "checks.reviewer", "checks.judge")
        for name in ("base_url", "self_hosted", "price.*", "timeout_seconds", "rpm", "device", "threads")
    ),
    "*model.serve",
    "*model.server.*",
)
"""Settings that say where and for how long a run is played, and not what is played. A ROM is its hash."""


@cache
def may_change(key: str) -> bool:
    return any(fnmatch(key, pattern) for pattern in MAY_CHANGE)


def stored_settings_of(folder: Folder) -> RunSettings | None:
    """Those that a run began with, from its first record alone."""
    return RunSettings.model_validate(first.settings) if (first := first_start(folder)) else None


def stored_settings(ledger: Ledger) -> RunSettings:
    """Those of the last start. A setting that is newer than the run has its default."""
    return RunSettings.model_validate(ledger.starts[-1].settings)


def check_same_experiment(folder: Folder, ledger: Ledger, settings: RunSettings) -> None:
    if ledger.starts:
        refuse_changes(folder, list(changes(stored_settings(ledger), settings).values()))


def refuse_changes(folder: Folder, changed: Sequence[str]) -> None:
    """Raises `UsageError` if there are any. Each says how a setting differs from the folder's."""
    if changed:
        more = f", and {len(changed) - 4} more" if len(changed) > 4 else ""
        raise UsageError(
            f"{folder} holds another experiment: {'; '.join(changed[:4])}{more}. "
            "Give the same settings to continue it, or another out=."
        )


def changes(before: RunSettings, after: RunSettings) -> dict[str, str]:
    """Each setting that makes it another experiment, with the words for how it changed."""
    return differences(
        *(dict(flatten(each.model_dump(mode="json"))) | each.unplaced for each in (before, after))
    )


def own_changes(before: Value, after: Value, free: Sequence[str]) -> dict[str, str]:
    """The same, of a job's own settings. Those that match a pattern of `free` may change too."""
    found = differences(*(dict(flatten(each.model_dump(mode="json"))) for each in (before, after)))
    return {key: said for key, said in found.items() if not any(fnmatch(key, each) for each in free)}


def differences(old: dict[str, Json], new: dict[str, Json]) -> dict[str, str]:
    """The same, of flattened settings of any kind."""
    return {
        key: f"{key} was {_said(old.get(key))} and is now {_said(new.get(key))}"
        for key in old | new
        if old.get(key) != new.get(key) and not may_change(key)
    }


def flatten(tree: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    if not isinstance(tree, dict):
        yield prefix, tree
        return
    for key, value in tree.items():
        yield from flatten(value, f"{prefix}.{key}" if prefix else key)


def _said(value: Json) -> str:
    return f"a list of {len(value)}" if isinstance(value, list) else "unset" if value is None else str(value)


def kept_rom(folder: Folder, ledger: Ledger, settings: RunSettings) -> bytes | None:
    """The cartridge that the run began with. None before it has begun, and where a world makes it again.

    Of a user's ROM the run has only the hash, so `rom=` must name it. Raises `UsageError` if it does not.
    """
    if not ledger.starts or (wanted := ledger.starts[0].rom_hash) is None:
        return None
    if (rom := folder.get(ROM)) and sha256(rom).hexdigest() == wanted:
        return rom
    if settings.game == "lantern" and not settings.rom:
        return None
    if not (settings.rom and is_there(settings.rom)):
        gone = f"{settings.rom} is gone" if settings.rom else "none is named"
        raise UsageError(
            f"{folder} needs the ROM that it began with (SHA-256 {wanted[:12]}), and {gone}. "
            "Give rom= the place where it is now."
        )
    if (found := sha256(rom := read_rom(settings.rom)).hexdigest()) != wanted:
        raise UsageError(
            f"rom={settings.rom} is not the ROM that {folder} began with: its SHA-256 is {found[:12]}, "
            f"not {wanted[:12]}. Give rom= that one, or start a new run with another out=."
        )
    return rom
