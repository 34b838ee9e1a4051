"""The benchmark's runs: the unedited harness on each world, and a fork of that for each edit."""

import asyncio
import re
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ch_ray.bench.hosted import hosted_at
from ch_ray.bench.refinement.player import Player, calling
from ch_ray.bench.refinement.seeds import Seed
from ch_ray.bench.server import ScriptedServer
from ch_ray.envs.protocol import Observation
from ch_ray.fork import prepare_fork
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.launch import make_folder
from ch_ray.models.protocol import Assistant, Request
from ch_ray.runner.coaching import UNCOACHED, Coaching
from ch_ray.runner.crew import InlineCrew
from ch_ray.runner.limits import FinishedError
from ch_ray.runner.session import play
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings

_UNCHECKED = 22
"""The steps that an edit is given to show its effect, unless it brings two milestones sooner."""
_CHECKED = 45
"""Enough for an edit to come into play, be rolled back at the end of its probation, and be restored."""

_SETTINGS = (
    *("model.vision=false", "model.context_tokens=9000"),
    *("cluster=inline", "view=full", "goal=lit_beacon", "limits.usd=null"),
    # A skill that never ends is stopped sooner than it would be, which only saves time.
    *("sandbox.cpu_seconds=0.5", "sandbox.presses=100", "sandbox.tool_calls=300"),
)


class Models:
    """The script of the server: the player, and a Refiner that makes one edit and never mends it."""

    def __init__(self) -> None:
        self.player = Player()
        self.players: list[Player] = []
        """As it was before each step."""
        self.edit: tuple[str, Assistant] | None = None

    def __call__(self, request: Request) -> Assistant:
        if not request.system.startswith("You are the Refiner"):
            self.players.append(deepcopy(self.player))
            return self.player.reply(request)
        name = re.findall(r"# Pass \d of \d: (\w+)", request.messages[0].text)[-1]
        if self.edit and self.edit[0] == name and len(request.messages) == 1:
            return self.edit[1]
        return Assistant(text="That is all.")


class Unedited(NamedTuple):
    folder: Folder
    ledger: Ledger
    players: list[Player]

    def step_of(self, seed: Seed) -> int:
        return next(each.step for each in self.ledger.milestones if each.name == seed.after) + seed.later


class Runs:
    def __init__(self, out: Path, bundle: Path, models: Models, server: ScriptedServer) -> None:
        self._out = out
        self._bundle = bundle
        self._models = models
        self._server = server

    def settings(self, *overrides: str) -> RunSettings:
        return read_settings([*hosted_at(self._server.url("openai")), *_SETTINGS, *overrides])

    def unedited(self, world: int) -> Unedited:
        self._models.player, self._models.players = Player(), []
        own = (f"world={world}", f"bootstrap={self._bundle}", f"out={self._out / f'world-{world}'}")
        settings = self.settings(*own, "refiner.enabled=false", "limits.steps=150")
        folder = make_folder(settings)
        return Unedited(folder, _play(settings, folder), self._models.players)

    def edited(self, parent: Unedited, seed: Seed, condition: str) -> Ledger:
        step, checked = parent.step_of(seed), condition == "verified"
        name, tool, arguments = seed.call(step)
        self._models.player, self._models.players = deepcopy(parent.players[step]), []
        self._models.edit = name, calling(tool, **arguments)
        overrides = (
            *(f"harness={condition}", "harness.start=null", f"out={self._out / f'{seed.name}-{condition}'}"),
            *("refiner.enabled=true", f"refiner.warmup={step}", "refiner.every=1000"),
            # So that the edit comes at the same step in both conditions.
            *("refiner.timing.enabled=false", f"limits.steps={step + (_CHECKED if checked else _UNCHECKED)}"),
        )
        coaching = Coaching(between=_end_once_settled if checked else partial(_end_once_seen, step))
        return _play(*prepare_fork(parent.folder, step, overrides), coaching)


def _end_once_seen(step: int, ledger: Ledger, _: Observation) -> None:
    if sum(milestone.step > step for milestone in ledger.milestones) >= 2:
        raise FinishedError("the edit's effect has been seen")


def _end_once_settled(ledger: Ledger, _: Observation) -> None:
    if ledger.refinements and not (ledger.docket.watches or ledger.docket.appeals):
        raise FinishedError("the checks have had their last word")


def _play(settings: RunSettings, folder: Folder, coaching: Coaching = UNCOACHED) -> Ledger:
    with folder.lock("driver", wait=1):
        asyncio.run(play(settings, folder, InlineCrew(), coaching))
    return read_run(folder)
