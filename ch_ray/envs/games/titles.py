"""Finds the `Title` that `game=` names: one of ours, one that a package offers, or one in a user's file."""

from hashlib import sha1
from importlib.metadata import entry_points

from ch_ray.envs.files import console_of, header_of, title_of
from ch_ray.envs.games.title import Title
from ch_ray.envs.own_code import load_code
from ch_ray.envs.settings import source_and_name
from ch_ray.errors import UsageError
from ch_ray.values import nearest

ENTRY_POINTS = "ch_ray.games"

OURS = {
    "red": "ch_ray.envs.games.red:RED",
    "blue": "ch_ray.envs.games.red:BLUE",
    "yellow": "ch_ray.envs.games.red:YELLOW",
    "crystal": "ch_ray.envs.games.crystal:CRYSTAL",
    "emerald": "ch_ray.envs.games.emerald:EMERALD",
}


def find_title(game: str) -> Title:
    """Runs the code that `game` names. Raises `UsageError`."""
    source, name = source_of(game)
    module = load_code("game", game, source)
    titles = {key: value for key, value in vars(module).items() if isinstance(value, Title)}
    if name in titles or (not name and len(titles) == 1):
        return titles[name or next(iter(titles))]
    choices = " or ".join(f"game={source}:{each}" for each in titles)
    way = f"Give {choices}." if titles else "docs/games.md shows how to write one."
    raise UsageError(f"game={game} does not name one Title. {way}")


def source_of(game: str) -> tuple[str, str]:
    """A module or a file, and the name in it, which may be empty."""
    source, name = source_and_name(OURS.get(game, game))
    if source:
        return source, name
    offered = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    if game not in offered:
        known = ["lantern", *OURS, "gameboy", *offered]
        raise UsageError(f"game={game} is unknown.{nearest(game, known)} The games are: {', '.join(known)}.")
    return offered[game].module, offered[game].attr or ""


def is_of(title: Title, rom: bytes) -> bool:
    """By its hash, or else by its header."""
    return revision_of(title, rom) is not None or (
        console_of(rom) == title.console and header_of(rom).startswith(title.headers)
    )


def revision_of(title: Title, rom: bytes) -> str | None:
    return title.revisions.get(sha1(rom, usedforsecurity=False).hexdigest())


def game_for(rom: bytes) -> str:
    """The `game=` that plays it."""
    if title_of(rom) == "LANTERN":
        return "lantern"
    return next((game for game in OURS if is_of(find_title(game), rom)), "gameboy")
