"""Dijkstra over true maps, with ledges and warps. A step, or a jump, is one press."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ch_ray.envs.games.reader import Area
from ch_ray.envs.protocol import Place

STEPS = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}

_GROUND = ".~I"
_LEDGES = {"DOWN": "↓", "LEFT": "←", "RIGHT": "→"}


class Step(NamedTuple):
    cost: int
    """Of the whole way from here."""
    button: str
    """Empty at a goal, and on a door."""
    then: Place


def shifted(place: Place, button: str, cells: int = 1) -> Place:
    dx, dy = STEPS[button]
    return Place(place.location, (place.x or 0) + dx * cells, (place.y or 0) + dy * cells)


class Routes:
    """`grids` are in Red's legend, with whatever blocks the way drawn in. `warps` say where doors come out.

    A door that `warps` leaves out can be a goal, but leads nowhere. `tolls` make some cells dearer to enter.
    """

    def __init__(
        self,
        grids: Mapping[str, Sequence[str]],
        warps: Mapping[Place, Place],
        tolls: Mapping[str, int] | None = None,
    ) -> None:
        self._grids = grids
        self._tolls = tolls or {}
        self._doors_to: defaultdict[Place, list[Place]] = defaultdict(list)
        for door, arrival in warps.items():
            self._doors_to[arrival].append(door)

    @classmethod
    def within(cls, area: Area) -> "Routes":
        """One map, with its people and things in the way."""
        cells = [list(row) for row in area.rows]
        for sprite in area.sprites:
            cells[sprite.y][sprite.x] = sprite.symbol
        return cls({area.name: ["".join(row) for row in cells]}, warps={})

    def symbol(self, place: Place) -> str:
        rows, x, y = self._grids[place.location], place.x or 0, place.y or 0
        return rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else "#"

    def posts(self, thing: Place) -> dict[Place, str]:
        """Where to stand to talk to what is on a cell, and which way to face there."""
        posts = {}
        for button in STEPS:
            post = shifted(thing, button, -1)
            if self.symbol(post) == "C":
                post = shifted(post, button, -1)
            if self.symbol(post) in _GROUND:
                posts[post] = button
        return posts

    def towards(self, goals: Iterable[Place]) -> "Field":
        """The way to the nearest of some cells, from anywhere."""
        return Field(self._search(goals))

    def path(self, start: Place, goal: Place) -> list[str] | None:
        """The buttons of a cheapest way, or None if there is none."""
        field, buttons = self.towards([goal]), []
        while start != goal:
            step = field.step(start)
            if step is None:
                return None
            _, button, start = step
            buttons += [button] if button else []
        return buttons

    def _search(self, goals: Iterable[Place]) -> Iterator[tuple[Place, Step]]:
        """Backwards from the goals, so that one search serves every later position."""
        frontier = sorted((0, goal, "", goal) for goal in goals)
        settled = set()
        while frontier:
            cost, place, button, then = heapq.heappop(frontier)
            if place in settled:
                continue
            settled.add(place)
            yield place, Step(cost, button, then)
            for earlier, press, price in self._ways_into(place):
                if earlier not in settled:
                    heapq.heappush(frontier, (cost + price, earlier, press, place))

    def _ways_into(self, place: Place) -> Iterator[tuple[Place, str, int]]:
        symbol = self.symbol(place)
        if symbol not in _GROUND and symbol != "D":
            return
        for door in self._doors_to.get(place, ()):
            yield door, "", 0
        for button in STEPS:
            earlier = shifted(place, button, -1)
            if self.symbol(earlier) == _LEDGES.get(button):
                earlier = shifted(place, button, -2)
            if self.symbol(earlier) in _GROUND:
                yield earlier, button, 1 + self._tolls.get(symbol, 0)


class Field:
    """One search, carried only as far as the questions so far have needed."""

    def __init__(self, search: Iterator[tuple[Place, Step]]) -> None:
        self._search = search
        self._known: dict[Place, Step] = {}

    def step(self, place: Place) -> Step | None:
        """None where no goal can be reached."""
        if place not in self._known:
            for found, step in self._search:
                self._known[found] = step
                if found == place:
                    break
        return self._known.get(place)
