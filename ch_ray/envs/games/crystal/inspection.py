"""Pokemon Crystal for `ch inspect`."""

from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.games.crystal.belongings import read_badges, read_items, read_machines, read_party
from ch_ray.envs.games.crystal.cartridge import machine
from ch_ray.envs.games.crystal.milestones import MILESTONES
from ch_ray.envs.games.crystal.reader import CrystalReader
from ch_ray.envs.games.crystal.sprites import read_sprites
from ch_ray.envs.games.crystal.text import decode
from ch_ray.envs.games.symbols import Symbols
from ch_ray.values import JsonObject


def inspect(memory: Memory, symbols: Symbols) -> JsonObject:
    """What RAM alone says. Species, moves and items are numbers, since their names are in the ROM."""
    reader = CrystalReader(memory, b"", symbols)
    ram, scene = reader.ram, reader.scene()
    return {
        "recognised": ram.is_closed_list("wPartyCount", 1) and ram.is_closed_list("wNumItems", 2),
        "map_id": 256 * ram["wMapGroup"] + ram["wMapNumber"],
        "x": ram["wXCoord"],
        "y": ram["wYCoord"],
        "facing": scene.facing,
        "mode": scene.mode,
        "player": decode(ram.read("wPlayerName", 11)),
        "money": ram.number("wMoney", 3),
        "badges": len(read_badges(ram)),
        "badge_names": [*read_badges(ram)],
        "in_battle": scene.battle is not None,
        "party": [
            {
                "species_id": member.species,
                "nickname": member.nickname,
                "level": member.level,
                "hp": member.hp,
                "max_hp": member.max_hp,
                "status": member.status,
                "move_ids": [move for move, _ in member.moves],
            }
            for member in read_party(ram)
        ],
        "bag": [{"item_id": item, "count": count} for item, count in read_items(ram)],
        "machines": {machine(index): count for index, count in read_machines(ram).items()},
        "text": scene.text,
        "menu": [*scene.menu.options] if scene.menu else None,
        "width": 2 * ram["wMapWidth"],
        "height": 2 * ram["wMapHeight"],
        "sprites": [f"{each.name} ({each.x},{each.y})" for each in read_sprites(ram)],
        "milestones": [name for name, goal in MILESTONES.items() if goal.met(reader)],
    }
