"""The solver as a judge or a teacher needs it: every best button, and how far the goal is."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from ch_ray.envs.games.lantern.oracles.solver import Solver
from ch_ray.envs.games.oracles.routes import STEPS, shifted
from ch_ray.envs.protocol import Place


class Advice(NamedTuple):
    buttons: tuple[str, ...]
    """All are equally good, and the solver's own is first. Empty once the game is won."""
    errands: int
    """How many steps of the story are done."""
    purpose: Hashable = None
    """What the solver is walking to. None while it talks, fights or paces about."""
    distance: int = 0


class Guide(Solver):
    _way: Hashable = None

    def advise(self) -> Advice:
        self._way, quest = None, self._world.quest
        errand, button = self.errand(), self.button()
        if errand is None or button is None:
            return Advice((), len(quest))
        if (purpose := self._way) is None:
            return Advice((button,), quest.index(errand))
        field, here = self._fields[purpose], self._reader.place()
        own = field.step(here)
        assert own, "the solver has just taken this step"

        def is_as_short(other: str) -> bool:
            there = shifted(here, other)
            step = field.step(there) if self._routes.symbol(there) in ".~" else None
            return step is not None and step.cost + 1 + (self._routes.symbol(there) == "~") == own.cost

        others = (other for other in STEPS if other != button and is_as_short(other))
        return Advice((button, *others), quest.index(errand), purpose, own.cost)

    def things(self, purpose: Hashable) -> list[Place]:
        """Where those stand that a walk may end at. None do, on a walk to train."""
        errands = purpose if isinstance(purpose, tuple) else ()
        things = ((errand.map, self._things[errand.map, errand.thing]) for errand in errands)
        return [Place(location, thing.x, thing.y) for location, thing in things]

    def _walk(self, purpose: Hashable, goals: Callable[[], Iterable[Place]]) -> str:
        self._way = purpose
        return super()._walk(purpose, goals)
