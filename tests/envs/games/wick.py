"""The game that docs/games.md adds, as files in a folder."""

from ch_ray.envs.games.lantern.opening import cartridge
from tests.manual import example

EXAMPLE = example("games.md", "Title(")
WALLS_FOR_FLOOR = ('"#....####W', '"....#.#.#W')


def wick(folder, *changes):
    """The settings that play it. Each change is a text of the example, and what to put in its place."""
    code = EXAMPLE
    for old, new in changes:
        assert old in code
        code = code.replace(old, new)
    (folder / "wick.py").write_text(code, "utf-8")
    (folder / "wick.gb").write_bytes(cartridge(0))
    return [f"game={folder / 'wick.py'}", f"rom={folder / 'wick.gb'}"]
