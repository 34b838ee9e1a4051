from collections import deque


def shortest(start, moves, is_goal):
    """The actions of a shortest route, or None. `moves` yields each action with the state after it."""
    routes, queue = {start: []}, deque([start])
    while queue:
        if is_goal(state := queue.popleft()):
            return routes[state]
        for action, after in moves(state):
            if after not in routes:
                routes[after] = [*routes[state], action]
                queue.append(after)
    return None


def marked(rows, marks):
    return [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark in marks]


def xy(thing):
    return thing["x"], thing["y"]
