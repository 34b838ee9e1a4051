"""A world that passes the audit, and one that fails each of its checks."""

import re

from ch_ray.trinity.worlds.design import Design, Specimen

DESIGN = Design(
    name="dial",
    drill="Moving towards a target, and committing only there.",
    mechanics="Turn a dial to its mark, then press.",
    state_keys=("dial: where it stands", "mark: where it must stand"),
)

GOOD = """\
NAME = "dial"
AXES = {"distance": {"value": 2, "min": 1, "max": 6, "harder": "higher"}}
GOAL = "Turn the dial to the mark, then press."
GUIDE = "up adds one and down takes one away. A press elsewhere loses."
ACTIONS = ["up", "down", "press"]
BUDGET = 10


def start(rng, level):
    dial = rng.randint(10, 40)
    mark = dial + rng.choice([-1, 1]) * (level["distance"] + rng.randint(0, 1))
    return {"dial": dial, "mark": mark, "pressed": False, "turns": 0}


def observe(state):
    text = f"The dial is at {state['dial']}. The mark is at {state['mark']}."
    return {"text": text, "dial": state["dial"], "mark": state["mark"]}


def act(state, action):
    if action == "press":
        state["pressed"] = True
        return "Pressed."
    state["dial"] += 1 if action == "up" else -1
    state["turns"] += 1
    return "Turned."


def won(state):
    return state["pressed"] and state["dial"] == state["mark"]


def lost(state):
    return state["pressed"]


def solve(state):
    gap = state["mark"] - state["dial"]
    return ["up" if gap > 0 else "down"] * abs(gap) + ["press"]
"""

LAYOUT = "#######\n#P..#.#\n#.#...#\n#...#G#\n#######"
SPECIMENS = (Specimen(task="maze", observations=(f"A maze.\n{LAYOUT}\nActions left: 20",)),)
"""`BAD["copy"]` is refused only beside these."""


def changed(*pairs, text=GOOD):
    """With each old text replaced by the new one that follows it."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


_WON = 'return state["pressed"] and state["dial"] == state["mark"]'
_LOST = 'return state["pressed"]\n'

BAD = {
    "form": changed("def won(", "def victory("),
    "crash": changed('state["turns"] += 1', 'state["turns"] += 1 if state["turns"] < 5 else state["spins"]'),
    "state": changed(', "mark": state["mark"]}', "}"),
    "idle": changed(_WON, "return True"),
    "winning": changed(' + ["press"]', ""),
    "determinism": changed('return "Turned."', "return f\"Turned at {__import__('time').time_ns()}.\""),
    "losing": changed(_WON, 'return state["pressed"] or state["turns"] > 8'),
    "detour": changed(
        '"turns": 0',
        '"turns": 0, "par": abs(mark - dial)',
        _WON,
        _WON + ' and state["turns"] == state["par"]',
    ),
    "copy": changed('{"text": text,', f'{{"text": text + "\\n" + {LAYOUT!r},'),
    "axes": changed('level["distance"]', "2"),
    "rote": changed('rng.choice([-1, 1]) * (level["distance"] + rng.randint(0, 1))', 'level["distance"]'),
    "chance": changed(
        *(_WON, 'return state["dial"] == state["mark"]', _LOST, "return False\n"),
        *("BUDGET = 10", "BUDGET = 40", '"max": 6', '"max": 2'),
    ),
}
"""By the check that refuses it, at every level."""


def reply_for(sample, lesson="Replay every route before handing a world in."):
    """The arguments of the Creator's call of `write_world`."""
    return {"code": sample, "lesson": lesson}


def best_action(text):
    """In `GOOD`, from a text whose last observation is the present one."""
    dial, mark = map(int, re.findall(r"dial is at (\d+)\. The mark is at (\d+)", text)[-1])
    return "up" if mark > dial else "down" if mark < dial else "press"


CODE = """\
from dataclasses import dataclass, field

NAME = "vault"
AXES = {"digits": {"value": 3, "min": 2, "max": 6, "harder": "higher"}}
GOAL = "Find the code."
PATTERN = f"[1-{AXES['digits']['value']}]( [1-{AXES['digits']['value']}]){{1}}"
BUDGET = 2


@dataclass
class Vault:
    code: str
    guesses: list = field(default_factory=list)


def start(rng, level):
    return Vault(" ".join(str(random.randint(1, level["digits"])) for _ in "ab"))


def observe(vault):
    return f"Tried: {vault.guesses}"


def act(vault, action):
    vault.guesses.append(action)
    return "Too low." if action < vault.code else "Not too low."


def won(vault):
    return vault.code in vault.guesses


def solve(vault):
    return [vault.code]
"""
"""Its `solve` reads the secret, so only chance shows what its axis does."""

MAZE = """\
NAME = "meadow"
AXES = {"size": {"value": 5, "min": 3, "max": 9, "harder": "higher"}}
GOAL = "Reach G."
MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
ACTIONS = [*MOVES]
BUDGET = 4 * AXES["size"]["value"]


def start(rng, level):
    while True:
        cells = [(x, y) for x in range(level["size"]) for y in range(level["size"])]
        at, goal, *free = rng.sample(cells, len(cells) * 4 // 5)
        state = {"at": at, "goal": goal, "free": {at, goal, *free}, "size": level["size"]}
        if len(solve(state)) >= level["size"] - 1:
            return state


def observe(state):
    marks = dict.fromkeys(state["free"], ".") | {state["goal"]: "G", state["at"]: "@"}
    grid = ["".join(marks.get((x, y), "#") for x in range(state["size"])) for y in range(state["size"])]
    return {"text": "\\n".join(grid), "grid": grid, "moves": MOVES, "free": state["free"]}


def act(state, action):
    to = tuple(a + b for a, b in zip(state["at"], MOVES[action]))
    if to not in state["free"]:
        raise Refused("A wall.")
    state["at"] = to


def won(state):
    return state["at"] == state["goal"]


def solve(state):
    routes, queue = {state["at"]: []}, [state["at"]]
    for x, y in queue:
        for action, (dx, dy) in MOVES.items():
            if (to := (x + dx, y + dy)) in state["free"] and to not in routes:
                routes[to] = [*routes[x, y], action]
                queue.append(to)
    return routes.get(state["goal"], [])
"""
