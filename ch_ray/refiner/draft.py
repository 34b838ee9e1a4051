"""What the Refiner's tools work on: a draft of the harness, and the game as it was when the window closed."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from ch_ray.agent.protocols import Clerk, Site
from ch_ray.harness.checks import check
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import PLURALS, Kind
from ch_ray.harness.lineage import net
from ch_ray.harness.search import Index
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Outcome
from ch_ray.refiner.checks.scrutiny import Scrutiny
from ch_ray.sandbox.protocol import Script, Verdict


class Draft:
    """A `Desk`."""

    def __init__(
        self,
        harness: Harness,
        limits: HarnessSettings,
        clerk: Clerk,
        last_step: int,
        run_code: Callable[[Script], Awaitable[Verdict]],
        *,
        scrutiny: Scrutiny | None = None,
        indexes: Mapping[Kind, Index] | None = None,
    ) -> None:
        self.harness = harness
        self.clerk = clerk
        self.last_step = last_step
        self._limits = limits
        self._run_code = run_code
        self._scrutiny = scrutiny
        self._indexes = indexes or {kind: Index(kind) for kind in PLURALS}

    def index(self, kind: Kind) -> Index:
        return self._indexes[kind]

    async def edit(self, edits: Sequence[Edit], site: Site) -> Outcome:
        changes = net(self.harness, edits)
        after = self.harness.apply(changes)
        for edit in changes:
            check(edit, "refiner", self.harness, after, self._limits)
        if self._scrutiny:
            changes = await self._scrutiny(self.harness, changes, site)
        return Outcome(text="", drafted=changes)

    def take(self, outcome: Outcome) -> None:
        self.harness = self.harness.apply(outcome.drafted)

    async def run_code(self, script: Script) -> Verdict:
        return await self._run_code(script)
