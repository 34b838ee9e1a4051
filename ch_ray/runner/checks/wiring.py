"""The checks that a run's settings ask for, in the order in which an edit meets them."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from hashlib import sha256

from ch_ray.agent.protocols import Clerk, Site
from ch_ray.agent.tools.base import Rules
from ch_ray.harness.edits import Commit, EditError, Version
from ch_ray.harness.store import Store
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.checks.confidence import Rating
from ch_ray.refiner.checks.evidence import Evidence, lacks_evidence
from ch_ray.refiner.checks.probation import NoRelapse
from ch_ray.refiner.checks.review import Reviewer
from ch_ray.refiner.checks.scrutiny import Veto
from ch_ray.refiner.revision import Proposal, Reviser, revise
from ch_ray.runner.checks.trials import Trials
from ch_ray.runner.checks.understudy import Understudy
from ch_ray.runner.checks.watcher import Watcher
from ch_ray.runner.crew import Crew
from ch_ray.runner.kept import Opening
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.stage import Stage


@dataclass(frozen=True)
class Checks:
    settings: RunSettings
    ledger: Ledger
    clerk: Clerk
    store: Store
    rules: Rules
    trials: Trials | None

    @property
    def vetoes(self) -> tuple[Veto, ...]:
        return (lacks_evidence,) if self.settings.checks.evidence else ()

    @property
    def watcher(self) -> Watcher | None:
        checks = self.settings.checks
        watches = (checks.probation or checks.confidence) and not self.rules.frozen
        return Watcher(self.ledger, self.clerk, self.store, checks) if watches else None

    async def propose(self, commit: Commit) -> Version:
        """The way from the agent's tools to the store. Raises `EditError`, which the agent sees at once."""
        if self.rules.frozen or not self.settings.checks.agent or not (revisers := self.revisers()):
            return await self.store.propose(commit)
        ledger = self.ledger
        mark = sha256(f"{ledger.presses} {commit.model_dump_json()}".encode()).hexdigest()[:12]
        site = Site(f"step/{commit.step}/revise/{mark}", "agent", commit.step, self.settings.seed)
        proposal = Proposal(site, ledger.lineage.current, commit.edits)
        edits, revisions = await revise(proposal, revisers, self.clerk)
        for revised in revisions:
            for key, reason in revised.refused:
                raise EditError(key, reason)
        return await self.store.propose(commit.model_copy(update={"edits": edits}))

    def revisers(self, others: Sequence[Reviser] = (), *, piecemeal: bool = False) -> list[Reviser]:
        """The cheap come first. What `others` add needs no evidence, and is tried like the rest.

        Where edits land `piecemeal`, the trials come last: a skill may need one that the reviewer refused.
        """
        checks = self.settings.checks
        reviewer = Reviewer(self.clerk, self.rules.spec, checks.reviewer) if checks.reviewer else None
        revisers: list[Reviser | None] = [
            Evidence() if checks.evidence else None,
            *others,
            NoRelapse(self.ledger, checks.window) if checks.probation else None,
            *((reviewer, self.trials) if piecemeal else (self.trials, reviewer)),
            Rating() if checks.confidence else None,
        ]
        return [reviser for reviser in revisers if reviser]


async def place_trials(
    start: Opening,
    ledger: Ledger,
    clerk: Clerk,
    stage: Stage,
    rules: Rules,
    crew: Crew,
    stack: AsyncExitStack,
) -> Trials | None:
    settings = start.settings
    if not (settings.checks.trials and settings.agent.runs_code):
        return None
    understudy = await stack.enter_async_context(crew.place("Emulator", Understudy, start, rules))
    return Trials(ledger, clerk, understudy, stage.look, settings, can_copy=await stage.can_copy())
