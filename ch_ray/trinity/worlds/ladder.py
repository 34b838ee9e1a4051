"""The search for a level that suits the player, by halving."""

from ch_ray.envs.tasks.generated import World

_MOST_STEPS = 8


class Ladder:
    """Levels from the easiest, through the world's own, to the hardest. Neighbours differ in one axis."""

    def __init__(self, world: World) -> None:
        easier = _rungs(world, {name: axis.easiest for name, axis in world.axes.items()})
        harder = _rungs(world, {name: axis.hardest for name, axis in world.axes.items()})
        self._world, self._levels = world, [*easier[::-1], world.level, *harder]
        self._own = self._at = len(easier)
        self._open = range(len(self._levels))

    def harder(self) -> World | None:
        """None once no level is left between those that were ruled out."""
        return self._halve(range(self._at + 1, self._open.stop))

    def easier(self) -> World | None:
        return self._halve(range(self._open.start, self._at))

    def back(self) -> World | None:
        """Towards the world's own level, from one at which it does not work."""
        return self.easier() if self._at > self._own else self.harder() if self._at < self._own else None

    def _halve(self, left: range) -> World | None:
        if not left:
            return None
        # Of two in the middle, the further one: a bolder step says more.
        self._open, self._at = left, left[(len(left) - (left.start < self._own)) // 2]
        return self._world.tuned(self._levels[self._at])


def _rungs(world: World, end: dict[str, int]) -> list[dict[str, int]]:
    """The axes take turns, so that all reach their ends together."""
    moves = []
    for name, value in world.level.items():
        steps = min(abs(far := end[name] - value), _MOST_STEPS)
        moves += [(step / steps, name, value + far * step // steps) for step in range(1, steps + 1)]
    levels = [world.level]
    for _, name, value in sorted(moves):
        levels.append(levels[-1] | {name: value})
    return levels[1:]
