"""The milestones, from the game's own flags and variables. The paper's span ends at the Dynamo Badge.

A place counts while the player is in it, and for good once a flag is set that cannot be had without it.

Unlike the authors' tracker, towns and badges go by their own flags, the houses by who is played, and the
Dewford Gym comes where it is played and not last. These go by the event itself, where theirs test:

- `clock_set`: being outdoors after the bedroom. `starter`: a party of one.
- `birch_lab`: the lab, after Route 103. `rival_route_103`: Littleroot, above level 5.
- `catching_lesson`, `woods_grunt`, `rival_route_110`: the same as the milestone before each.
- `route_104_north`: any of Route 104, after the woods.
- `devon_president`, `museum_grunts`: the floor. `steven_letter`: his room, by an id that pret's list does not
  bear out.
"""

from collections.abc import Callable

from ch_ray.envs.games.emerald.belongings import BADGES, FIRST_BADGE_FLAG
from ch_ray.envs.games.emerald.field import position
from ch_ray.envs.games.emerald.machine import Machine
from ch_ray.envs.games.emerald.places import NAMES
from ch_ray.envs.games.emerald.reader import EmeraldReader
from ch_ray.envs.games.title import Goal

Check = Callable[[Machine], bool]

_MAP_IDS = {name: number for number, name in NAMES.items()}
_TOWNS = (
    *(f"{name} Town" for name in ("Littleroot", "Oldale", "Dewford", "Lavaridge", "Fallarbor")),
    *("Verdanturf Town", "Pacifidlog Town"),
    *(f"{name} City" for name in ("Petalburg", "Slateport", "Mauville", "Rustboro", "Fortree", "Lilycove")),
    *(f"{name} City" for name in ("Mossdeep", "Sootopolis", "Ever Grande")),
)
_FIRST_TOWN_FLAG = 0x86F
_INTRO, _RIVAL, _LAB, _FATHER, _WOODS, _ROUTE_110 = 0x4092, 0x408D, 0x4084, 0x4085, 0x4098, 0x4069
"""Variables that count the steps of a part of the story."""
_WEATHER_INSTITUTE, _MT_PYRE, _SKY_PILLAR = 0x40B3, 0x40B9, 0x40CA
_LEAGUE = {"Sidney": 0x4FB, "Phoebe": 0x4FC, "Glacia": 0x4FD, "Drake": 0x4FE}
_BEAT_CHAMPION, _GAME_CLEAR = 0x500 + 335, 0x864
_WOODS_NORTH_DOOR_Y = 30


def _flag(*numbers: int) -> Check:
    return lambda machine: any(map(machine.flag, numbers))


def _reached(variable: int, step: int) -> Check:
    return lambda machine: machine.variable(variable) >= step


def _visited(town: str) -> Check:
    return _flag(_FIRST_TOWN_FLAG + _TOWNS.index(town))


def _goal(aim: str, check: Check) -> Goal:
    def met(reader: EmeraldReader) -> bool:
        return reader.machine.started() and check(reader.machine)

    return Goal(aim, met)


def _town(name: str) -> Goal:
    return _goal(f"Reach {name}.", _visited(name))


def _place(name: str, proof: Check, aim: str = "") -> Goal:
    number = _MAP_IDS[name]
    return _goal(
        aim or f"Enter {name}.", lambda machine: position(machine).map_id == number or proof(machine)
    )


def _home(whose: int, floor: int, aim: str, proof: Check) -> Goal:
    """0 is the player's and 1 the rival's. Which house is whose depends on who is played."""

    def check(machine: Machine) -> bool:
        is_girl = machine.u8(machine.trainer(), 8) & 1
        return position(machine).map_id == 0x100 + 2 * (whose ^ is_girl) + floor or proof(machine)

    return _goal(aim, check)


def _badge(town: str, badge: str) -> Goal:
    return _goal(f"Win the {badge} Badge, at the {town} Gym.", _flag(FIRST_BADGE_FLAG + BADGES.index(badge)))


def _gym(town: str, badge: str) -> dict[str, Goal]:
    won = _flag(FIRST_BADGE_FLAG + BADGES.index(badge))
    return {
        f"{town.lower()}_gym": _place(f"{town} Gym", won, f"Enter the {town} Gym."),
        f"{badge.lower()}_badge": _badge(town, badge),
    }


def _north_of_the_woods(machine: Machine) -> bool:
    here = position(machine)
    is_there = here.map_id == _MAP_IDS["Route 104"] and here.y <= _WOODS_NORTH_DOOR_Y
    return is_there or _visited("Rustboro City")(machine)


_STARTER, _BEAT_RIVAL, _GOODS_BACK, _POKENAV = _flag(0x860), _flag(0x82), _flag(0x8F), _flag(0xBC)

