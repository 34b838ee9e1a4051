"""An edit's reasoning must cite steps that exist: "step 12", "steps 3-7", "steps 4, 9 and 11"."""

import re

from ch_ray.harness.edits import Edit
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refining, Refusal
from ch_ray.refiner.revision import Proposal, Revision

_SPAN = r"#?\d{1,12}(?:\s*(?:-|\u2013|\.\.|to|through)\s*\d{1,12})?"
_CITATION = re.compile(
    rf"\bsteps?[\s:]*({_SPAN}(?:\s*(?:,\s*and|,|and|&)\s*{_SPAN})*)(?!\d)(?!\s*(?:cells|presses|tiles|times))",
    re.IGNORECASE,
)


def cited(reasoning: str) -> list[int]:
    """Of a span, both ends."""
    return [int(number) for spans in _CITATION.findall(reasoning) for number in re.findall(r"\d+", spans)]


def unfounded(reasoning: str, last_step: int, *, required: bool) -> str | None:
    """Why the reasoning will not do, if it will not."""
    steps = cited(reasoning)
    if absent := [step for step in steps if not 1 <= step <= last_step]:
        return f"its reasoning cites step {absent[0]}, and there are only steps 1 to {last_step}"
    if required and not steps:
        return f"its reasoning cites no step; name those that show the need, as in 'step {last_step}'"
    return None


def lacks_evidence(edit: Edit, before: Harness, after: Harness, brief: Refining) -> str | None:
    """A `Veto`."""
    return unfounded(edit.reason, brief.last, required=True)


class Evidence:
    """A `Reviser`. The agent's edit is of the step that it is in, so it need not name one."""

    name = "evidence"

    async def revise(self, proposal: Proposal) -> Revision:
        brief = proposal.brief
        last = brief.last if brief else proposal.site.step
        faults = ((edit.key, unfounded(edit.reason, last, required=bool(brief))) for edit in proposal.edits)
        return Revision(refused=tuple(Refusal(key, fault) for key, fault in faults if fault))
