"""Plays one ARC-AGI-3 game for `ProcessTask`. It imports no ch_ray, so any Python with arcengine runs it.

Its arguments are the game's file and its class.
"""

import json
import random
import runpy
import sys
from inspect import signature
from typing import Any

import numpy as np


def serve(file: str, name: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    from arcengine import ActionInput, GameAction

    game: Any = None
    answer: dict[str, Any] = {}
    for request in map(json.loads, sys.stdin):
        if "reset" in request:
            game = _make(file, name, request["reset"])
        word, *at = request.get("act", "RESET").split()
        action = GameAction[word]
        if refusal := _refusal(action.value, answer.get("state", {})):
            print(json.dumps(answer | {"refused": True, "feedback": refusal}), file=answers, flush=True)
            continue
        data = dict(zip("xy", map(int, at), strict=False))
        answer = _answer(game.perform_action(ActionInput(id=action, data=data), raw=True), answer)
        print(json.dumps(answer), file=answers, flush=True)


def _make(file: str, name: str, seed: int) -> object:
    # Games draw on the global dice too, which are this episode's alone in this process.
    random.seed(seed)
    np.random.seed(seed)
    found = runpy.run_path(file)
    if name not in found:
        sys.exit(f"{file} has no class {name}.")
    return found[name](**({"seed": seed} if "seed" in signature(found[name]).parameters else {}))


def _refusal(number: int, state: dict[str, Any]) -> str | None:
    if number and state["game_over"]:
        return "The level is lost. Only RESET goes on."
    if number and f"ACTION{number}" not in state["available"]:
        return f"This game takes only {', '.join(state['available'])}."
    return None


def _answer(frames: Any, before: dict[str, Any]) -> dict[str, Any]:  # noqa: ANN401 - arcengine may be missing
    """An action may play an animation, of which the last frame is shown."""
    rows = (
        ["".join(f"{cell & 15:x}" for cell in row) for row in frames.frame[-1].tolist()]
        if frames.frame
        else []
    )
    state = {
        "board": rows or before["state"]["board"],
        "available": ["RESET", *(f"ACTION{number}" for number in frames.available_actions)],
        "levels_completed": frames.levels_completed,
        "levels": frames.win_levels,
        "game_over": frames.state.name == "GAME_OVER",
    }
    return {"observation": "", "completed": frames.state.name == "WIN", "state": state}


if __name__ == "__main__":
    serve(*sys.argv[1:])
