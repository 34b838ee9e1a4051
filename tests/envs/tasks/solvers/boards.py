from functools import cache, reduce
from itertools import permutations, product
from operator import xor

import numpy as np

from ch_ray.envs.tasks.suite.shapes import ARROWS
from tests.envs.tasks.solvers.search import marked, shortest


def sokoban(look):
    board = look()["board"]
    walls, targets = marked(board, "#"), {*marked(board, "o*+")}

    def moves(now):
        (x, y), boxes = now
        for way, (dx, dy) in ARROWS.items():
            step, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
            if step in boxes and beyond not in (*walls, *boxes):
                yield way, (step, boxes - {step} | {beyond})
            elif step not in (*walls, *boxes):
                yield way, (step, boxes)

    start = marked(board, "@+")[0], frozenset(marked(board, "$*"))
    return shortest(start, moves, lambda now: now[1] == targets)


def lights_out(look):
    """The presses of the top row fix all the others."""
    plans = []
    for top in product((0, 1), repeat=5):
        lit, plan = {*marked(look()["board"], [1])}, []
        for y, x in product(range(5), repeat=2):
            if (x, y - 1) in lit if y else top[x]:
                plan.append(f"{y} {x}")
                lit ^= {(a, b) for a, b in product(range(5), repeat=2) if abs(a - x) + abs(b - y) < 2}
        plans += [] if lit else [plan]
    return min(plans, key=len)


def rush_hour(look):
    def moves(board):
        for car in sorted({*board} - {"."}):
            first, last = board.index(car), board.rindex(car)
            stride = 1 if last - first < 6 else 6
            for way, tail, head in (("+", first, last + stride), ("-", last, first - stride)):
                if 0 <= head < 36 and board[head] == "." and (stride == 6 or head // 6 == tail // 6):
                    cells = [*board]
                    cells[tail], cells[head] = ".", car
                    yield car + way, "".join(cells)

    return shortest("".join(look()["board"]), moves, lambda board: board[17] == "X")


def jugs(look):
    sizes, target = look()["sizes"], look()["target"]

    def moves(held):
        for one, other, rest in permutations(range(3)):
            poured = min(held[one], sizes[other] - held[other])
            for action, these in {
                f"fill {'ABC'[one]}": (sizes[one], held[other]),
                f"empty {'ABC'[one]}": (0, held[other]),
                f"pour {'ABC'[one]}->{'ABC'[other]}": (held[one] - poured, held[other] + poured),
            }.items():
                amounts = {one: these[0], other: these[1], rest: held[rest]}
                yield action, tuple(amounts[jug] for jug in range(3))

    return shortest((0, 0, 0), moves, lambda held: target in held)


def nim(look):
    while piles := look()["piles"]:
        odd = reduce(xor, piles)
        yield next(f"{pile} {size - (size ^ odd)}" for pile, size in enumerate(piles) if size ^ odd < size)


def in_a_row(look):
    """Looks a few moves ahead, and values the lines that one side alone has begun."""
    board, ours = look()["board"], look()["mark"]
    width, height, falls = len(board[0]), len(board), len(board) > 3
    length, theirs = 3 + falls, "XO".replace(ours, "")
    lines = [
        slice(y * width + x, (y + dy * (length - 1)) * width + x + dx * (length - 1) + 1, dy * width + dx)
        for x, y, (dx, dy) in product(range(width), range(height), ((1, 0), (0, 1), (1, 1), (-1, 1)))
        if 0 <= x + dx * (length - 1) < width and y + dy * (length - 1) < height
    ]

    def children(cells, mark):
        for cell in range(len(cells)):
            if cells[cell] == "." and not (falls and cells[cell + width : cell + width + 1] == "."):
                yield cell % width if falls else cell, cells[:cell] + mark + cells[cell + 1 :]

    @cache
    def value(cells, mark, depth):
        runs = [cells[line] for line in lines]
        if ours * length in runs or theirs * length in runs:
            return 1e6 * (1 + depth) * (1 if mark == theirs else -1)
        if not depth or "." not in cells:
            return sum(
                5 ** run.count(ours) * (theirs not in run) - 5 ** run.count(theirs) * (ours not in run)
                for run in runs
            )
        values = [
            value(after, ours if mark == theirs else theirs, depth - 1) for _, after in children(cells, mark)
        ]
        return max(values) if mark == ours else min(values) + 0.01 * sum(values) / len(values)

    while cells := "".join(look()["board"]):
        yield str(max(children(cells, ours), key=lambda child: value(child[1], theirs, 2 if falls else 6))[0])


def _slid(board, way):
    turns = {"left": 0, "up": 1, "right": 2, "down": 3}[way]
    rows = []
    for row in np.rot90(board, turns).tolist():
        tiles, merged = [*filter(None, row)], []
        while tiles:
            merged.append(tiles.pop(0) + tiles.pop(0) if tiles[1:2] == tiles[:1] else tiles.pop(0))
        rows.append([*merged, 0, 0, 0, 0][:4])
    return np.rot90(rows, -turns).tolist()


def merge_tiles(look):
    def worth(board, depth):
        later = max(worth(_slid(board, way), depth - 1) for way in ARROWS) if depth else 0
        return sum(tile * tile for row in board for tile in row) + later

    while board := look()["board"]:
        yield max(
            (way for way in ARROWS if _slid(board, way) != board), key=lambda way: worth(_slid(board, way), 2)
        )


SOLVERS = {
    **{each.__name__: each for each in (sokoban, lights_out, rush_hour, jugs, nim, merge_tiles)},
    **dict.fromkeys(("tic-tac-toe", "connect-four"), in_a_row),
}
