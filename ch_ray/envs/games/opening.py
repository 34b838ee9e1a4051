"""Puts a user's cartridge into a console and switches it on."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from hashlib import sha1

from ch_ray.envs.consoles import gameboy, pyboy_state
from ch_ray.envs.consoles.advance import BATTERY_SIZES, GameBoyAdvance
from ch_ray.envs.consoles.bus import ROM
from ch_ray.envs.consoles.mgba_state import unpacked
from ch_ray.envs.consoles.protocol import Console
from ch_ray.envs.files import (
    NOTHING_KEPT,
    SNAPSHOT,
    Kept,
    console_of,
    kind_of,
    read_file,
    read_rom,
    read_state,
    title_of,
)
from ch_ray.envs.games.faults import OwnReader, blamed, reading
from ch_ray.envs.games.game import WAIT, Game, settle
from ch_ray.envs.games.milestones import Milestones
from ch_ray.envs.games.reader import Reader
from ch_ray.envs.games.symbols import Symbols, read_symbols
from ch_ray.envs.games.title import Title
from ch_ray.envs.games.titles import OURS, game_for, is_of, revision_of
from ch_ray.envs.protocol import Restorable, Spec, StaleSnapshotError
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError

IDLE_FRAMES = 600
"""A seed is the number of frames, less than this, for which a game idles as it begins."""

_ADVANCE_SAVES = [size + clock for size in BATTERY_SIZES for clock in (0, 16)]
_WAY_OUT = "Save inside the game, in the emulator that wrote it, and give state= that battery save."


def open_title(
    title: Title,
    settings: EnvSettings,
    rom: bytes | None = None,
    kept: Kept = NOTHING_KEPT,
    kind: Callable[..., Game[Reader]] = Game,
) -> tuple[Game[Reader], Milestones]:
    """The game, ready for its first move. `rom` and `kept` take the place of the settings' files."""
    rom = rom or users_rom(settings, f"your own copy of {title.name}")
    unknown = _recognise(title, rom, settings)
    symbols, lacking = symbols_for(title, settings.symbols, kept.symbols)
    _require_whole(title, rom, symbols, settings)
    state = read_state(settings.state, kept.state) if settings.state else None
    snapshot = state if state and kind_of(state) == SNAPSHOT else None
    with reading(*unreadable(settings)), ExitStack() as on_failure:
        console = _switch_on(rom, None if snapshot else state, settings, on_failure)
        reader = title.reader(console, rom, symbols)
        checks = {name: partial(goal.met, reader) for name, goal in title.milestones.items()}
        if settings.game not in (*OURS, "gameboy"):
            reader = OwnReader(reader)
            checks = {name: partial(blamed, f"the milestone {name}", met) for name, met in checks.items()}
        progress = Milestones(checks, settings.goal or title.goal, settings.count_from)
        goal = progress.milestones[-1] if checks else None
        settle(console, reader, title.pace.patience, title.pace.lull)
        spec = Spec(
            name=title.name,
            kind="game",
            goal=title.milestones[goal].aim if goal else "Get as far in it as you can.",
            guide=title.guide,
            actions=(*console.buttons, WAIT),
        )
        game = kind(spec=spec, rom=rom, console=console, reader=reader, pace=title.pace, view=settings.view)
        game.warnings = (*unknown, *lacking)
        if snapshot:
            restore(game, snapshot, settings.state)
        # These games draw their luck from the time that has passed.
        if frames := settings.seed % IDLE_FRAMES:
            game.idle(frames)
        if state:
            progress.begin_here()
            if goal in progress.met():
                raise UsageError(
                    f"state={settings.state} is at or past the goal, {goal}. Give a later goal=."
                )
        on_failure.pop_all()
    return game, progress


def unreadable(settings: EnvSettings) -> tuple[str, str]:
    """The words for `reading`."""
    return f"game={settings.game} cannot be read", "Are rom=, state= and symbols= all of this game?"


