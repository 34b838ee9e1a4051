"""What the Refiner's tools work on: a draft of the harness, and the game as it was when the window closed."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Protocol

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.harness.checks import check
from ch_ray.harness.edits import Edit, EditError
from ch_ray.harness.entries import PLURALS, Kind
from ch_ray.harness.lineage import net
from ch_ray.harness.search import Index
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Outcome, Refining, Refusal, Revised
from ch_ray.sandbox.protocol import Script, Verdict

Veto = Callable[[Edit, Harness, Harness, Refining], str | None]
"""Of an edit, with the draft before and after it: why it is refused. The Refiner is told at once."""


class Examiner(Protocol):
    async def examine(self, before: Harness, edits: Sequence[Edit], brief: Refining) -> list[Refusal]:
        """Try the edits to skills, knowing only what had happened when the window closed."""


class Draft:
    """A `Desk`."""

    def __init__(
        self,
        harness: Harness,
        limits: HarnessSettings,
        clerk: Clerk,
        brief: Refining,
        run_code: Callable[[Script], Awaitable[Verdict]],
        vetoes: Sequence[Veto] = (),
        examiner: Examiner | None = None,
        *,
        cites_for_it: bool = False,
        indexes: Mapping[Kind, Index] | None = None,
    ) -> None:
        """`cites_for_it` is for a model whose tools have no `reasoning`: its edits cite their window."""
        self.harness = harness
        self.clerk = clerk
        self.last_step = brief.last
        self._brief = brief
        self._vetoes = vetoes
        self._examiner = examiner
        self._cites_for_it = cites_for_it
        self._limits = limits
        self._run_code = run_code
        self._indexes = indexes or {kind: Index(kind) for kind in PLURALS}

    def index(self, kind: Kind) -> Index:
        return self._indexes[kind]

    async def edit(self, edits: Sequence[Edit], site: Site) -> Outcome:
        changes = net(self.harness, edits)
        if self._cites_for_it:
            reason = f"From steps {self._brief.first} to {self._brief.last}."
            changes = tuple(edit.model_copy(update={"reason": edit.reason or reason}) for edit in changes)
        after = self.harness.apply(changes)
        for edit in changes:
            check(edit, "refiner", self.harness, after, self._limits)
            for veto in self._vetoes:
                if cause := veto(edit, self.harness, after, self._brief):
                    await once(self.clerk, (site / "veto").at, partial(_vetoed, Refusal(edit.key, cause)))
                    raise EditError(edit.key, cause)
        if self._examiner and any(edit.key.kind == "skill" for edit in changes):
            for key, reason in await self._examiner.examine(self.harness, changes, self._brief):
                raise EditError(key, reason)
        return Outcome(text="", drafted=changes)

    def take(self, outcome: Outcome) -> None:
        self.harness = self.harness.apply(outcome.drafted)

    async def run_code(self, script: Script) -> Verdict:
        return await self._run_code(script)


async def _vetoed(refusal: Refusal, at: str) -> Revised:
    return Revised(at=at, name="rule", author="refiner", refused=(refusal,))
