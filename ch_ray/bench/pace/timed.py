"""A run whose model takes no time, with a clock on each step."""

import json
import os
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ch_ray.bench.hosted import settings_for
from ch_ray.bench.pace.turns import Turns
from ch_ray.bench.usage import usage
from ch_ray.envs.protocol import Observation
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger
from ch_ray.models.protocol import Assistant, Call, Reply, Request, Usage
from ch_ray.runner.coaching import Coaching
from ch_ray.runner.crew import Crew, Post, posts_of
from ch_ray.runner.session import play
from ch_ray.runner.settings import RunSettings
from ch_ray.values import JsonObject

_BUTTONS = ("UP", "DOWN", "LEFT", "RIGHT", "A")


def instant_settings(folder: Folder, steps: int, *words: str) -> RunSettings:
    """`Instant` takes the model's place, so the address is never called."""
    return settings_for("http://127.0.0.1:9/v1", folder.path, steps, "limits.usd=null", *words)


class Instant:
    """Presses one button at random. As the Refiner, it changes nothing."""

    def see(self, ledger: Ledger, observation: Observation) -> None:
        """Is told how things stand before each step."""

    def calls(self, dice: random.Random) -> list[tuple[str, JsonObject]]:
        return [("press_buttons", {"buttons": [dice.choice(_BUTTONS)]})]

    async def reply(self, request: Request) -> Reply:
        plays = any(tool.name == "press_buttons" for tool in request.tools)
        calls = tuple(
            Call(id=f"call_{request.seed}_{index}", name=name, arguments=json.dumps(arguments))
            for index, (name, arguments) in enumerate(self.calls(random.Random(request.seed)) * plays)
        )
        message = Assistant(text="" if plays else "Nothing needs changing.", calls=calls)
        # It has a price, so that the reply is kept as carefully as any that was paid for.
        return Reply(message=message, usage=Usage(input=1, output=1), usd=1e-6, model="instant")

    async def close(self) -> None:
        """It holds nothing."""


class Readings(NamedTuple):
    seconds: dict[int, float]
    """What each step took, with the refinement or the snapshot that followed it."""
    memory: dict[int, int]
    """The bytes of all the command's processes, after the steps that were asked for."""
    first_step_at: float
    """When the first step of this sitting ended, by `time.time`."""

    def mean_ms(self, first: int, last: int) -> float:
        return 1000 * sum(self.seconds[step] for step in range(first, last + 1)) / (last + 1 - first)


@dataclass(frozen=True)
class Timed:
    """A `Job`."""

    folder: Folder
    settings: RunSettings
    model: Instant
    weigh_after: tuple[int, ...] = ()
    turns: Turns | None = None
    command: int = field(default_factory=os.getpid)

    @property
    def posts(self) -> Mapping[Post, int]:
        return posts_of(self.settings)

    async def run(self, crew: Crew) -> Readings:
        seconds: dict[int, float] = {}
        memory: dict[int, int] = {}
        began = first_step_at = 0.0

        def between(ledger: Ledger, observation: Observation) -> None:
            nonlocal began, first_step_at
            if began:
                seconds[ledger.steps] = time.perf_counter() - began
                first_step_at = first_step_at or time.time()
            if ledger.steps in self.weigh_after:
                memory[ledger.steps] = usage(self.command)[0].total()
            if self.turns:
                self.turns(ledger.steps)
            self.model.see(ledger, observation)
            began = time.perf_counter()

        await play(self.settings, self.folder, crew, Coaching(between=between, model=self.model))
        return Readings(seconds, memory, first_step_at)

    def progress(self) -> object:
        return self.folder.sizes("journal")
