"""The judge: a model whose scores for a window's steps are part of the Refiner's evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from ch_ray.agent.protocols import Clerk, Site
from ch_ray.envs.protocol import Spec
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining, Score
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import RefusedError
from ch_ray.refiner import rubric
from ch_ray.refiner.refiner import Proposer
from ch_ray.values import shorten


@dataclass(frozen=True)
class Judge:
    """A `Proposer` that has the steps scored, and then hands over to another."""

    proposer: Proposer
    clerk: Clerk
    spec: Spec
    size: int
    """The steps that one score covers."""
    seed: int

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        starts = range(0, len(window), self.size)
        scores = [await self._score(brief, window, start) for start in starts]
        scored = brief.model_copy(update={"scores": tuple(filter(None, scores))})
        return await self.proposer.refine(scored, window, harness)

    async def _score(self, brief: Refining, window: Sequence[Step], start: int) -> Score | None:
        """An answer that cannot be read says nothing of the play."""
        size = self.size
        steps, later = window[start : start + size], window[start + size :]
        after = later[0].observation if later else brief.observation.text
        site = Site(f"refine/{brief.round}/judge/{steps[0].number}", "judge", brief.last, self.seed)
        request = rubric.ask(steps, window[max(start - size, 0) : start], self.spec, after)
        try:
            replied = await self.clerk.ask(site.at, "judge", request.model_copy(update={"seed": site.seed}))
        except RefusedError:
            return None
        if (marks := rubric.read(replied.reply)) is None:
            return None
        return Score(steps[0].number, steps[-1].number, marks.score(), shorten(marks.reason, 200))
