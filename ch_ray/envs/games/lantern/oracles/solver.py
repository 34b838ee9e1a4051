"""Finishes the game through the buttons, from any state that play can reach.

Each button follows from the present state alone, so the solver can take over from any player at any press.
It knows the puzzles' answers, and so never asks the hermit or reads the Library.
"""

from collections.abc import Callable, Hashable, Iterable

from ch_ray.envs.games.lantern import rules
from ch_ray.envs.games.lantern.atlas import Errand
from ch_ray.envs.games.lantern.cells import Cell, Footing
from ch_ray.envs.games.lantern.oracles.battle import BattleOracle, Fight, read_fight
from ch_ray.envs.games.lantern.oracles.routes import is_present, true_routes
from ch_ray.envs.games.lantern.reader import LanternReader
from ch_ray.envs.games.oracles.routes import STEPS, Field, Routes, shifted
from ch_ray.envs.games.reader import Menu, Scene
from ch_ray.envs.protocol import Place

_WEARY = 0.35
"""The share of the party's HP below which it turns back to rest."""
_TOLLS = {"~": 1}


class Solver:
    def __init__(self, reader: LanternReader) -> None:
        self._reader = reader
        self._world = world = reader.world
        self._battles = BattleOracle(world)
        self._things = {(area.name, thing.name): thing for area in world.maps for thing in area.things}
        self._movable = [thing for area in world.maps for thing in area.things if thing.after or thing.until]
        haunted = {cell.number for cell in Cell if cell.footing == Footing.HAUNT}
        self._haunts = {
            Place(area.name, at % area.width, at // area.width)
            for area in world.maps
            for at, cell in enumerate(area.cells)
            if cell in haunted
        }
        self._layout: list[bool] = []
        self._routes: Routes = true_routes(reader, _TOLLS)
        self._fields: dict[Hashable, Field] = {}

    def errand(self) -> Errand | None:
        """The next step of the story. None once the game is won."""
        quest = self._world.quest
        if self._reader.flag(quest[-1].flag):
            return None
        return next(errand for errand in quest if self._reader.flag(errand.flag) != errand.wanted)

    def button(self) -> str | None:
        """What to press now. None once the game is won."""
        errand, scene = self.errand(), self._reader.scene()
        if errand is None:
            return None
        if scene.menu is None and scene.mode != "overworld":
            return "A"
        errands = self._plan(errand)
        if scene.menu and (fight := read_fight(self._reader)):
            return self._fight(fight, scene.menu, training=not errands)
        self._survey()
        if scene.menu:
            return self._answer(errands, scene, scene.menu)
        return self._visit(errands, scene.facing.upper()) if errands else self._train()

    def _plan(self, errand: Errand) -> tuple[Errand, ...]:
        """Errands of which to do the nearest, or none if the party must grow first."""
        party, bestiary = self._reader.party(), self._world.bestiary
        rested = tuple(rules.fresh(bestiary, glim.species, glim.level) for glim in party)
        if sum(glim.hp for glim in party) < _WEARY * sum(glim.max_hp for glim in party):
            return self._world.rests
        if not errand.team or self._would_win(party, errand):
            return (errand,)
        if self._would_win(rested, errand) or all(glim.level == rules.MAX_LEVEL for glim in party):
            return (errand,) if party == rested else self._world.rests
        return ()

    def _would_win(self, party: tuple[rules.Glim, ...], errand: Errand) -> bool:
        foes = tuple(rules.fresh(self._world.bestiary, *foe) for foe in errand.team)
        lead = next(place for place, glim in enumerate(party) if glim.hp)
        return self._battles.outlook(Fight(party, lead, foes, wild=False)) > 0

    def _fight(self, fight: Fight, menu: Menu, *, training: bool) -> str:
        values, first = self._battles.values(fight), menu.options[0]
        # A glim that ran from every hard fight would neither grow nor tire, and would train for ever.
        choice = max((c for c in values if not (training and c.menu == "Run")), key=values.__getitem__)
        if first == "Fight":
            return _select(menu, menu.options.index(choice.menu))
        names = [option.split()[0] for option in menu.options]
        if choice.which in names:
            return _select(menu, names.index(str(choice.which)))
        moves_are_open = names[0] == rules.move_of(self._world.bestiary, fight.own, 0).name
        if isinstance(choice.which, int) and (moves_are_open if choice.menu == "Fight" else "/" in first):
            return _select(menu, choice.which)
        return "B"

    def _answer(self, errands: Iterable[Errand], scene: Scene, menu: Menu) -> str:
        """Whoever asks: a player that has walked up to another of the three glims may as well take it."""
        for errand in errands:
            for question, answer in errand.answers:
                if question in scene.text and answer in menu.options:
                    return _select(menu, menu.options.index(answer))
        return "B"

    def _visit(self, errands: tuple[Errand, ...], facing: str) -> str:
        posts = dict(post for errand in errands for post in self._posts(errand))
        turn = posts.get(self._reader.place())
        if turn is None:
            return self._walk(errands, lambda: posts)
        return "A" if turn == facing else turn

    def _train(self) -> str:
        """Pace about on the nearest ground where glims roam."""
        here = self._reader.place()
        if here in self._haunts and (button := self._further_haunt(here)):
            return button
        return self._walk("train", lambda: filter(self._further_haunt, self._haunts))

    def _further_haunt(self, place: Place) -> str | None:
        for button in STEPS:
            there = shifted(place, button)
            if there in self._haunts and self._routes.symbol(there) in ".~":
                return button
        return None

    def _posts(self, errand: Errand) -> Iterable[tuple[Place, str]]:
        thing = self._things[errand.map, errand.thing]
        return self._routes.posts(Place(errand.map, thing.x, thing.y)).items()

    def _walk(self, purpose: Hashable, goals: Callable[[], Iterable[Place]]) -> str:
        if purpose not in self._fields:
            self._fields[purpose] = self._routes.towards(goals())
        step = self._fields[purpose].step(self._reader.place())
        if step is None:
            raise LookupError(f"No way leads from {self._reader.place()} to {purpose}.")
        return step.button

    def _survey(self) -> None:
        """Forget the ways that were found, if anything has come or gone since."""
        layout = [is_present(thing, self._reader.flag) for thing in self._movable]
        if layout != self._layout:
            self._layout, self._routes, self._fields = layout, true_routes(self._reader, _TOLLS), {}


def _select(menu: Menu, row: int) -> str:
    """The cursor wraps round."""
    ahead = (row - menu.cursor) % len(menu.options)
    return "A" if not ahead else "DOWN" if 2 * ahead <= len(menu.options) else "UP"
