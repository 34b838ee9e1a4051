"""The loop of Continual Harness."""

from dataclasses import dataclass

from ch_ray.agent.protocols import Site
from ch_ray.envs.protocol import Observation
from ch_ray.errors import RunError
from ch_ray.harness.store import Store
from ch_ray.journal.events import Milestone, Observed, Reached, Standing, Stepped
from ch_ray.runner.book import Book
from ch_ray.runner.checkpoints import save_checkpoint
from ch_ray.runner.checks.watcher import Watcher
from ch_ray.runner.coaching import UNCOACHED, Coaching, Player
from ch_ray.runner.handwork import land_handwork
from ch_ray.runner.limits import Clock, FinishedError, finished
from ch_ray.runner.refinery import Refinery
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.sharing import Share
from ch_ray.runner.stage import Stage


@dataclass
class Runner:
    settings: RunSettings
    book: Book
    clock: Clock
    stage: Stage
    store: Store
    player: Player
    refinery: Refinery | None
    share: Share | None = None
    coaching: Coaching = UNCOACHED
    watcher: Watcher | None = None

    async def play(self) -> str:
        """Act, and let the Refiner edit the harness in between. The game is never reset."""
        ledger = self.book.ledger
        if not ledger.mid_step:
            await self.stage.turn_over()
        observation, _ = await self.stage.survey()
        while True:
            await self._hear_outsiders(observation)
            if self.watcher:
                await self.watcher.keep_up()
            if self.refinery:
                await self.refinery.keep_up(observation)
            # A step that was cut short is finished first.
            if not ledger.mid_step and (reason := finished(ledger, self.settings.limits, self.clock.seconds)):
                return reason
            observation = await self._step(ledger.steps + 1, observation)
            self._check_replies()
            if self._is_checkpoint_due():
                await save_checkpoint(self.book, self.stage)

    async def _step(self, number: int, observation: Observation) -> Observation:
        book, site = self.book, Site(f"step/{number}", "agent", number, self.settings.seed)
        if not book.ledger.mid_step:
            seen = observation.model_dump(include={"place", "text", "screen_text", "landmarks", "frame"})
            book.write(Observed(at=(site / "observed").at, step=number, **seen))
        try:
            await self.player.step(site, observation)
        except FinishedError:
            _, milestones = await self._survey(number)
            standing = await self._standing()
            book.write(Reached(at=(site / "reached").at, milestones=milestones, standing=standing))
            raise
        at, standing = (site / "done").at, await self._standing()
        if self.settings.episodes > 1:
            await self.stage.turn_over()
        observation, milestones = await self._survey(number)
        book.write(
            Stepped(at=at, step=number, milestones=milestones, standing=standing, seconds=self.clock.seconds)
        )
        return observation

    async def _hear_outsiders(self, observation: Observation) -> None:
        """A loop above this one, the runs that share the harness, and a person who edits it."""
        if not self.book.ledger.mid_step:
            self.coaching.between(self.book.ledger, observation)
            if self.share:
                await self.share.catch_up()
        await land_handwork(self.book, self.store)

    def _is_checkpoint_due(self) -> bool:
        ledger = self.book.ledger
        since = ledger.checkpoint.presses if ledger.checkpoint else 0
        # What cannot be repeated can go on only from a snapshot of its last action.
        every = self.settings.checkpoint_every if ledger.starts[-1].spec.repeatable else 1
        return ledger.presses - since >= every

    async def _standing(self) -> Standing | None:
        return await self.stage.standing(len(self.book.ledger.episodes.ended)) if self.settings.task else None

    async def _survey(self, step: int) -> tuple[Observation, tuple[Milestone, ...]]:
        observation, reached = await self.stage.survey()
        earlier = {milestone.name for milestone in self.book.ledger.milestones if milestone.step < step}
        new = (
            Milestone(name=name, step=step, presses=at) for name, at in reached.items() if name not in earlier
        )
        return observation, tuple(new)

    def _check_replies(self) -> None:
        flawed, most = self.book.ledger.flawed_in_a_row, self.settings.agent.flawed_replies
        if not flawed or flawed % most:
            return
        if (flaw := self.book.ledger.recent[-1].flaw) == "overflow":
            way_out = (
                "Its requests are too long: `ch fork` it with fewer agent.tools, or a model that reads more."
            )
        else:
            way_out = "The same command tries again."
        raise RunError(
            f"The model's last {flawed} replies were unusable, the latest {flaw} "
            f"(agent.flawed_replies). {way_out}"
        )
