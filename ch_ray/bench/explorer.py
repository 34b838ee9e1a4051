"""A player with no model: it visits everything and presses A. A game that it wins measures no thought."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from ch_ray.envs.games.game import Game
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.games.lantern.reader import LanternReader
from ch_ray.envs.games.lantern.world.story import generate
from ch_ray.envs.games.oracles.routes import Routes
from ch_ray.envs.protocol import Place
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError
from ch_ray.values import Value

_LONGEST_TALK = 25
"""A shop never closes by itself, so after this many presses of A the explorer backs out."""


class ExplorerResult(Value):
    worlds: int
    presses: int
    stalled_before_second_badge: int
    furthest: dict[str, int]
    """In how many worlds each milestone was the furthest."""


def bench_explorer(first: int = 0, count: int = 10, presses: int = 20_000) -> ExplorerResult:
    """Explore `count` worlds from `first` on, with that many presses in each."""
    if first < 0 or count < 1 or first + count > 2**32 or presses < 1:
        raise UsageError(
            f"first={first} count={count} presses={presses} cannot be run: worlds are numbered "
            f"0 to {2**32 - 1}, and count and presses are at least 1."
        )
    ends = Counter(furthest_milestone(world, presses) or "none" for world in range(first, first + count))
    order = ["none", *(milestone.name for milestone in generate(first).milestones)]
    return ExplorerResult(
        worlds=count,
        presses=presses,
        stalled_before_second_badge=sum(ends[name] for name in order[: order.index("second_badge")]),
        furthest={name: ends[name] for name in order if ends[name]},
    )


def furthest_milestone(world: int, presses: int) -> str | None:
    """How far the explorer gets from the start of a world."""
    game, progress = open_lantern(EnvSettings(world=world, seed=world))
    with closing(game):
        met: set[str] = set()
        for _, button in zip(range(presses), explore(game, seed=world), strict=False):
            game.act(button)
            met.update(progress.met())
        return next((name for name in reversed(progress.milestones) if name in met), None)


def explore(game: Game[LanternReader], seed: int) -> Iterator[str]:
    """Buttons without end, each to be pressed before the next is asked for.

    It is given the whole of the present map, and goes to whichever door or thing it has been to least.
    """
    dice, visits = random.Random(seed), Counter[Place]()
    while True:
        area = game.reader.area()
        targets = [Place(area.name, door.x, door.y) for door in area.doors]
        targets += [Place(area.name, sprite.x, sprite.y) for sprite in area.sprites]
        target = min(targets, key=lambda place: (visits[place], dice.random()))
        visits[target] += 1
        yield from _visit(game, target)


def _visit(game: Game[LanternReader], target: Place) -> Iterator[str]:
    routes = Routes.within(game.reader.area())
    posts = {target: ""} if routes.symbol(target) == "D" else routes.posts(target)
    field = routes.towards(posts)
    while (step := field.step(game.place())) and step.button:
        yield step.button
        yield from _press_on(game)
    if turn := posts.get(game.place()):
        yield from (turn, "A")
        yield from _press_on(game)


def _press_on(game: Game[LanternReader]) -> Iterator[str]:
    talk = 0
    while (mode := game.reader.scene().mode) != "overworld":
        talk += mode != "battle"
        yield "A" if mode == "battle" or talk < _LONGEST_TALK else "B"
