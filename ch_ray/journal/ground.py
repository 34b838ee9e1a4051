"""The ground that the player has covered, from nothing but what it did and saw."""

from ch_ray.envs.protocol import Landmark, Place
from ch_ray.journal.events import Played


class Ground:
    def __init__(self) -> None:
        self.last_news = 0
        """The last step that brought a new cell, or text that had not been read."""
        self._known: dict[Place | str, int] = {}
        self._doorways: set[Place] = set()
        self._examined_from: set[Place] = set()

    def see(self, place: Place, text: str, step: int) -> None:
        self._learn({place, text}, step)

    def cover(self, played: Played, step: int) -> None:
        self._learn({*played.places}, step)
        before = played.start
        for action, after in zip(played.inputs, played.places, strict=True):
            if after.location != before.location:
                self._doorways |= {before, after}
            elif action == "A":
                self._examined_from.add(before)
            before = after

    def first_seen(self, fact: Place | str) -> int | None:
        """The step that brought this cell or text."""
        return self._known.get(fact)

    def has_tried(self, landmark: Landmark) -> bool:
        """Whether the player has changed maps beside this door, or pressed A in line with anything else."""
        location, x, y = landmark.place
        if x is None or y is None:
            return True
        # People also talk across counters, and challenge from a few cells off.
        reach, tried = (1, self._doorways) if landmark.kind == "door" else (3, self._examined_from)
        line = range(-reach, reach + 1)
        return any(Place(location, x + n, y) in tried or Place(location, x, y + n) in tried for n in line)

    def _learn(self, facts: set[Place | str], step: int) -> None:
        if news := [fact for fact in facts if fact not in self._known]:
            self._known.update(dict.fromkeys(news, step))
            self.last_news = step
