import io
from collections import Counter
from itertools import combinations, count, product

import numpy as np
from PIL import Image

from ch_ray.envs.tasks.suite.eleusis import DECK, RULES
from tests.envs.tasks.solvers.search import marked, shortest


def _result(scoring, guess, secret):
    if scoring == "order":
        return "higher" if int(secret) > int(guess) else "lower" if secret != guess else "equal"
    black = sum(map(str.__eq__, guess.split(), secret.split()))
    return [black, len({*guess.split()} & {*secret.split()}) - black]


def guess(look):
    while state := look():
        left = [
            secret
            for secret in state["candidates"]
            if all(
                _result(state["scoring"], each["guess"], secret) == each["result"] for each in state["probes"]
            )
        ]
        yield left[len(left) // 2]


def _holds(rule, chosen):
    values = [chosen[name] for name in rule["of"] if name in chosen]
    if rule["kind"] == "different":
        return len({*values}) == len(values)
    if rule["kind"] == "less":
        return len(values) < 2 or values[0] < values[1]
    weights = dict(zip(rule["of"], rule["weights"], strict=True))
    rest = [9 * weight for name, weight in weights.items() if name not in chosen]
    short = rule["total"] - sum(weights[name] * value for name, value in chosen.items())
    return sum(min(each, 0) for each in rest) <= short <= sum(max(each, 0) for each in rest)


def constraints(look):
    state = look()
    variables, rules = state["variables"], state["constraints"]
    weights = dict(zip(rules[-1]["of"], rules[-1].get("weights", ()), strict=False))
    order = sorted(variables, key=lambda name: (len(variables[name]) > 1, -abs(weights.get(name, 0))))

    def search(chosen):
        if len(chosen) == len(order):
            yield chosen
            return
        for value in variables[name := order[len(chosen)]]:
            if all(_holds(rule, chosen | {name: value}) for rule in rules if name in rule["of"]):
                yield from search(chosen | {name: value})

    found = next(search({}))
    if "answer" in state:
        return [state["answer"].format(**found)]
    return [state["assign"].format(name=name, value=found[name]) for name in order if variables[name][1:]]


def eleusis(look):
    for turn in range(28):
        state = look()
        left = [
            rule
            for rule in RULES
            if all(rule(each["last"], each["card"]) == each["accepted"] for each in state["trials"])
        ]
        cards = DECK[turn * 7 % 52 :] + DECK
        split = {
            card: abs(2 * sum(rule(state["last_card"], card) for rule in left) - len(left) - 1)
            for card in cards
        }
        yield f"PLAY {min(split, key=split.get)}"
    yield "TEST"
    yield "ANSWER " + "".join("NY"[left[0](*pair)] for pair in look()["questions"])


def minesweeper(look):
    yield "2 2"
    while board := look()["board"]:
        cells = {(r, c): board[r][c] for r, c in product(range(6), repeat=2)}
        closed = [cell for cell, clue in cells.items() if clue is None]
        clues = [
            ({each for each in closed if max(abs(each[0] - r), abs(each[1] - c)) == 1}, clue)
            for (r, c), clue in cells.items()
            if clue
        ]
        worlds = (
            mines
            for mines in combinations(closed, 5)
            if all(len(near.intersection(mines)) == n for near, n in clues)
        )
        risk = Counter(cell for mines in worlds for cell in mines)
        safe = [cell for cell in closed if not risk[cell]] or [min(closed, key=risk.get)]
        yield from (f"{r} {c}" for r, c in safe if look()["board"][r][c] is None)


def bandit(look):
    while state := look():
        hope = 1.5 if state["trials_left"] else 0.5
        odds = {button: (sum(paid) + hope) / (len(paid) + 2) for button, paid in state["payouts"].items()}
        yield max(odds, key=odds.get)


def sets(look):
    while cards := look()["cards"]:
        trios = combinations(range(len(cards)), 3)
        trio = next(
            each for each in trios if all(len({cards[i][trait] for i in each}) != 2 for trait in range(4))
        )
        yield " ".join(str(place + 1) for place in trio)


def quantum_lock(look):
    state = look()

    def press(now):
        number, light = now
        for button in state["buttons"]:
            if button["active_state"] in (light, "any"):
                by = button["value"]
                after = {"add": number + by, "subtract": number - by, "multiply": number * by}[button["type"]]
                yield button["name"], (after, "red" if light == "green" else "green")

    start = state["initial_value"], state["initial_state"]
    yield "".join(shortest(start, press, lambda now: now[0] == state["target_value"]))


def largest_island(look):
    land, sizes = {*marked(look()["board"], [1])}, []
    while land:
        island = [land.pop()]
        for x, y in island:
            island += (near := land & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)})
            land -= near
        sizes.append(len(island))
    yield str(max(sizes))


def shell_game(look):
    def columns(colour, row):
        pixels = np.array(Image.open(io.BytesIO(look(frame=True))))[row]
        return {int(x) // 60 for x in np.flatnonzero((pixels == colour).all(axis=1))}

    (ball,) = columns((255, 0, 0), 110)
    for frame in count(2):
        yield "next"
        if not (moving := {*range(5)} - columns((0, 0, 128), 100)):
            yield str(ball + 1)
        if frame % 2 and ball in moving:
            (ball,) = moving - {ball}


SOLVERS = {
    **dict.fromkeys(("mastermind", "guess-the-number"), guess),
    **dict.fromkeys(("sudoku", "cryptarithm", "futoshiki", "graph-colouring"), constraints),
    **{
        each.__name__: each
        for each in (eleusis, minesweeper, bandit, quantum_lock, largest_island, shell_game)
    },
    "set": sets,
}
