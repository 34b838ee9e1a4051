"""What was on the screen as a step began, read back from the words that the player was given."""

import re
from collections import Counter
from typing import NamedTuple

from ch_ray.envs.protocol import Landmark, Place

_STEPS = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}
_FACING = re.compile(r"^Location: .*, facing (\w+)$", re.MULTILINE)
_SPAN = re.compile(r"^Map, x=(\d+) to (\d+)", re.MULTILINE)
_ROOM = 10
_ON_SCREEN = 4
_BAG = re.compile(r"^Bag: (.*)$", re.MULTILINE)
_DOOR = re.compile(r"(?:: |; )(?:door|edge) to ([^;\n]+?) \((\d+),(\d+)\)")


class Sight(NamedTuple):
    place: Place
    text: str
    screen_text: str
    landmarks: tuple[Landmark, ...]

    @property
    def in_the_field(self) -> bool:
        """Neither in a fight or a menu, nor in something that has no map."""
        return "\nMap, x=" in self.text

    @property
    def is_free(self) -> bool:
        """The player can walk."""
        return self.in_the_field and not self.screen_text

    @property
    def is_wide(self) -> bool:
        """More of the map is in view than a room has."""
        found = _SPAN.search(self.text)
        return bool(found and max(int(found[2]) - int(found[1]) + 1, self.text.count("\ny=")) > _ROOM)

    @property
    def bag(self) -> Counter[str]:
        found = _BAG.search(self.text)
        names = found[1].split(", ") if found and found[1] != "empty" else []
        counted = (re.fullmatch(r"(.*?)(?: x(\d+))?", name) for name in names)
        return Counter({each[1]: int(each[2] or 1) for each in counted if each})

    @property
    def doors(self) -> dict[Place, str]:
        """Those in view, with the map that each is said to lead to."""
        line = self.text.partition("\nIn view (x,y)")[2].partition("\n")[0]
        return {Place(self.place.location, int(x), int(y)): name for name, x, y in _DOOR.findall(line)}

    @property
    def facing(self) -> str:
        """The button that goes that way, or nothing."""
        return found[1].upper() if (found := _FACING.search(self.text)) else ""

    @property
    def asks(self) -> bool:
        return "\nMenu (" in self.text

    def would_show(self, place: Place) -> bool:
        here = self.place
        gaps = (abs((ours or 0) - (theirs or 0)) for ours, theirs in zip(here[1:], place[1:], strict=True))
        return place.location == here.location and max(gaps) <= _ON_SCREEN


def is_a_move(action: str) -> bool:
    return action in _STEPS


def ahead(place: Place, button: str, cells: int = 1) -> Place | None:
    """None for a button that is not a direction, and where there is no geography."""
    if button not in _STEPS or place.x is None or place.y is None:
        return None
    dx, dy = _STEPS[button]
    return Place(place.location, place.x + dx * cells, place.y + dy * cells)