def users_rom(settings: EnvSettings, wanted: str) -> bytes:
    if settings.rom is None:
        raise UsageError(f"game={settings.game} needs rom=FILE: {wanted}.")
    return read_rom(settings.rom)


def symbols_for(title: Title, name: str | None, kept: bytes | None = None) -> tuple[Symbols, tuple[str, ...]]:
    """With any warning. `name` is that of `symbols=`."""
    if name is None:
        return title.symbols, ()
    return read_symbols(
        kept or read_file("symbols", name), title.symbols, f"symbols={name}", title.former_names
    )


def restore(game: Restorable, snapshot: bytes, name: str | None) -> None:
    try:
        game.restore(snapshot)
    except StaleSnapshotError as error:
        raise UsageError(f"state={name} cannot be loaded: {error}") from None


def wrong_game(subject: str, rom: bytes, game: str, needed: str, way: str = "") -> UsageError:
    other = game_for(rom)
    way = (
        f"game=gameboy plays it from frames alone.{way}"
        if other == "gameboy"
        else f"Did you mean game={other}?"
    )
    return UsageError(
        f"{subject} is {kind_of(rom)} that holds {title_of(rom)}; game={game} needs {needed}. {way}"
    )


def _recognise(title: Title, rom: bytes, settings: EnvSettings) -> tuple[str, ...]:
    """Refuses another game's ROM, and warns of an unknown revision."""
    same_console = console_of(rom) == title.console
    # A hack may have a header of its own, or that of the game that it was made from.
    is_hack = bool(settings.symbols) and game_for(rom) == "gameboy"
    if not (is_of(title, rom) or (same_console and (is_hack or not title.headers))):
        way = " A hack needs its symbols=FILE." if same_console else ""
        raise wrong_game(f"rom={settings.rom}", rom, settings.game, title.name, way)
    if not title.revisions or revision_of(title, rom):
        return ()
    digest = sha1(rom, usedforsecurity=False).hexdigest()[:12]
    risk = "" if settings.symbols else ", so its addresses may differ; symbols=FILE gives them"
    return (f"the ROM (SHA-1 {digest}) is not a known revision of {title.name}{risk}",)


def _require_whole(title: Title, rom: bytes, symbols: Symbols, settings: EnvSettings) -> None:
    """An Advance's header does not give its size, but the ROM must hold all that is read from it."""
    if title.console == "gba" and any(symbols[name].address >= ROM + len(rom) for name in title.symbols):
        raise UsageError(
            f"rom={settings.rom} is truncated: its {len(rom):,} bytes end before the tables of {title.name}. "
            "Copy it again."
        )


def _switch_on(rom: bytes, state: bytes | None, settings: EnvSettings, on_failure: ExitStack) -> Console:
    """`state` is a battery save or an emulator's save state."""
    advance = console_of(rom) == "gba"
    if not (advance or gameboy.is_playable(rom)):
        raise UsageError(
            f"rom={settings.rom} is a cartridge that PyBoy cannot play: type {rom[0x147]:#04x}, "
            f"RAM code {rom[0x149]}, {len(rom):,} bytes. If it is a common game, dump it again."
        )
    sizes = _ADVANCE_SAVES if advance else gameboy.save_sizes(rom)
    with suppress(ValueError):
        # RetroArch compresses its saves in a way of its own.
        state = state and unpacked(state)
    battery = state if state and len(state) in sizes else None
    console: Console
    if advance:
        console = GameBoyAdvance(rom, core=settings.core, battery=battery)
    else:
        console = gameboy.GameBoy(rom, battery=battery)
    on_failure.callback(console.close)
    if state is None or battery:
        console.run(gameboy.BOOT_FRAMES)
        return console
    try:
        console.load_foreign(state)
    except StaleSnapshotError as error:
        known = advance or pyboy_state.fields_of(state)
        saves = f" Nor is it this game's battery save, of {sizes[0]:,} bytes." if sizes and not known else ""
        way = f" {_WAY_OUT}" if sizes else ""
        raise UsageError(f"state={settings.state} cannot be loaded: {error}{saves}{way}") from None
    return console
