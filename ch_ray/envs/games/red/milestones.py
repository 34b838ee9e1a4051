"""The milestones, in the paper's order. Its 18 end at the Thunder Badge.

A place counts while the player is in it, and for good once a flag is set that cannot be had without it.

Unlike the authors' tracker: a badge is its own bit and not a count, a town is its flag of a visit, a cave
leaves out the Center beside it, the League's members must be beaten and not only met, and no milestone waits
for an earlier one. Their three before the starter are left out.
"""

import re
from collections.abc import Callable

from ch_ray.envs.games.red.addresses import Ram
from ch_ray.envs.games.red.names import BADGES, MAP_IDS
from ch_ray.envs.games.red.reader import RedReader
from ch_ray.envs.games.title import Goal

Check = Callable[[Ram], bool]

_GOT_CUT = 0x5E0
_CLEARED_HIDEOUT, _CLEARED_TOWER, _CLEARED_SILPH = 0x6A7, 0x4CF, 0x78F
_LEAGUE = {"Lorelei": 0x8E1, "Bruno": 0x8E9, "Agatha": 0x8F1, "Lance": 0x8FE}
_BEAT_CHAMPION = 0x901


def _event(number: int) -> Check:
    return lambda ram: ram.flag("wEventFlags", number)


def _visited(town: str) -> Check:
    return lambda ram: ram.flag("wTownVisitedFlag", MAP_IDS[town])


def _has(badge: str) -> Check:
    return lambda ram: ram.flag("wObtainedBadges", BADGES.index(badge))


def _won(number: int) -> Check:
    """The Hall of Fame clears the League's flags, and counts the win."""
    return lambda ram: ram.flag("wEventFlags", number) or ram.byte("wNumHoFTeams") > 0


def _in(name: str) -> Check:
    """Any floor of it, but not the Center or the gate that stands outside."""
    maps = {
        number
        for each, number in MAP_IDS.items()
        if each == name or (each.startswith(f"{name} ") and not re.search("Center|Gate|House", each))
    }
    return lambda ram: ram.byte("wCurMap") in maps


def _goal(aim: str, check: Check) -> Goal:
    def met(reader: RedReader) -> bool:
        return reader.playing() and check(reader.ram)

    return Goal(aim, met)


def _town(name: str) -> Goal:
    return _goal(f"Reach {name}.", _visited(name))


def _place(name: str, *proofs: Check, aim: str = "") -> Goal:
    checks = (_in(name), *proofs)
    return _goal(aim or f"Enter {name}.", lambda ram: any(check(ram) for check in checks))


def _gym(town: str, badge: str) -> dict[str, Goal]:
    return {
        f"{town.lower()}_gym": _place(f"{town} Gym", _has(badge), aim=f"Enter the {town} Gym."),
        f"{badge.lower()}_badge": _goal(f"Win the {badge} Badge, at the {town} Gym.", _has(badge)),
    }


MILESTONES = {
    "starter": _goal("Get your first Pokemon.", lambda ram: ram.byte("wPartyCount") > 0),
    "route_1": _place("Route 1", _visited("Viridian City")),
    "viridian_city": _town("Viridian City"),
    "route_2": _place("Route 2", _in("Viridian Forest"), _visited("Pewter City")),
    "viridian_forest": _place("Viridian Forest", _visited("Pewter City")),
    "pewter_city": _town("Pewter City"),
    **_gym("Pewter", "Boulder"),
    "route_3": _place("Route 3", _in("Mt. Moon"), _visited("Cerulean City")),
    "mt_moon": _place("Mt. Moon", _visited("Cerulean City")),
    "cerulean_city": _town("Cerulean City"),
    **_gym("Cerulean", "Cascade"),
    "route_5": _place("Route 5", _visited("Vermilion City")),
    "vermilion_city": _town("Vermilion City"),
    "ss_anne": _place("S.S. Anne", _event(_GOT_CUT), aim="Board the S.S. Anne."),
    **_gym("Vermilion", "Thunder"),
    "route_9": _place("Route 9", _in("Rock Tunnel"), _visited("Lavender Town")),
    "rock_tunnel": _place("Rock Tunnel", _visited("Lavender Town")),
    "lavender_town": _town("Lavender Town"),
    "celadon_city": _town("Celadon City"),
    **_gym("Celadon", "Rainbow"),
    "rocket_hideout": _place("Rocket Hideout", _event(_CLEARED_HIDEOUT), aim="Enter the Rocket Hideout."),
    "pokemon_tower": _place("Pokemon Tower", _event(_CLEARED_TOWER)),
    "fuchsia_city": _town("Fuchsia City"),
    **_gym("Fuchsia", "Soul"),
    "saffron_city": _town("Saffron City"),
    "silph_co": _place("Silph Co", _event(_CLEARED_SILPH)),
    **_gym("Saffron", "Marsh"),
    "cinnabar_island": _town("Cinnabar Island"),
    **_gym("Cinnabar", "Volcano"),
    **_gym("Viridian", "Earth"),
    "route_23": _place("Route 23", _in("Victory Road"), _visited("Indigo Plateau")),
    "victory_road": _place("Victory Road", _visited("Indigo Plateau")),
    "indigo_plateau": _town("Indigo Plateau"),
    **{name.lower(): _goal(f"Beat {name} of the Elite Four.", _won(flag)) for name, flag in _LEAGUE.items()},
    "champion": _goal("Beat the Elite Four and the Champion.", _won(_BEAT_CHAMPION)),
}
