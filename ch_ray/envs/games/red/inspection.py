"""What RAM says with no ROM: numbers in place of names, and a map without its walls."""

from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.games.reader import PLAYER
from ch_ray.envs.games.red import team
from ch_ray.envs.games.red.addresses import Ram
from ch_ray.envs.games.red.layout import Layout, facing, read_layout, read_sprites
from ch_ray.envs.games.red.milestones import MILESTONES
from ch_ray.envs.games.red.names import map_name
from ch_ray.envs.games.red.reader import RedReader
from ch_ray.envs.games.red.screen import WIDTH
from ch_ray.envs.games.symbols import Symbols
from ch_ray.values import JsonObject

_UNKNOWN = "?"
_FIRST_LETTER = 0x60


def inspect(memory: Memory, symbols: Symbols, *, ball: int) -> JsonObject:
    """`ball` is the picture of an item on the ground, which a reader would find in the ROM."""
    reader = RedReader(memory, b"", symbols)
    ram, scene = reader.ram, reader.scene()
    layout = read_layout(ram) if reader.playing() else None
    return {
        "recognised": ram.is_closed_list("wPartyCount", 1) and ram.is_closed_list("wNumBagItems", 2),
        "map_id": ram.byte("wCurMap"),
        "location": reader.place().location,
        "x": ram.byte("wXCoord"),
        "y": ram.byte("wYCoord"),
        "facing": facing(ram),
        "money": team.money(ram),
        "badges": len(team.badges(ram)),
        "mode": scene.mode,
        "in_battle": scene.battle is not None,
        "text": scene.text,
        "menu": [*scene.menu.options] if scene.menu else None,
        "party": [*map(_member, team.party(ram))],
        "bag": [{"item_id": item, "count": count} for item, count in team.bag(ram)],
        "milestones": [name for name, goal in MILESTONES.items() if goal.met(reader)],
        **(_map(ram, layout, ball) if layout else {}),
    }


def _member(record: team.Record) -> JsonObject:
    return {
        "species_id": record.species,
        "nickname": record.nickname,
        "level": record.level,
        "hp": record.hp,
        "max_hp": record.max_hp,
        "status": record.status,
        "move_ids": [move for move, _ in record.known],
    }


def _map(ram: Ram, layout: Layout, ball: int) -> JsonObject:
    sprites = read_sprites(ram, layout, ball)
    here = (ram.byte("wXCoord"), ram.byte("wYCoord"))
    cells = {} if ram.byte("wIsInBattle") else _on_screen(ram, *here)
    cells |= {(x, y): "D" for x, y, _ in layout.warps} | dict.fromkeys(layout.signs, "!")
    cells |= {(each.x, each.y): each.symbol for each in sprites} | {here: PLAYER}
    return {
        "doors": [f"{map_name(far)} ({x},{y})" for x, y, far in layout.warps],
        "edges": [f"{map_name(far)} ({button})" for button, far, _ in layout.neighbours],
        "sprites": [f"{each.name} ({each.x},{each.y})" for each in sprites],
        "map": [
            "".join(cells.get((x, y), _UNKNOWN) for x in range(layout.width)) for y in range(layout.height)
        ],
    }


def _on_screen(ram: Ram, x: int, y: int) -> dict[tuple[int, int], str]:
    """RAM names the tiles of grass and of counters. The player is in the fifth column and row."""
    known = dict.fromkeys(ram.read("wTilesetTalkingOverTiles", 3), "C") | {ram.byte("wGrassTile"): "~"}
    tiles = {
        (x + column - 4, y + row - 4): ram.byte("wTileMap", (2 * row + 1) * WIDTH + 2 * column)
        for row in range(9)
        for column in range(10)
    }
    return {cell: known[tile] for cell, tile in tiles.items() if tile in known and tile < _FIRST_LETTER}
