import numpy as np

from ch_ray.envs.tasks.suite.shapes import ARROWS
from tests.envs.tasks.solvers.search import shortest


def _spelt(*numbers):
    return " ".join(f"{number:.2f}" for number in np.clip(numbers, -1, 1))


def _move(look, place, grip=0):
    for _ in range(20):
        if np.linalg.norm(gap := np.subtract(place, look()["gripper"])) < 0.01:
            return
        yield _spelt(*(20 * gap), grip)


def fetch_reach(look):
    yield from _move(look, look()["target"])


def fetch_push(look):
    """Along x and then along y, so that the gripper meets a face of the cube."""
    for axis in (0, 1) * 3:
        state, way = look(), np.eye(3)[axis]
        cube, gap = np.array(state["object"]), state["target"][axis] - state["object"][axis]
        if abs(gap) < 0.025:
            continue
        behind = cube - 0.07 * np.sign(gap) * way
        for place in ([*state["gripper"][:2], 0.5], [*behind[:2], 0.5], behind):
            yield from _move(look, place)
        while (left := (state["target"][axis] - look()["object"][axis]) * np.sign(gap)) > 0.015:
            aside = np.subtract(look()["object"], look()["gripper"]) * (1 - way)
            yield _spelt(*(20 * aside + np.sign(gap) * way * min(0.6, 8 * left)), 0)


def fetch_pick_and_place(look):
    x, y, z = look()["object"]
    yield from _move(look, (x, y, z + 0.08), 1)
    yield from _move(look, (x, y, z), 1)
    yield from ["0 0 0 -1"] * 3
    yield from _move(look, look()["target"], -1)


def point_maze(look):
    def cell(place):
        return int(place[0] + 4), int(4 - place[1])

    def moves(now):
        around = ((now[0] + dx, now[1] + dy) for dx, dy in ARROWS.values())
        return (((x - 3.5, 3.5 - y), (x, y)) for x, y in around if state["board"][y][x] == ".")

    while state := look():
        aim = [*shortest(cell(state["ball"]), moves, cell(state["target"]).__eq__), state["target"]][0]
        yield _spelt(*(3 * np.subtract(aim, state["ball"]) - np.array(state["velocity"])))


def mountain_car(look):
    while True:
        yield "right" if look()["readings"]["velocity"] > 0 else "left"


def cart_pole(look):
    while now := look()["readings"]:
        yield "right" if 3 * now["angle"] + now["spin"] > 0 else "left"


SOLVERS = {
    each.__name__: each
    for each in (fetch_reach, fetch_push, fetch_pick_and_place, point_maze, mountain_car, cart_pole)
}
