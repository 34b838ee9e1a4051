"""The refinement schedule. Edits land at their step and never by the clock: the agent waits if it must."""

import asyncio
from collections.abc import Sequence

from ch_ray.agent.protocols import Site
from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Commit, Key
from ch_ray.harness.lineage import net
from ch_ray.harness.store import Store
from ch_ray.journal.events import Passed, Refined, Refining, Revised, Use
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.refiner import Proposer
from ch_ray.refiner.revision import Proposal, Reviser, revise
from ch_ray.refiner.schedule import Due, Periodic, Schedule
from ch_ray.refiner.signatures import find_failures, remember
from ch_ray.runner.clerk import RunClerk
from ch_ray.runner.landing import land_what_fits
from ch_ray.runner.limits import played_out
from ch_ray.runner.settings import RunSettings


class Refinery:
    def __init__(
        self,
        ledger: Ledger,
        clerk: RunClerk,
        refiner: Proposer,
        store: Store,
        settings: RunSettings,
        *,
        schedule: Schedule | None = None,
        revisers: Sequence[Reviser] = (),
    ) -> None:
        """By default it is the paper's: every F steps, and whatever the Refiner writes lands."""
        self._ledger = ledger
        self._clerk = clerk
        self._refiner = refiner
        self._schedule = schedule or Periodic(settings.refiner)
        self._revisers = revisers
        self._store = store
        self._settings = settings.refiner
        self._seed = settings.seed
        self._limits = settings.limits
        self._working: dict[int, asyncio.Task[list[Passed]]] = {}

    async def keep_up(self, observation: Observation) -> None:
        """Begin and land all that is due after the last step. Doing it twice does no harm."""
        ledger, lag = self._ledger, self._settings.lag
        last = ledger.last_refining
        if not (last and last.last == ledger.steps) and (due := self._due()):
            # Counted, since a fork may have another schedule than the one that its first rounds had.
            await self._clerk.record(await self._brief(last.round + 1 if last else 1, due, observation))
        for brief in list(ledger.pending.values()):
            # Edits that cannot land within the limits are not paid for, until the limits are raised.
            in_reach = self._limits.steps is None or brief.last + lag <= self._limits.steps
            if not in_reach or played_out(ledger, self._limits):
                continue
            if brief.round not in self._working:
                self._working[brief.round] = asyncio.create_task(self._refine(brief))
            if self._working[brief.round].done():
                # A wrong key should not wait for the landing to be told.
                self._working[brief.round].result()
            if brief.last + lag <= ledger.steps:
                await self._land(brief)

    async def close(self) -> None:
        for task in self._working.values():
            task.cancel()
        await asyncio.gather(*self._working.values(), return_exceptions=True)

    def _due(self) -> Due | None:
        """A step that was cut short has changed the ledger, and the schedule was asked before it began."""
        return None if self._ledger.mid_step else self._schedule.due(self._ledger)

    async def _brief(self, number: int, due: Due, observation: Observation) -> Refining:
        ledger, before = self._ledger, self._ledger.last_refining
        window, strict = await self._clerk.history(due.first, ledger.steps), self._settings.strict_signatures
        found = find_failures(window, ledger.objectives, ledger.ground, strict=strict)
        failures, earlier = remember(found, (*before.failures, *before.earlier) if before else (), number)
        harness = ledger.lineage.current
        uses = ledger.uses + ledger.inner_uses if self._settings.tidy.enabled else ledger.uses
        return Refining(
            at=f"refine/{number}/brief",
            round=number,
            first=due.first,
            last=ledger.steps,
            base=ledger.lineage.number,
            observation=observation.model_copy(update={"frame": None}),
            objectives=ledger.objectives,
            failures=failures,
            earlier=earlier,
            uses=tuple(
                Use(key, calls, ledger.errors[key]) for key, calls in uses.items() if harness.get(key)
            ),
            feedback=tuple(ledger.feedback[-20:]),
            rollbacks=ledger.docket.rollbacks[-5:],
            cause=due.cause,
            proposer=due.proposer,
        )

    async def _refine(self, brief: Refining) -> list[Passed]:
        window = await self._clerk.history(brief.first, brief.last)
        return await self._refiner.refine(brief, window, self._ledger.lineage.at(brief.base))

    async def _land(self, brief: Refining) -> None:
        self._clerk.awaited = f"refine/{brief.round}"
        passes = await self._working.pop(brief.round)
        ledger, (commit, problems) = self._ledger, await self._commit(brief, passes)
        self._clerk.awaited = None
        reviewed = self._settings.review and bool(commit.edits)
        landed = Refined(
            at=f"refine/{brief.round}/landed",
            round=brief.round,
            step=ledger.steps,
            version=None if reviewed else await land_what_fits(commit, ledger, self._store, problems),
            problems=tuple(problems),
            proposal=commit if reviewed else None,
        )
        await self._clerk.record(landed)

    async def _commit(self, brief: Refining, passes: list[Passed]) -> tuple[Commit, list[str]]:
        """What the revisers leave of the passes' edits, and what the Refiner should hear of the rest."""
        lineage = self._ledger.lineage
        written = net(lineage.at(brief.base), (edit for each in passes for edit in each.edits))
        site = Site(f"refine/{brief.round}/revise", "refiner", self._ledger.steps, self._seed)
        proposal = Proposal(site, lineage.current, written, brief)
        edits, revisions = await revise(proposal, self._revisers, self._clerk)
        problems = [f"The {each.name} pass failed: {each.error}" for each in passes if each.error]
        problems += (f"An edit was refused. {key}: {why}." for each in revisions for key, why in each.refused)
        turns: list[Passed | Revised] = [*passes, *revisions]
        keys = {edit.key for edit in edits}
        reason = " ".join(each.summary for each in turns if each.summary and _speaks_of(each, keys))
        commit = Commit(
            base=brief.base,
            edits=edits,
            author="refiner",
            step=self._ledger.steps,
            reason=reason or f"Refinement {brief.round}, of steps {brief.first} to {brief.last}.",
        )
        return commit, problems


def _speaks_of(turn: Passed | Revised, keys: set[Key]) -> bool:
    """A reviser that added no edit speaks of them all."""
    return any(edit.key in keys for edit in turn.edits) or (isinstance(turn, Revised) and not turn.edits)
