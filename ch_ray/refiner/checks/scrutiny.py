"""The checks that the Refiner meets as it writes, so that it can mend an edit within the same pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Protocol

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.harness.edits import Edit, EditError
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refining, Refusal, Revised

Veto = Callable[[Edit, Harness, Harness, Refining], str | None]
"""Of an edit, with the draft before and after it: why it is refused. The Refiner is told at once."""


class Examiner(Protocol):
    async def examine(self, before: Harness, edits: Sequence[Edit], brief: Refining) -> list[Refusal]:
        """Try the edits to skills, knowing only what had happened when the window closed."""


@dataclass(frozen=True)
class Scrutiny:
    clerk: Clerk
    brief: Refining
    vetoes: Sequence[Veto]
    examiner: Examiner | None
    cites_for_it: bool
    """For a model whose tools have no `reasoning`: its edits cite their window."""

    async def __call__(self, before: Harness, edits: tuple[Edit, ...], site: Site) -> tuple[Edit, ...]:
        """The edits as they go into the draft. Raises `EditError`."""
        if self.cites_for_it:
            reason = f"From steps {self.brief.first} to {self.brief.last}."
            edits = tuple(edit.model_copy(update={"reason": edit.reason or reason}) for edit in edits)
        after = before.apply(edits)
        for edit, veto in product(edits, self.vetoes):
            if cause := veto(edit, before, after, self.brief):
                await once(self.clerk, (site / "veto").at, partial(_vetoed, Refusal(edit.key, cause)))
                raise EditError(edit.key, cause)
        if self.examiner and any(edit.key.kind == "skill" for edit in edits):
            for key, reason in await self.examiner.examine(before, edits, self.brief):
                raise EditError(key, reason)
        return edits


async def _vetoed(refusal: Refusal, at: str) -> Revised:
    return Revised(at=at, name="rule", author="refiner", refused=(refusal,))
