"""The check of a user's ROM against its reader, which comes before any money is spent on the pair."""

import fcntl
import platform
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from hashlib import sha1, sha256
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ch_ray.envs.catalog import Opened, is_title
from ch_ray.envs.files import NOTHING_KEPT, is_there, read_file, title_of
from ch_ray.envs.games.faults import reading
from ch_ray.envs.games.game import Game
from ch_ray.envs.games.opening import unreadable
from ch_ray.envs.games.reader import Reader
from ch_ray.envs.games.titles import find_title, revision_of, source_of
from ch_ray.envs.games.trial import Outcome, try_out
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import first_start
from ch_ray.journal.status import stored_status
from ch_ray.models.catalog import is_paid
from ch_ray.paths import cache_folder
from ch_ray.runner.continuity import code_version
from ch_ray.runner.kept import Opening, files_to_keep, ledger_of, opening
from ch_ray.runner.settings import RunSettings

_SHOWN = 5

_passed: set[str] = set()
"""Serves where the cache cannot be written."""


class Report(NamedTuple):
    failure: str | None
    summary: str
    lines: tuple[str, ...]
    """For a bug report. They hold nothing of the ROM but its names."""


def check_game(settings: RunSettings, begun: Folder | None, *, to_play: bool) -> None:
    """Raises `UsageError` for a game that will not open, and `RunError` for one whose map is wrong.

    `begun` holds the run, or its parent, which has its own copies of what it began from.
    """
    start = Opening(settings, None, NOTHING_KEPT)
    if begun and (first := first_start(begun)):
        ledger = ledger_of([first])
        files_to_keep(begun, ledger, settings)
        start = opening(begun, ledger, settings)
    game = (opened := start.open()).environment
    with reading(*unreadable(settings)), closing(game):
        first_look(opened)
    if settings.played == "gameboy":
        _require_eyes(settings)
    has_paid = bool(begun and (status := stored_status(begun)) and status.usd)
    if not (to_play and is_title(settings) and settings.check_rom and _is_paid(settings)) or has_paid:
        return
    assert isinstance(game, Game)
    key = _key(start, game)
    with ExitStack() as held:
        if key in _passed or _take_turn(key, held):
            return
        if failure := vet(start).failure:
            raise RunError(
                f"rom={settings.rom} failed its check as game={settings.game}: {failure}. `ch doctor` with "
                "the same settings gives the report; check_rom=false plays it anyway."
            )


def first_look(opened: Opened) -> None:
    """Asks of a game what its first step will, so that a slip in a reader shows before a run begins."""
    opened.environment.observe(frame=False)
    opened.progress.met()


def vet(start: Opening) -> Report:
    """Plays a game of its own, never a run's. A pass is remembered."""
    opened = start._replace(settings=_neutral(start.settings)).open()
    with closing(opened.environment) as game:
        assert isinstance(game, Game)
        outcome = try_out(game, opened.progress)
    if not outcome.failure:
        _passed.add(key := _key(start, game))
        with suppress(OSError, RuntimeError):
            _record(key).write_text("passed\n")
    summary = f"{outcome.agreed.total()} steps went as the map said"
    return Report(outcome.failure, summary, tuple(_lines(start, game, outcome)))


def _neutral(settings: RunSettings) -> RunSettings:
    """So that every run of a sweep would get the same answer."""
    return settings.model_copy(update={"seed": 0, "view": "local"})


def _require_eyes(settings: RunSettings) -> None:
    if settings.player == "model" and not settings.model.vision:
        raise UsageError(
            f"game=gameboy shows only frames, and {settings.model.name} is sent none. "
            "Give a model that sees, with model.vision=true."
        )


def _is_paid(settings: RunSettings) -> bool:
    return any(map(is_paid, settings.models))


def _key(start: Opening, game: Game[Reader]) -> str:
    """Of the ROM, the emulator, the symbols, our code and the title's own file."""
    settings = start.settings
    source, name = source_of(settings.game)
    file = source if source.endswith(".py") else (spec := find_spec(source)) and spec.origin
    symbols = settings.symbols and (start.kept.symbols or read_file("symbols", settings.symbols))
    code = read_file("game", file) if file and is_there(file) else source
    return sha256(repr((game.identity, symbols, code_version(), code, name)).encode()).hexdigest()


def _record(key: str) -> Path:
    folder = cache_folder() / "checked"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / key


def _take_turn(key: str, held: ExitStack) -> bool:
    """Waits for any other process that is making this check. True if it has been passed."""
    with suppress(OSError, RuntimeError):
        file = held.enter_context(_record(key).open("a+"))
        fcntl.flock(file, fcntl.LOCK_EX)
        return bool(_record(key).read_text())
    return False


def _lines(start: Opening, game: Game[Reader], outcome: Outcome) -> Iterator[str]:
    settings, rom = start.settings, game.rom
    revision = revision_of(find_title(settings.game), rom) or "an unknown revision"
    given = " and ".join(f"{name}=" for name in ("state", "symbols") if getattr(settings, name))
    agreed = ", ".join(f"{symbol!r} {count}" for symbol, count in outcome.agreed.most_common())
    maps = ", ".join(outcome.maps)
    rows = {
        "game": f"{game.spec.name}, with {given or 'no state= or symbols='}",
        "ROM": f"{title_of(rom)}, {revision}, {len(rom):,} bytes, SHA-1 {sha1(rom).hexdigest()}",
        "code": f"ch_ray {code_version()}, {game.identity.partition(',')[0]}",
        "machine": f"Python {platform.python_version()}, {platform.system()} {platform.machine()}",
        "played": f"{outcome.intro} presses to the first step; then {maps}" if maps else "no step",
        "agreed": f"{outcome.agreed.total()} steps ({outcome.moves} moves), towards {agreed or 'nothing'}",
        "excused": f"{outcome.excused} steps that met a person, a fight or a script",
        "reached": ", ".join(outcome.milestones) or "no milestone",
    }
    yield from (f"{name:<10}{words}" for name, words in rows.items())
    yield from (f"{'warning':<10}{warning}" for warning in game.warnings)
    if outcome.trouble:
        yield f"{'trouble':<10}{outcome.trouble}"
    for words, nearby in list(outcome.mismatches.values())[:_SHOWN]:
        yield f"{'mismatch':<10}{words}"
        yield from (f"{'':<12}{row}" for row in nearby)
