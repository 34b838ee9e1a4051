"""GEPA: the prompt alone is evolved, from scored rollouts that each begin at the start."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.agent.recap import recount_within
from ch_ray.agent.templates import render
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Prompt
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining, RolledOut
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.baselines.asking import NoAnswerError, ask
from ch_ray.refiner.baselines.search import Play, Reflect, Study, Tried, advance
from ch_ray.refiner.refinement import Terms
from ch_ray.refiner.settings import GepaSettings


@dataclass(frozen=True)
class Gepa:
    ledger: Ledger
    clerk: Clerk
    terms: Terms
    settings: GepaSettings

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        site = Site(f"refine/{brief.round}/prompt", "refiner", brief.last, self.terms.seed)
        return [await once(self.clerk, site.at, partial(self._choose, brief, harness, site))]

    async def _choose(self, brief: Refining, harness: Harness, site: Site, at: str) -> Passed:
        rollouts, model = self.ledger.episodes.rollouts, self.terms.model
        search = partial(
            advance,
            [Tried(self.ledger.lineage.at(each.harness_version).prompt, each.score) for each in rollouts],
            batch=self.settings.batch,
            # A fork may have another seed, and must find the same search.
            seed=int(str(self.ledger.starts[0].settings["seed"])),
            final=len(rollouts) >= self.settings.rollouts,
            template=render(__package__, "gepa", terse=True) if model.terse else None,
        )
        need, error = await asyncio.to_thread(search), None
        if isinstance(need, Study):
            parent, records = need.parent, [await self._record(rollouts[each]) for each in need.rollouts]
            reflect = await asyncio.to_thread(search, records=records)
            assert isinstance(reflect, Reflect)
            try:
                answer = await ask(self.clerk, model, site / 1, reflect.question)
                need = await asyncio.to_thread(search, records=records, answer=answer)
            except NoAnswerError as cause:
                need, error = Play(parent), str(cause)
        assert isinstance(need, Play)
        purpose = "The best that GEPA found" if need.final else "GEPA's next to try"
        reason = f"{purpose}. Steps {brief.first} to {brief.last} scored {rollouts[-1].score:.2f}."
        changed = need.prompt.strip() not in ("", harness.prompt.strip())
        edits = (Edit.put(Prompt(text=need.prompt), reason),) if changed else ()
        return Passed(at=at, name="prompt", edits=edits, summary=reason, error=error)

    async def _record(self, rollout: RolledOut) -> dict[str, str]:
        feedback, model = f"It scored {rollout.score:.2f} of 1.", self.terms.model
        if model.terse:
            return {"Feedback": feedback}
        steps = await self.clerk.history(rollout.first, rollout.last)
        return {
            "Inputs": f"{self.terms.rules.spec.goal}\n{steps[0].observation}",
            "Generated Outputs": "\n".join(
                recount_within(steps, model.context_tokens // self.settings.batch)
            ),
            "Feedback": feedback,
        }
