"""What the Emulator actor holds for one run: the game, its milestones, and the sandbox beside it."""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import groupby, takewhile
from typing import NamedTuple, TypeVar

from ch_ray.agent.protocols import Acted, Relay
from ch_ray.agent.skill_api import SkillApi
from ch_ray.envs.catalog import open_environment
from ch_ray.envs.files import NOTHING_KEPT, Kept
from ch_ray.envs.games.game import Game
from ch_ray.envs.protocol import Episode, IllegalActionError, Observation, Restorable, Spec
from ch_ray.journal.events import Played, Standing
from ch_ray.runner.playthrough import Playthrough, Take
from ch_ray.runner.settings import RunSettings
from ch_ray.sandbox.protocol import Abort, Script, Verdict
from ch_ray.sandbox.sandbox import SANDBOXES, leave_sandbox
from ch_ray.values import Json, JsonObject

T = TypeVar("T")

_RECORDED = 50
"""Of a skill's inputs, for trials where the environment cannot be copied."""


Survey = tuple[Observation, dict[str, int]]
"""What the next step begins with, and the presses at which each milestone was reached."""


class Setup(NamedTuple):
    spec: Spec
    milestones: tuple[str, ...]
    rom: bytes | None
    """For the run to keep."""
    rom_hash: str | None
    warnings: tuple[str, ...]


class Stage:
    """The game moves only here, on a thread of its own."""

    def __init__(self, settings: RunSettings, rom: bytes | None, kept: Kept = NOTHING_KEPT) -> None:
        self._play = Playthrough(open_environment(settings, rom, kept), settings.limits.presses)
        self._environment = self._play.environment
        self._rules = settings.rules(self._environment.spec)
        self._sandbox = SANDBOXES.enter(settings.sandbox) if settings.agent.runs_code else None
        # A second instance of a task that is not repeatable would be another task, or the same robot.
        self._can_copy = isinstance(self._environment, Restorable) and self._environment.spec.repeatable
        self._records = settings.checks.trials and not self._can_copy
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="stage")
        self._closing = threading.Event()

    async def setup(self) -> Setup:
        game, play = self._environment, self._play
        cartridge = (sha256(game.rom).hexdigest(), game.warnings) if isinstance(game, Game) else (None, ())
        return Setup(game.spec, play.progress.milestones, play.rom, *cartridge)

    async def look(self, frame: bool) -> Observation:
        return await self._do(lambda: self._environment.observe(frame=frame))

    async def survey(self) -> Survey:
        return await self._do(self._survey)

    async def standing(self, known: int) -> Standing | None:
        return await self._do(lambda: self._play.standing(known))

    async def furthest(self) -> int:
        """The number of the last milestone that holds now, or 0."""
        progress = self._play.progress
        met = await self._do(progress.met)
        return max((number for number, name in enumerate(progress.milestones, 1) if name in met), default=0)

    async def turn_over(self) -> None:
        """Begin the next episode, if one has ended."""
        if self._play.episodes:
            await self._do(self._play.episodes.turn_over)

    async def begin_again(self, ended: Sequence[Episode], presses: int) -> None:
        await self._do(lambda: self._play.begin_again(ended, presses))

    async def is_over(self) -> bool:
        goal = self._play.progress.milestones[-1:]
        return any(name in self._play.reached for name in goal) or self._play.refusal is not None

    async def act(self, actions: Sequence[str]) -> Acted:
        return await self._do(lambda: self._act(actions))

    async def act_and_survey(self, actions: Sequence[str]) -> tuple[Acted, Survey]:
        return await self._do(lambda: (self._act(actions), self._survey()))

    async def run_and_survey(
        self, script: Script, relay: Relay | None
    ) -> tuple[tuple[Verdict, Played], Survey]:
        return await self.run(script, relay), await self.survey()

    async def run(self, script: Script, relay: Relay | None) -> tuple[Verdict, Played]:
        loop = asyncio.get_running_loop()

        def ask(name: str, arguments: JsonObject) -> Json:
            assert relay
            return asyncio.run_coroutine_threadsafe(relay.answer(name, arguments), loop).result()

        def look(frame: bool) -> Observation:
            return self._environment.observe(frame=frame)

        def run() -> tuple[Verdict, Played]:
            assert self._sandbox, "no tool that runs code is on offer"
            take = Take(self._play, self._rules.limits.presses)
            seen = [look(False)] if self._records else []

            def act(action: str) -> None:
                take.act(action)
                seen.extend([look(False)] if 0 < len(seen) <= _RECORDED else [])

            chart = self._environment.map if isinstance(self._environment, Game) else None
            api = SkillApi(self._rules, look, act, ask, chart) if relay else SkillApi(self._rules, look)
            verdict = api.run(self._sandbox, script, self._closing)
            return verdict, take.played().model_copy(update={"seen": tuple(seen)})

        return await self._do(run)

    async def can_copy(self) -> bool:
        return self._can_copy

    async def snapshot(self) -> bytes | None:
        environment = self._environment
        return await self._do(environment.snapshot) if isinstance(environment, Restorable) else None

    async def restore(self, snapshot: bytes, presses: int, reached: Mapping[str, int]) -> bool:
        return await self._do(lambda: self._play.restore(snapshot, presses, reached))

    async def replay(self, inputs: Sequence[str]) -> str:
        """Take inputs that were taken before, whatever the limits are now. Returns the state's hash."""

        def replay() -> str:
            for action in takewhile(lambda _: not self._closing.is_set(), inputs):
                self._play.advance(action)
            return self._environment.state_hash()

        return await self._do(replay)

    async def close(self) -> None:
        self._closing.set()
        await self._do(self._environment.close)
        if self._sandbox:
            await self._do(lambda: leave_sandbox(self._rules.limits))
        self._thread.shutdown()

    def _act(self, actions: Sequence[str]) -> Acted:
        take, pages, refusal = Take(self._play), [], None
        try:
            for index, action in enumerate(actions):
                if index:
                    pages.append(self._environment.observe(frame=False).screen_text)
                take.act(action)
        except (IllegalActionError, Abort) as error:
            refusal = str(error)
        return Acted(take.played(), refusal, [page for page, _ in groupby(pages) if page])

    def _survey(self) -> Survey:
        return self._environment.observe(frame=True), dict(self._play.reached)

    async def _do(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
