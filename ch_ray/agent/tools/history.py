"""The tool that reads past steps."""

from typing import ClassVar

from pydantic import Field

from ch_ray.agent.protocols import Desk, Site
from ch_ray.agent.recap import recount
from ch_ray.agent.tools.base import BadCallError, Rules, Tool
from ch_ray.journal.events import Outcome
from ch_ray.journal.steps import Step

MOST_STEPS = 200
_DEFAULT_STEPS = 20


class ProcessTrajectoryHistory(Tool[Desk]):
    name: ClassVar[str] = "process_trajectory_history"
    start: int | None = Field(None, description="The first step. Steps count from 1.")
    end: int | None = Field(None, description="The last step. The latest, if left out.")

    async def run(self, desk: Desk, site: Site, rules: Rules) -> Outcome:
        last = desk.last_step if self.end is None else min(self.end, desk.last_step)
        first = max(last - _DEFAULT_STEPS + 1 if self.start is None else self.start, 1)
        if first > last:
            known = f"Steps 1 to {desk.last_step} have ended." if desk.last_step else "No step has ended yet."
            raise BadCallError(f"There are no steps from {self.start} to {self.end}. {known}")
        steps = await desk.clerk.history(first, min(last, first + MOST_STEPS - 1))
        # A few steps are told in full, and many in brief.
        width = max(80, rules.settings.result_kb * 1024 // (6 * len(steps)))
        lines = [recount(step, width) for step in steps]
        if len(steps) <= 3:
            lines = [
                f"{line}\nIt began with:\n{step.observation}{_said(step)}"
                for line, step in zip(lines, steps, strict=True)
            ]
        if last >= first + MOST_STEPS:
            lines.insert(0, f"These are the first {MOST_STEPS} steps of that range, the most for one call.")
        return Outcome(text="\n".join(lines))


def _said(step: Step) -> str:
    spoken = (said for said in step.said if said.text or said.error)
    return "".join(
        f"\nModule {said.module} {'failed' if said.error else 'said'}: {said.text or said.cause}"
        for said in spoken
    )