MILESTONES = {
    "littleroot_town": _town("Littleroot Town"),
    "own_house": _home(0, 0, "Go into your new home.", _reached(_INTRO, 4)),
    "own_bedroom": _home(0, 1, "Go up to your room.", _reached(_INTRO, 5)),
    "clock_set": _goal("Set the clock in your room.", _flag(0x51)),
    "rival_house": _home(1, 0, "Call on the neighbours.", _reached(_RIVAL, 2)),
    "rival_bedroom": _home(1, 1, "Go upstairs in the neighbours' house.", _reached(_RIVAL, 2)),
    "route_101": _place("Route 101", _STARTER),
    "starter": _goal("Get your first Pokemon.", _reached(_LAB, 2)),
    "birch_lab": _goal("Be given that Pokemon to keep, in the professor's lab.", _reached(_LAB, 3)),
    "oldale_town": _town("Oldale Town"),
    "route_103": _place("Route 103", _BEAT_RIVAL),
    "rival_route_103": _goal("Beat your rival on Route 103.", _BEAT_RIVAL),
    "pokedex": _goal("Get the Pokedex from the professor.", _flag(0x861)),
    "route_102": _place("Route 102", _visited("Petalburg City")),
    "petalburg_city": _town("Petalburg City"),
    "father": _place("Petalburg Gym", _reached(_FATHER, 1), "Call on your father, at the Petalburg Gym."),
    "catching_lesson": _goal("Help the boy at the Petalburg Gym to catch a Pokemon.", _reached(_FATHER, 2)),
    "route_104_south": _place("Route 104", _reached(_WOODS, 1)),
    "petalburg_woods": _place("Petalburg Woods", _reached(_WOODS, 1)),
    "woods_grunt": _goal("Beat the Team Aqua grunt in Petalburg Woods.", _reached(_WOODS, 1)),
    "route_104_north": _goal("Come out on the north side of Petalburg Woods.", _north_of_the_woods),
    "rustboro_city": _town("Rustboro City"),
    **_gym("Rustboro", "Stone"),
    "route_116": _place("Route 116", _GOODS_BACK),
    "rusturf_tunnel": _place("Rusturf Tunnel", _GOODS_BACK),
    "devon_president": _goal("Meet the president of Devon, in Rustboro City.", _POKENAV),
    "briney_cottage": _place("Briney's Cottage", _visited("Dewford Town")),
    "dewford_town": _town("Dewford Town"),
    **_gym("Dewford", "Knuckle"),
    "route_106": _place("Route 106", _flag(0xBD)),
    "steven_letter": _goal("Bring the letter to Steven, in Granite Cave.", _flag(0xBD)),
    "slateport_city": _town("Slateport City"),
    "museum_grunts": _goal("Deliver Devon's goods, in the Slateport Museum.", _flag(0x95)),
    "route_110": _place("Route 110", _reached(_ROUTE_110, 1)),
    "rival_route_110": _goal("Beat your rival on Route 110.", _reached(_ROUTE_110, 1)),
    "mauville_city": _town("Mauville City"),
    **_gym("Mauville", "Dynamo"),
    "fallarbor_town": _town("Fallarbor Town"),
    "meteor_falls": _goal("Catch up with Team Magma in Meteor Falls.", _flag(0xCF)),
    "mt_chimney": _goal("Beat Team Magma's boss on Mt. Chimney.", _flag(0x8B)),
    "lavaridge_town": _town("Lavaridge Town"),
    **_gym("Lavaridge", "Heat"),
    "balance_badge": _badge("Petalburg", "Balance"),
    "surf": _goal("Be given the HM for Surf, in Petalburg City.", _flag(0x7A)),
    "weather_institute": _goal("Free the Weather Institute, on Route 119.", _reached(_WEATHER_INSTITUTE, 1)),
    "fortree_city": _town("Fortree City"),
    **_gym("Fortree", "Feather"),
    "lilycove_city": _town("Lilycove City"),
    "mt_pyre": _goal("Catch up with Team Aqua at the top of Mt. Pyre.", _reached(_MT_PYRE, 1)),
    "magma_hideout": _goal("Beat Team Magma's boss in their hideout.", _flag(0x6F)),
    "aqua_hideout": _goal("Get to the far end of Team Aqua's hideout.", _flag(0x70)),
    "mossdeep_city": _town("Mossdeep City"),
    **_gym("Mossdeep", "Mind"),
    "dive": _goal("Save the Space Center, and be given the HM for Dive.", _flag(0x7B)),
    "seafloor_cavern": _goal("Beat Team Aqua's boss in the Seafloor Cavern.", _flag(0x81)),
    "sootopolis_city": _town("Sootopolis City"),
    "sky_pillar": _goal("Wake the Pokemon at the top of the Sky Pillar.", _reached(_SKY_PILLAR, 1)),
    **_gym("Sootopolis", "Rain"),
    "ever_grande_city": _town("Ever Grande City"),
    "victory_road": _place("Victory Road", _flag(0x7E)),
    # The League's flags are cleared after each attempt.
    **{
        name.lower(): _goal(f"Beat {name} of the Elite Four.", _flag(number, _GAME_CLEAR))
        for name, number in _LEAGUE.items()
    },
    "champion": _goal("Beat the Elite Four and the Champion.", _flag(_BEAT_CHAMPION, _GAME_CLEAR)),
}
