import random
import re
from collections import Counter

import pytest

from ch_ray.envs.games.lantern.oracles.solver import Solver
from tests.envs.games.first_act import STEPS


def finish(game):
    solver = Solver(game.reader)
    for _ in range(20_000):
        if not (button := solver.button()):
            return
        game.act(button)


def test_the_solver_meets_the_milestones_in_their_listed_order(lantern, snapshots):
    _, progress = lantern()
    assert tuple(snapshots) == progress.milestones[:-1]
    assert len(progress.milestones) >= 18


@pytest.mark.parametrize("starter", ["CINDLET", "DRIBBET", "SPRIGLE"])
def test_the_solver_wins_with_any_starter(after, starter):
    player = after("lit_beacon")
    player.talk("Beacon Hill", starter)
    finish(player.game)
    assert player.scene.party[0].name == starter.title()
    assert player.scene.badges == ("Spark Badge", "Chime Badge", "Beam Badge")


def predicted(view, button):
    """What the text map says that a press in the overworld does: its kind, and the place after it."""
    here = view["location"], view["player"]["x"], view["player"]["y"]
    if button not in STEPS:
        return "other", here
    (dx, dy), (location, x, y) = STEPS[button], here
    inside = 0 <= x + dx < view["dimensions"]["width"] and 0 <= y + dy < view["dimensions"]["height"]
    symbol = view["grid"][y + dy][x + dx] if inside else "#"
    if symbol == "D":
        return "door", (next(w["dest_map"] for w in view["warps"] if (w["x"], w["y"]) == (x + dx, y + dy)),)
    if (symbol, button) == ("↓", "DOWN"):
        return "jump", (location, x, y + 2)
    return ("step", (location, x + dx, y + dy)) if symbol in ".~" else ("bump", here)


def test_20000_random_presses_all_over_a_world_go_as_the_map_says_and_leave_it_winnable(lantern):
    game, progress = lantern(world=11)
    dice, solver, kinds = random.Random(0), Solver(game.reader), Counter()
    for milestone in progress.milestones[2:22]:
        while milestone not in progress.met() and (button := solver.button()):
            game.act(button)
        for button in dice.choices(game.spec.actions, weights=[3, 2, 1, 1, 3, 3, 3, 3, 1], k=1000):
            seen = game.observe(frame=False)
            game.act(button)
            assert game.reader.settled()
            kind = seen.state["raw_state"]["game"]["game_state"]
            if kind != "battle":
                assert not re.search("battle|wild|enemy|fainted|exp", seen.state["state_text"].lower())
            if kind == "overworld":
                kind, place = predicted(seen.map, button)
                assert game.place()[: len(place)] == place
            kinds[kind] += 1
    assert kinds.total() == 20_000
    assert all(kinds[kind] for kind in ("step", "bump", "jump", "door", "dialog", "menu", "battle"))
    finish(game)
    assert "third_badge" in progress.met()
