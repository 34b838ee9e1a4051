"""Whether an update is clearly worse. A few held-out lessons are noisy, so a small change is never enough."""

import math

from ch_ray.colearn.lessons import Exam
from ch_ray.colearn.training import GuardSettings
from ch_ray.values import Value

_LEAST_RISE = 0.01
"""In nats a token. A loss near zero can double and mean nothing."""


class Marks(Value):
    """An exam, prompt by prompt."""

    lessons: int
    losses: tuple[float, ...]
    masses: tuple[float, ...]
    """The tokens that each loss is summed over."""
    formed: tuple[bool, ...] = ()

    @property
    def exam(self) -> Exam:
        share = sum(self.formed) / len(self.formed) if self.formed else None
        return Exam(lessons=self.lessons, loss=sum(self.losses) / sum(self.masses), well_formed=share)


def why_worse(before: Marks, after: Marks, guard: GuardSettings) -> str | None:
    if not guard.enabled:
        return None
    old, new = before.exam.loss, after.exam.loss
    if new - old > max(guard.loss_rise * old, _LEAST_RISE, 2 * _standard_error(before, after)):
        return f"the held-out loss rose from {old:.3f} to {new:.3f}"
    was, now, probes = sum(before.formed), sum(after.formed), len(after.formed)
    if len(before.formed) == probes and was - now >= max(2, guard.format_drop * probes):
        return f"well-formed calls fell from {was} to {now} of {probes}"
    return None


def _standard_error(before: Marks, after: Marks) -> float:
    """Of the rise in the loss a token, with the prompts paired."""
    rise, count = after.exam.loss - before.exam.loss, len(after.losses)
    pairs = zip(before.losses, after.losses, after.masses, strict=True)
    spread = sum((new - old - rise * mass) ** 2 for old, new, mass in pairs)
    return math.sqrt(spread * count / max(count - 1, 1)) / sum(after.masses)
