"""Whether the solver finishes Lantern's worlds on the real emulator, and in how many presses."""

import random
import statistics
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from ch_ray.envs.games.lantern import Lantern, open_lantern
from ch_ray.envs.games.lantern.oracles.solver import Solver
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError
from ch_ray.values import Value

PATIENCE = 30_000
"""The presses after which a world counts as unsolved."""


class WorldsResult(Value):
    """Presses are the solver's own, over the worlds that it solved."""

    worlds: int
    solved: int
    median_presses: float | None
    fewest_presses: int | None
    most_presses: int | None
    unsolved: tuple[int, ...]


def bench_worlds(first: int = 0, count: int = 10, random_presses: int = 0) -> WorldsResult:
    """Solve `count` worlds from `first` on, each after some random presses. A world takes a few seconds."""
    if first < 0 or count < 1 or first + count > 2**32 or random_presses < 0:
        raise UsageError(
            f"first={first} count={count} random_presses={random_presses} cannot be run: worlds are numbered "
            f"0 to {2**32 - 1}, count is at least 1, and random_presses is at least 0."
        )
    outcomes = {world: solve(world, random_presses) for world in range(first, first + count)}
    presses = [outcome for outcome in outcomes.values() if outcome is not None]
    return WorldsResult(
        worlds=count,
        solved=len(presses),
        median_presses=statistics.median(presses) if presses else None,
        fewest_presses=min(presses, default=None),
        most_presses=max(presses, default=None),
        unsolved=tuple(world for world, outcome in outcomes.items() if outcome is None),
    )


def solve(world: int, random_presses: int = 0) -> int | None:
    """The solver's presses to the last milestone, or None if it did not get there."""
    game, progress = open_lantern(EnvSettings(world=world, seed=world))
    with closing(game):
        for button in random.Random(world).choices(game.spec.actions, k=random_presses):
            game.act(button)
        presses = sum(1 for _ in islice(solving(game), PATIENCE))
        return presses if progress.milestones[-1] in progress.met() else None


def solving(game: Lantern) -> Iterator[str]:
    """The solver's buttons, each once it has been pressed."""
    solver = Solver(game.reader)
    while button := solver.button():
        game.act(button)
        yield button
