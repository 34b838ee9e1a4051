"""A player for every benchmark. Each is given a function that returns the state, and yields actions.

They see what a skill sees, except those of `ORACLES`, which give Reasoning Gym's own answer.
"""

import re

from tests.envs.tasks.solvers import boards, control, deduction, walking

SOLVERS = {
    name.replace("_", "-"): solver
    for module in (boards, control, deduction, walking)
    for name, solver in module.SOLVERS.items()
}
ORACLES = {
    "arc-1d": lambda entry: entry["answer"],
    "number-sequence": lambda entry: entry["answer"],
    "list-functions": lambda entry: " ".join(re.findall(r"-?\d+", entry["answer"])),
    "knights-knaves": lambda entry: "".join("LT"[honest] for honest in entry["metadata"]["solution"]),
    "zebra": lambda entry: entry["answer"],
    "cube-rotation": lambda entry: entry["answer"],
}


def solve(game):
    """Plays until the task or the solver ends. Returns the actions."""
    name, taken = game.spec.name, []

    def look(frame=False):
        return game.observe().frame if frame else game.observe(frame=False).state

    for action in [ORACLES[name](game.task._entry)] if name in ORACLES else SOLVERS[name](look):
        game.act(action)
        taken.append(action)
        if game.is_over():
            break
    return taken
