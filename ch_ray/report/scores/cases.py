"""The walks on which navigation skills are tried. They depend on the world alone, and not on the run."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from ch_ray.envs.games.lantern.atlas import FACINGS, Atlas, Map
from ch_ray.envs.games.lantern.oracles.routes import warps
from ch_ray.envs.games.oracles.routes import Routes
from ch_ray.envs.games.reader import Area, Door, Sprite
from ch_ray.envs.protocol import Place


class Case(NamedTuple):
    area: Area
    start: Place
    door: Place

    @property
    def routes(self) -> Routes:
        return Routes.within(self.area)

    def distance(self, place: Place) -> int | None:
        """Dijkstra's presses from there into the door."""
        step = self.routes.towards([self.door]).step(place)
        return step.cost if step else None


def warp_to_warp(atlas: Atlas) -> list[Case]:
    """On each map with two doors or more, the longest walk between two of them, and the walk back."""
    return [case for area in atlas.world.maps for case in _longest(atlas, area)]


def _longest(atlas: Atlas, known: Map) -> Iterator[Case]:
    area, far_sides = _opened(atlas, known), warps(atlas.world)
    doors = [Place(area.name, door.x, door.y) for door in area.doors]
    arrivals = [place for place in far_sides.values() if place.location == area.name]
    starts = {door: min(arrivals, key=lambda place: _apart(place, door)) for door in doors}
    walks = {(one, other): Case(area, starts[one], other) for one, other in permutations(doors, 2)}
    lengths = {pair: length for pair, case in walks.items() if (length := case.distance(case.start))}
    if lengths:
        one, other = max(lengths, key=lengths.__getitem__)
        yield from (walks[pair] for pair in ((one, other), (other, one)) if pair in lengths)


def _opened(atlas: Atlas, known: Map) -> Area:
    """Without the gates, guards and parcels that the story takes away."""
    ground = "".join(atlas.cell_symbols[cell] for cell in known.cells)
    return Area(
        known.name,
        rows=tuple(ground[at : at + known.width] for at in range(0, len(ground), known.width)),
        doors=tuple(Door(x, y, to.map) for x, y, to in known.warps),
        sprites=tuple(
            Sprite(thing.x, thing.y, atlas.look_symbols[thing.look], thing.look, FACINGS[thing.facing])
            for thing in known.things
            if not thing.until
        ),
    )


def _apart(one: Place, other: Place) -> int:
    return abs((one.x or 0) - (other.x or 0)) + abs((one.y or 0) - (other.y or 0))
