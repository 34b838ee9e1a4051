"""Reflexion: after a failure the model reflects in words, and the last few reflections are its memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.agent.recap import recount_within
from ch_ray.agent.templates import render
from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Memory
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining
from ch_ray.journal.steps import Step
from ch_ray.refiner.baselines.asking import NoAnswerError, ask
from ch_ray.refiner.refinement import Terms

_PATH = "reflections"


@dataclass(frozen=True)
class Reflexion:
    """The window is its trial, and the failure signatures are its evaluator."""

    clerk: Clerk
    terms: Terms
    kept: int

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        site = Site(f"refine/{brief.round}/memory", "refiner", brief.last, self.terms.seed)
        return [await once(self.clerk, site.at, partial(self._reflect, brief, window, harness, site))]

    async def _reflect(
        self, brief: Refining, window: Sequence[Step], harness: Harness, site: Site, at: str
    ) -> Passed:
        if not brief.failures:
            return Passed(at=at, name="memory")
        model = self.terms.model
        # A harness keeps its entries in the order in which they were written.
        earlier = [each for each in harness.memories.values() if each.path == _PATH and not each.pinned]
        question = render(
            __package__,
            "reflexion",
            terse=model.terse,
            spec=self.terms.rules.spec,
            brief=brief,
            steps=recount_within(window, model.context_tokens),
            earlier=earlier,
        )
        try:
            text = await ask(self.clerk, model, site / 1, question)
        except NoAnswerError as error:
            return Passed(at=at, name="memory", error=str(error))
        reason = f"A reflection on steps {brief.first} to {brief.last}."
        new = Memory(id=f"reflection_{brief.round}", content=text, path=_PATH, importance=5, source="refiner")
        others = [each for each in earlier if each.id != new.id]
        old = others[: max(len(others) + 1 - self.kept, 0)]
        dropped = (Edit(key=Key("memory", each.id), entry=None, reason=reason) for each in old)
        return Passed(at=at, name="memory", edits=(*dropped, Edit.put(new, reason)), summary=reason)
