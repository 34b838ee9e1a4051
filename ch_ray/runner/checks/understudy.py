"""A second game, in which skills are tried. It learns the real one's inputs, and never touches it."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ch_ray.agent.scratch import Scratch
from ch_ray.agent.skill_api import SkillApi
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.protocol import Environment, Observation, Restorable
from ch_ray.harness.value import Harness
from ch_ray.refiner.checks.conduct import Showing
from ch_ray.runner.checks.tape import Tape
from ch_ray.runner.kept import Opening
from ch_ray.runner.playthrough import Playthrough, Take
from ch_ray.sandbox.protocol import Script
from ch_ray.sandbox.sandbox import SANDBOXES, leave_sandbox

T = TypeVar("T")

_SNAPSHOTS = 64
_LANDMARK = 2000
"""A snapshot stays at each multiple of this many presses, so that no old call is far from one."""


class Understudy:
    def __init__(self, start: Opening, rules: Rules) -> None:
        self._start = start
        self._rules = rules
        self._play: Playthrough | None = None
        """Opened for the first trial."""
        self._inputs: list[str] = []
        self._at: int | None = 0
        """How many of them the copy stands after. None once a skill has played in it."""
        self._snapshots: dict[int, bytes] = {}
        self._sandbox = SANDBOXES.enter(rules.limits)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="understudy")
        self._closing = threading.Event()

    async def follow(self, first: int, inputs: Sequence[str]) -> None:
        """The real game's inputs, from that index on."""
        self._inputs[first : first + len(inputs)] = inputs

    async def perform(self, script: Script, harness: Harness, presses: int) -> Showing:
        """From where the real game stood after that many."""

        def perform() -> Showing:
            play = self._wind_to(presses)
            self._at = None
            if play.episodes:
                play.episodes.turn_over()
            showing = self._show(script, harness, play.environment, Take(play, self._rules.limits.presses))
            # To play a task to its end is no fault, and a verdict must not tell that it was done.
            return showing._replace(off_record=play.refusal is not None)

        return await self._do(perform)

    async def recite(
        self, script: Script, harness: Harness, seen: Sequence[Observation], inputs: Sequence[str]
    ) -> Showing:
        """Against the record of a call, where the environment cannot be copied."""
        tape = Tape(seen, inputs)
        showing = await self._do(lambda: self._show(script, harness, tape, tape))
        return showing._replace(off_record=tape.left)

    async def close(self) -> None:
        self._closing.set()
        await self._do(lambda: self._play.environment.close() if self._play else None)
        await self._do(lambda: leave_sandbox(self._rules.limits))
        self._thread.shutdown()

    def _show(self, script: Script, harness: Harness, game: Environment | Tape, take: Take | Tape) -> Showing:
        texts, opening = set(), game.observe(frame=False).screen_text

        def act(action: str) -> None:
            before = game.place()
            take.act(action)
            # Reading the screen costs more than a press, and a step that moves seldom brings text.
            if game.place() == before:
                texts.add(game.observe(frame=False).screen_text)

        relay = Scratch(harness, self._rules).answer
        api = SkillApi(self._rules, lambda frame: game.observe(frame=frame), act, relay)
        verdict = api.run(self._sandbox, script, self._closing)
        closing = game.observe(frame=False).screen_text
        shown = frozenset({*texts, closing} - {"", opening})
        return Showing(verdict.error, verdict.result, take.played(), shown, interrupted=bool(closing))

    def _wind_to(self, presses: int) -> Playthrough:
        play = self._play = self._play or Playthrough(self._start.open())
        game, snapshots = play.environment, self._snapshots
        assert isinstance(game, Restorable)
        if not snapshots:
            snapshots[0] = game.snapshot()
        done = max(each for each in snapshots if each <= presses)
        if self._at != done:
            game.restore(snapshots[done])
        while done < presses and not self._closing.is_set():
            game.act(self._inputs[done])
            if (done := done + 1) == presses or not done % _LANDMARK:
                snapshots[done] = game.snapshot()
        for old in [each for each in snapshots if each % _LANDMARK][:-_SNAPSHOTS]:
            del snapshots[old]
        play.presses = presses
        return play

    async def _do(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
