"""Cuts a run into scored rollouts, each from the start, for a baseline that needs resets."""

from dataclasses import dataclass
from importlib.util import find_spec

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.envs.protocol import RESET, Observation
from ch_ray.errors import UsageError
from ch_ray.journal.events import Called, Outcome, RolledOut
from ch_ray.journal.ledger import Ledger
from ch_ray.models.protocol import Call
from ch_ray.refiner.settings import RefinerSettings
from ch_ray.runner.coaching import Player
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.stage import Stage


def check_baseline(settings: RunSettings) -> None:
    """Raises `UsageError` for what GEPA cannot run with."""
    refiner = settings.refiner
    if not refiner.enabled or refiner.method != "gepa":
        return
    if not find_spec("gepa"):
        raise UsageError("GEPA needs its package: pip install '.[gepa]' in a clone.")
    if refiner.lag or refiner.review or settings.harness.frozen or settings.harness.share:
        raise UsageError(
            "GEPA's prompt must be in force for its next rollout, so it cannot go with refiner.lag, "
            "refiner.review, harness.frozen or harness.share."
        )
    if settings.task and settings.episodes <= refiner.gepa.rollouts:
        raise UsageError(
            f"In a task, each of GEPA's rollouts is an episode. "
            f"Give episodes= more than refiner.gepa.rollouts={refiner.gepa.rollouts}."
        )
    if not (settings.task or settings.resettable):
        raise UsageError("GEPA resets the game. Allow it with resettable=true, as harness=gepa does.")


@dataclass(frozen=True)
class Rollouts:
    """A `Player`. A game's rollout is `refiner.every` steps and a reset, and a task's is an episode."""

    player: Player
    ledger: Ledger
    clerk: Clerk
    stage: Stage
    settings: RefinerSettings

    async def step(self, site: Site, observation: Observation) -> None:
        await self.player.step(site, observation)
        ledger, at = self.ledger, (site / "rollout").at
        if ledger.recall(at) is None:
            past = ledger.episodes.rollouts
            first = past[-1].last + 1 if past else 1
            if len(past) >= self.settings.gepa.rollouts or (score := await self._score(first, site)) is None:
                return
            version = ledger.lineage.number
            await self.clerk.record(
                RolledOut(at=at, first=first, last=site.step, harness_version=version, score=score)
            )
        if ledger.starts[-1].spec.kind == "game":
            await once(self.clerk, (site / "reset").at, self._reset)

    async def _score(self, first: int, site: Site) -> float | None:
        """None until the rollout has ended. Exploration tells apart two that reach the same milestone."""
        ledger = self.ledger
        if standing := await self.stage.standing(len(ledger.episodes.ended)):
            return standing.episodes[-1].score / 100 if standing.episodes and not standing.over else None
        if site.step - first + 1 < self.settings.every or await self.stage.is_over():
            return None
        steps = await self.clerk.history(first, site.step - 1) if site.step > first else []
        cells = len({place for step in steps for place in step.path})
        furthest = await self.stage.furthest()
        return round(
            (furthest + cells / (cells + len(steps) + 1)) / (len(ledger.starts[-1].milestones) + 1), 6
        )

    async def _reset(self, at: str) -> Called:
        outcome = Outcome(
            text="The game is back at its start.", played=(await self.stage.act([RESET])).played
        )
        return Called(
            at=at, role="host", call=Call(id="", name="reset_game", arguments="{}"), outcome=outcome
        )
