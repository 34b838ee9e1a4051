"""One refinement by rules."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ch_ray.agent.protocols import Clerk, once
from ch_ray.envs.protocol import Spec
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Keyed
from ch_ray.harness.lineage import net
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining
from ch_ray.journal.ledger import RECENT_STEPS
from ch_ray.journal.steps import Step
from ch_ray.refiner.model_free.finding import PATH
from ch_ray.refiner.model_free.macros import make_macros
from ch_ray.refiner.model_free.memories import remember
from ch_ray.refiner.model_free.trail import Trail
from ch_ray.values import shorten

RULES = "rules"
"""Its name as a refinement's proposer."""


@dataclass(frozen=True)
class ModelFreeRefiner:
    """A `Proposer`. It looks back beyond its window, since a hint and its use may lie far apart."""

    clerk: Clerk
    spec: Spec
    lag: int = 0
    passes: Collection[str] = ("skills", "memory")

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        # No further than the ledger holds, so that the journal is not read again at each round.
        first = min(max(brief.last - RECENT_STEPS + self.lag + 1, 1), brief.first)
        steps = await self.clerk.history(first, brief.last)
        trail = Trail(steps, brief.observation)
        found = {
            "skills": make_macros(trail, steps, brief.first, harness.skills, self.spec),
            "memory": remember(trail, steps, brief.first, harness.memories),
        }
        return [
            await once(self.clerk, f"refine/{brief.round}/{name}", partial(_passed, name, edits, harness))
            for name, edits in found.items()
            if name in self.passes
        ]


async def _passed(name: str, found: Iterable[Edit], harness: Harness, at: str) -> Passed:
    edits = net(harness, (_keeping(edit, harness) for edit in found if _is_ours(edit, harness)))
    reasons = dict.fromkeys(edit.reason.rpartition(" (")[0] + "." for edit in edits)
    return Passed(at=at, name=name, edits=edits, summary=shorten(" ".join(reasons), 600))


def _is_ours(edit: Edit, harness: Harness) -> bool:
    old = harness.get(edit.key)
    return old is None or (isinstance(old, Keyed) and old.path.startswith(f"{PATH}/") and not old.pinned)


def _keeping(edit: Edit, harness: Harness) -> Edit:
    """A fact that is found again keeps what others have noted on it since, such as its confidence."""
    old, new = harness.get(edit.key), edit.entry
    if isinstance(old, Keyed) and isinstance(new, Keyed) and old.body == new.body:
        fields = {name: getattr(new, name) for name in new.model_fields_set - {"source"}}
        return edit.model_copy(update={"entry": old.model_copy(update=fields)})
    return edit
