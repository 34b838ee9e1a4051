"""The steps that an edit's reasoning cites: "step 12", "steps 3-7", "steps 4, 9 and 11"."""

import re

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
