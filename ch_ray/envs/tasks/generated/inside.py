"""Plays a world's code. The host never imports this: it sends the text to the sandbox."""

import hashlib
import json
import linecache
import random
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numpy as np

from ch_ray.sandbox.inside.plain import plain

_FUNCTIONS = ("start", "observe", "act", "won", "solve")
_DECLARED = ("GOAL", "GUIDE", "ACTIONS", "PATTERN", "BUDGET")
_LONGEST_ROUTE = 1000


class Refused(Exception):
    """What a world raises for an action that its rules forbid."""


def serve(args: dict[str, Any]) -> object:
    # Under the script's own name, so that the sandbox's tracebacks show the world's lines.
    file, text = args["file"], args["text"]
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    code = compile(text, file, "exec", dont_inherit=True)
    if args["trips"] is not None:
        return [_Episode(code, trip, args["level"]).play(args["pool"]) for trip in args["trips"]]
    world = _load(code, 0)
    return {
        "missing": [name for name in _FUNCTIONS if not callable(world.get(name))],
        "rules": {name.lower(): world[name] for name in _DECLARED if world.get(name) is not None},
    }


def _load(code: CodeType, seed: int) -> dict[str, Any]:
    """Anew for each episode, so that none leaves anything to the next."""
    random.seed(f"world {seed}")
    np.random.seed(seed % 2**32)
    world = {"__name__": "builtins", "Refused": Refused, "random": random}
    exec(code, world)
    return world


class _Episode:
    def __init__(self, code: CodeType, trip: dict[str, Any], level: dict[str, int]) -> None:
        self._trip, self._world = trip, _load(code, trip["seed"])
        self._state = self._world["start"](random.Random(trip["seed"]), dict(level))
        self._digest = hashlib.sha256()
        self._taken: list[str] = []
        self._objections: list[str] = []
        self._look("", refused=False)

    def play(self, pool: list[str]) -> dict[str, object]:
        for action in self._actions(pool):
            if self._view["won"] or self._view["lost"] or len(self._taken) >= self._trip["budget"]:
                break
            self._act(action)
        return {
            "actions": self._taken,
            "objections": self._objections[:1],
            "won": self._view["won"],
            "lost": self._view["lost"],
            "view": plain(self._view, "observe()") if self._trip["watched"] else None,
            "digest": self._digest.hexdigest(),
            "route": self._solve() if self._trip["then"] in ("solve", "try") else [],
        }

    def _actions(self, pool: list[str]) -> Iterator[str]:
        yield from self._trip["actions"]
        dice = random.Random(f"chance {self._trip['seed']}")
        while self._trip["then"] == "wander":
            legal = self._view["state"].get("legal_actions")
            yield str(dice.choice(legal if legal and isinstance(legal, list | tuple) else pool))

    def _act(self, action: str) -> None:
        self._taken.append(action)
        if action not in (self._view["state"].get("legal_actions") or [action]):
            self._objections.append(f"{action!r} is not among the legal_actions")
        try:
            feedback = self._world["act"](self._state, action)
        except self._world["Refused"] as refusal:
            self._objections.append(f"{action!r} is refused: {refusal}")
            self._look(str(refusal), refused=True)
        else:
            if not isinstance(feedback, str | None):
                raise TypeError("act() must change the state in place, and return its feedback as text")
            self._look(feedback or "", refused=False)

    def _look(self, feedback: str, *, refused: bool) -> None:
        seen = self._world["observe"](self._state)
        seen = {"text": seen} if isinstance(seen, str) else seen
        if not (isinstance(seen, dict) and isinstance(seen.get("text"), str)):
            raise TypeError('observe() must return a dict whose "text" is text')
        won = bool(self._world["won"](self._state))
        self._view: dict[str, Any] = {
            "text": seen["text"],
            "brief": str(seen["brief"]) if seen.get("brief") else None,
            "state": {key: value for key, value in seen.items() if key not in ("text", "brief")},
            "feedback": feedback,
            "refused": refused,
            "won": won,
            "lost": not won and "lost" in self._world and bool(self._world["lost"](self._state)),
        }
        if self._trip["watched"] == "throughout":
            self._digest.update(json.dumps(plain(self._view, "observe()")).encode())

    def _solve(self) -> list[str]:
        try:
            route = self._world["solve"](self._state) or []
            if isinstance(route, str):
                raise TypeError("solve() must return a list of actions")
            return [str(action) for action, _ in zip(route, range(_LONGEST_ROUTE), strict=False)]
        except Exception:
            if self._trip["then"] == "try":
                return []
            raise
