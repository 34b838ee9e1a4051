"""What RAM says with no ROM: numbers in place of names, and a map of walls, water, levels and people."""

from ch_ray.envs.consoles.bus import EWRAM
from ch_ray.envs.consoles.protocol import Memory
from ch_ray.envs.games.emerald import battle, belongings, field
from ch_ray.envs.games.emerald.milestones import MILESTONES
from ch_ray.envs.games.emerald.reader import EmeraldReader
from ch_ray.envs.games.emerald.text import player_name
from ch_ray.envs.games.reader import PLAYER
from ch_ray.envs.games.symbols import Symbols
from ch_ray.values import JsonObject


def inspect(memory: Memory, symbols: Symbols) -> JsonObject:
    reader = EmeraldReader(memory, b"", symbols)
    machine, scene = reader.machine, reader.scene()
    on_screen: JsonObject = {
        "mode": scene.mode,
        "waits_for_a_button": reader.settled(),
        "text": scene.text,
        "menu": [*scene.menu.options] if scene.menu else None,
    }
    recognised = all(block >> 24 == EWRAM >> 24 for block in (machine.world(), machine.trainer()))
    if not machine.started():
        return {"recognised": recognised, "started": False, **on_screen}
    here, area = field.position(machine), reader.area()
    on_top = {(each.x, each.y): each.symbol for each in area.sprites} | {(here.x, here.y): PLAYER}
    shown = battle.in_view(machine) if scene.battle else {}
    return {
        "recognised": recognised,
        "started": True,
        "player": player_name(machine),
        "map_id": here.map_id,
        "location": area.name,
        "x": here.x,
        "y": here.y,
        "facing": here.facing,
        "money": scene.money,
        "badges": len(scene.badges),
        "in_battle": scene.battle is not None,
        "in_dialogue": scene.mode == "dialog",
        **on_screen,
        "party": [{**_fighter(each), "nickname": each.nickname} for each in belongings.party(machine)],
        "opponents": [_fighter(each) for number, each in shown.items() if number % 2],
        "bag": [{"item_id": item, "count": count} for item, count in belongings.bag(machine).items()],
        "milestones": [name for name, goal in MILESTONES.items() if goal.met(reader)],
        "sprites": [f"{each.name} ({each.x},{each.y})" for each in area.sprites],
        "map": [
            "".join(on_top.get((x, y), symbol) for x, symbol in enumerate(row))
            for y, row in enumerate(area.rows)
        ],
    }


def _fighter(each: belongings.Member | battle.Battler) -> JsonObject:
    return {
        "species_id": each.species,
        "level": each.level,
        "hp": each.hp,
        "max_hp": each.max_hp,
        "status": belongings.ailment(each.status),
        "move_ids": [move for move, _ in each.moves],
    }
