"""Between steps: rolls back what has harmed, and moves the confidence of memories."""

from dataclasses import dataclass

from ch_ray.agent.protocols import Clerk
from ch_ray.harness.edits import Commit
from ch_ray.harness.store import Store
from ch_ray.journal.events import Judged
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.checks.confidence import reweighings
from ch_ray.refiner.checks.probation import Probation
from ch_ray.refiner.checks.settings import ChecksSettings
from ch_ray.runner.landing import land_what_fits
from ch_ray.values import shorten


@dataclass(frozen=True)
class Watcher:
    ledger: Ledger
    clerk: Clerk
    store: Store
    settings: ChecksSettings

    async def keep_up(self) -> None:
        """A step's verdicts and their edits are one event. Doing it twice does no harm."""
        ledger, settings = self.ledger, self.settings
        refined = ledger.last_refined.step if ledger.last_refined else 0
        if ledger.mid_step or ledger.steps in (ledger.docket.judged_at, refined):
            return
        decisions = list(Probation(ledger, settings.window).decisions()) if settings.probation else []
        if settings.confidence and not ledger.steps % settings.window:
            moved = {edit.key for _, edit in decisions if edit}
            decisions += [each for each in reweighings(ledger, settings.window) if each[0].key not in moved]
        if not decisions:
            return
        commit = Commit(
            base=ledger.lineage.number,
            edits=tuple(edit for _, edit in decisions if edit),
            author="checks",
            step=ledger.steps,
            reason=shorten(" ".join(f"{ruling}." for ruling, edit in decisions if edit), 600),
        )
        version = await land_what_fits(commit, ledger, self.store, [])
        landed = {edit.key for edit in version.edits} if version else set()
        # In a shared harness, another run may have changed the entry first.
        rulings = tuple(ruling for ruling, edit in decisions if not edit or edit.key in landed)
        judged = Judged(at=f"watch/{ledger.steps}", step=ledger.steps, rulings=rulings, version=version)
        await self.clerk.record(judged)
