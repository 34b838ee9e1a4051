# ---
# module_class: planning
# description: Finds the shortest way over the `grid` to a target, or else to the nearest cell not yet seen.
# prompt: Gives the shortest way, if unseen cells are free. Follow it one action at a time.
# needs: [grid, position]
# takes: {state: object}
# gives: {text: 'string?', action: 'string?', route: 'array?', avoid: object}
# examples:
# - args:
#     state:
#       grid: [.#G, ...]
#       position: {x: 0, y: 0}
#       targets: [{x: 2, y: 0}]
#       blocked: '#'
#       moves: {n: [0, -1], s: [0, 1], e: [1, 0]}
#   result: {route: [s, e, e, n], avoid: {e: 'leads into #'}}
# - args:
#     state:
#       grid: ['..', '?#']
#       position: {x: 0, y: 0}
#       blocked: '#'
#       legend: {G: goal}
#       facing: [1, 0]
#       turns: {left: L, right: R, forward: F}
#   result: {route: [R, F]}
# - {args: {state: {}}, result: null}
# ---
from collections import deque

UNSEEN = "?"
state = args["state"]


def mark(x, y):
    grid = state["grid"]
    return grid[y][x] if 0 <= y < len(grid) and 0 <= x < len(grid[y]) else None


def obstacle(x, y, dx, dy):
    """What bars a move, which may be several cells long."""
    length = max(abs(dx), abs(dy))
    for far in range(1, length + 1):
        cell = mark(x + dx * far // length, y + dy * far // length)
        if cell is None or cell in state.get("blocked", "#"):
            return "the edge" if cell is None else state.get("legend", {}).get(cell, cell)
    return None


def options(pose):
    """Each action, the pose after it, and what bars it."""
    x, y, fx, fy = pose
    if turns := state.get("turns"):
        yield turns["forward"], (x + fx, y + fy, fx, fy), obstacle(x, y, fx, fy)
        yield turns["left"], (x, y, fy, -fx), None
        yield turns["right"], (x, y, -fy, fx), None
    else:
        for action, (dx, dy) in state["moves"].items():
            yield action, (x + dx, y + dy, 0, 0), obstacle(x, y, dx, dy)


def search(start, arrived):
    queue, before = deque([start]), {start: None}
    while queue:
        if arrived(*(pose := queue.popleft())):
            route = []
            while before[pose]:
                pose, action = before[pose]
                route.append(action)
            return route[::-1]
        for action, after, bar in options(pose):
            if not bar and after not in before:
                before[after] = pose, action
                queue.append(after)
    return None


def aims():
    """In order of preference, each with its test of a pose."""
    if targets := {(each["x"], each["y"]) for each in state.get("targets", [])}:
        yield "the target", lambda x, y, *_: (x, y) in targets
    mission = state.get("mission", "")
    things = {f"{each.get('colour')} {each.get('kind')}" for each in state.get("objects", [])}
    for name in sorted((name for name in things if name in mission and "turns" in state), key=mission.index):
        cells = {(o["x"], o["y"]) for o in state["objects"] if f"{o.get('colour')} {o.get('kind')}" == name}
        yield f"the {name}", lambda x, y, fx, fy, cells=cells: (x + fx, y + fy) in cells
    if mission or "goal" in state.get("legend", {}).values():
        yield "ground that you have not seen", lambda x, y, *_: mark(x, y) == UNSEEN


def advice():
    facing = state["facing"] if state.get("turns") else (0, 0)
    start = (state["position"]["x"], state["position"]["y"], *facing)
    # Where a move also turns the walker, one into an obstacle is how to face it.
    bumping = "facing" in state and not state.get("turns")
    avoid = {action: f"leads into {bar}" for action, _, bar in options(start) if bar and not bumping}
    for name, arrived in aims():
        if (route := search(start, arrived)) == []:
            return {"text": f"You have reached {name}.", "avoid": avoid}
        if route:
            shown = ", ".join(route[:8]) + (f", and {len(route) - 8} more" if route[8:] else "")
            text = f"The way to {name}: {shown}. Best action: {route[0]}"
            return {"text": text, "action": route[0], "route": route[:100], "avoid": avoid}
    return {"avoid": avoid} if avoid else None


if state.get("grid") and state.get("position") and (state.get("moves") or state.get("turns")):
    result = advice()
