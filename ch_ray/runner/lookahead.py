"""Saves a step one of its two calls to the Emulator, which cost more than the press itself."""

from collections.abc import Sequence

from ch_ray.agent.protocols import Acted, Relay
from ch_ray.journal.events import Played
from ch_ray.runner.stage import Stage, Survey
from ch_ray.sandbox.protocol import Script, Verdict


class Lookahead:
    """Stands for a game's `Stage`. Presses bring back the survey that would be asked for next."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._survey: Survey | None = None

    def __getattr__(self, method: str) -> object:
        # Any other method may move the game.
        self._survey = None
        return getattr(self._stage, method)

    async def act(self, actions: Sequence[str]) -> Acted:
        self._survey = None
        acted, self._survey = await self._stage.act_and_survey(actions)
        return acted

    async def run(self, script: Script, relay: Relay | None) -> tuple[Verdict, Played]:
        self._survey = None
        ran, self._survey = await self._stage.run_and_survey(script, relay)
        return ran

    async def survey(self) -> Survey:
        self._survey = self._survey or await self._stage.survey()
        return self._survey
