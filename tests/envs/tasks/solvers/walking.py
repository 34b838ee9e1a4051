import re

from tests.envs.tasks.solvers.search import marked, shortest, xy


def _mark(state, x, y):
    grid = state["grid"]
    return grid[y][x] if 0 <= y < len(grid) and 0 <= x < len(grid[0]) else state["blocked"][0]


def _steps(state, cell, unknown=""):
    for action, (dx, dy) in state["moves"].items():
        passed = (cell[0] + dx - int(dx / 2), cell[1] + dy - int(dy / 2))
        if _mark(state, *passed) not in state["blocked"] + unknown:
            yield action, (cell[0] + dx, cell[1] + dy)


def _route(state, unknown=""):
    targets = [*map(xy, state["targets"])]
    return shortest(xy(state["position"]), lambda cell: _steps(state, cell, unknown), targets.__contains__)


def walk(look):
    """Takes what it has not seen to be open."""
    while True:
        for action in _route(look()):
            if action not in look().get("legal_actions", [action]):
                break
            yield action


def taxi(look):
    yield from _route(look())
    yield "pickup"
    yield from _route(look())
    yield "dropoff"


def _turning(state, is_goal):
    def moves(pose):
        (x, y), (dx, dy) = pose
        if _mark(state, x + dx, y + dy) in "./GD":
            yield "forward", ((x + dx, y + dy), (dx, dy))
        yield "left", ((x, y), (dy, -dx))
        yield "right", ((x, y), (-dy, dx))

    return shortest((xy(state["position"]), tuple(state["facing"])), moves, is_goal)


def _ahead(pose):
    return pose[0][0] + pose[1][0], pose[0][1] + pose[1][1]


def face(look, cells):
    """Explores until it can go and face one of the cells."""
    while True:
        state = look()
        wanted, unseen = {*cells(state)}, {*marked(state["grid"], "?")}
        route = _turning(state, lambda pose, wanted=wanted: _ahead(pose) in wanted) if wanted else None
        if route == []:
            return
        route = route or _turning(state, lambda pose, unseen=unseen: _ahead(pose) in unseen) or ["left"]
        door = _mark(state, *_ahead((xy(state["position"]), state["facing"]))) == "D"
        yield "toggle" if door and route[0] == "forward" else route[0]


def _named(words):
    def cells(state):
        return [xy(each) for each in state["objects"] if words in f"{each['colour']} {each['kind']}"]

    return cells


def _things(look):
    return [*map(_named, re.findall(r"\b(?:the|a) (\w+ (?:ball|box|key))", look()["mission"]))]


def to_goal(look):
    yield from face(look, _named("goal"))
    yield "forward"


def door_key(look):
    yield from face(look, _named("key"))
    yield "pickup"
    yield from face(look, _named("door"))
    yield "toggle"
    yield from to_goal(look)


def red_blue_doors(look):
    for colour in ("red", "blue"):
        yield from face(look, _named(colour))
        yield "toggle"


def fetch(look):
    yield from face(look, _things(look)[0])
    yield "pickup"


def put_next(look):
    def beside(state):
        around = [
            (x + dx, y + dy)
            for x, y in _things(look)[1](state)
            for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))
        ]
        return [cell for cell in around if _mark(state, *cell) == "."]

    yield from fetch(look)
    yield from face(look, beside)
    yield "drop"


def dynamic_obstacles(look):
    while state := look():
        hopeful = {**state, "grid": [row.replace("?", ".") for row in state["grid"]]}
        yield (_turning(hopeful, lambda pose: pose[0] == (4, 4)) or ["right"])[0]


def memory_corridor(look):
    yield from ("left", "left")
    while not (cue := [each["kind"] for each in look()["objects"] if each["x"] == 1]):
        yield "forward"
    yield from ("left", "left")
    while look()["position"]["x"] < 9:
        yield "forward"
    twin = next(each for each in look()["objects"] if each["kind"] == cue[0])
    yield from ("left" if twin["y"] < 5 else "right", "forward")


def crafter(look):
    def approach(marks):
        while state := look():

            def moves(pose, state=state):
                for action, step in state["moves"].items():
                    there = _ahead((pose[0], step))
                    if (mark := _mark(state, *there)) != "^":
                        yield action, (there if mark in ".,:" else pose[0], tuple(step))

            start = xy(state["position"]), tuple(state["facing"])
            routes = (
                shortest(
                    start, moves, lambda pose, each=each, state=state: _mark(state, *_ahead(pose)) in each
                )
                for each in (marks, "?")
            )
            if not (route := next(each for each in routes if each is not None)):
                return
            yield route[0]

    def gather(name, mark, count):
        while look()["inventory"].get(name, 0) < count:
            yield from approach(mark)
            yield "do"

    yield from gather("wood", "T", 4)
    yield from ("place_table", "make_wood_pickaxe")
    yield from gather("stone", "#", 1)
    yield from approach("t")
    yield "make_stone_pickaxe"


SOLVERS = {
    **dict.fromkeys(("frozen-lake", "micromouse"), walk),
    **dict.fromkeys(("four-rooms", "lava-crossing"), to_goal),
    **dict.fromkeys(("go-to", "find-object"), fetch),
    **{
        each.__name__: each
        for each in (taxi, door_key, red_blue_doors, put_next, dynamic_obstacles, memory_corridor, crafter)
    },
}
