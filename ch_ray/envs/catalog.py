"""From settings to a game or task. An emulator is imported only when its game is opened."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from ch_ray.envs.files import NOTHING_KEPT, Kept, read_file
from ch_ray.envs.progress import Progress
from ch_ray.envs.protocol import Environment
from ch_ray.envs.settings import ARC, EnvSettings, source_and_name
from ch_ray.envs.tasks.adapter import adapt
from ch_ray.envs.tasks.episodes import Instance, in_episodes
from ch_ray.envs.tasks.hanoi import Hanoi
from ch_ray.envs.tasks.own import maker_of
from ch_ray.envs.tasks.registry import SUITE
from ch_ray.envs.tasks.task import Task
from ch_ray.errors import UsageError
from ch_ray.values import nearest

if TYPE_CHECKING:
    from ch_ray.envs.games.game import Game
    from ch_ray.envs.games.reader import Reader


class Opened(NamedTuple):
    environment: Environment
    progress: Progress
    rom: bytes | None = None
    """A cartridge of our own, for the run to keep. Never a user's."""


Opener = Callable[[EnvSettings, bytes | None, Kept], Opened]


def _lantern(settings: EnvSettings, rom: bytes | None, kept: Kept) -> Opened:
    from ch_ray.envs.games.lantern import open_lantern

    game, progress = open_lantern(settings, rom, kept)
    return Opened(game, progress, game.rom)


def _any_cartridge(settings: EnvSettings, rom: bytes | None, kept: Kept) -> Opened:
    from ch_ray.envs.games.frames import open_frames

    return Opened(*open_frames(settings, rom, kept))


def _title(settings: EnvSettings, rom: bytes | None, kept: Kept) -> Opened:
    from ch_ray.envs.games.opening import open_title
    from ch_ray.envs.games.titles import find_title

    return Opened(*open_title(find_title(settings.game), settings, rom, kept))


def _refuse_game_settings(settings: EnvSettings) -> None:
    if settings.goal is not None:
        raise UsageError("goal= is for games: a task ends when it is solved.")
    if settings.rom or settings.state:
        raise UsageError("rom= and state= are for games: a task has neither.")
    if settings.symbols or settings.count_from:
        raise UsageError("symbols= and count_from= are for games: a task has neither.")


def task_maker(settings: EnvSettings, kept: Kept = NOTHING_KEPT) -> Callable[[int], Instance]:
    """From a seed to an episode of the settings' task. Raises `UsageError`."""
    task = settings.task or ""
    if task == "hanoi":
        return Hanoi
    make: Callable[[int], Task]
    if settings.maze:
        from ch_ray.envs.tasks.suite.micromouse.files import read_maze
        from ch_ray.envs.tasks.suite.micromouse.task import Micromouse

        make = partial(
            Micromouse, maze=read_maze(kept.maze or read_file("maze", settings.maze), settings.maze)
        )
    elif task in SUITE:
        make = SUITE[task].make
    elif settings.world_file:
        from ch_ray.envs.tasks.generated.task import world_maker

        # A run's settings also have its sandbox's limits.
        file = kept.world_file or read_file("task", settings.world_file)
        make = world_maker(task, file, getattr(settings, "sandbox", None))
    elif task.startswith(ARC):
        from ch_ray.envs.tasks.arc.game import ArcGame

        make = partial(ArcGame, task.removeprefix(ARC))
    elif source_and_name(task)[0]:
        make = maker_of(task)
    else:
        raise UsageError(f"task={task} is unknown.{nearest(task, TASKS)} `ch trinity tasks` lists the tasks.")
    return lambda seed: adapt(settings.played, partial(make, seed))


def _task(settings: EnvSettings, rom: bytes | None, kept: Kept) -> Opened:
    make = task_maker(settings, kept)
    _refuse_game_settings(settings)
    task = in_episodes(make, settings.seed, settings.episodes)
    return Opened(task, task)


GAMES: Mapping[str, Opener] = {"lantern": _lantern, "gameboy": _any_cartridge}
"""Any other is a `Title`."""
TASKS: Mapping[str, Opener] = dict.fromkeys(("hanoi", *SUITE), _task)


def is_title(settings: EnvSettings) -> bool:
    """Whether a reader that was written apart from the cartridge gives its map."""
    return settings.task is None and settings.game not in GAMES


def open_environment(settings: EnvSettings, rom: bytes | None = None, kept: Kept = NOTHING_KEPT) -> Opened:
    """`rom` and `kept` take the place of the files that the settings name. Raises `UsageError`."""
    if settings.maze and settings.task != "micromouse":
        raise UsageError("maze= is for task=micromouse.")
    if settings.task is not None:
        return _task(settings, rom, kept)
    if settings.episodes > 1:
        raise UsageError("episodes= is for tasks: a game is never reset.")
    opened = GAMES.get(settings.game, _title)(settings, rom, kept)
    if settings.resettable:
        cast("Game[Reader]", opened.environment).allow_resets()
    return opened
