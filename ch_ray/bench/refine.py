"""How long the agent is held up by a slow Refiner, with `refiner.lag` and without.

The agent's time between a reply and its next request is all the product's, whatever it is spent on. A
refinement is charged with as much of it as the same calls do not take while no refinement is under way.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from ch_ray.bench.hosted import Place
from ch_ray.bench.scripted import MOST_STEPS, open_actor, play, role_of
from ch_ray.bench.server import ScriptedServer
from ch_ray.errors import UsageError
from ch_ray.models.protocol import Assistant, Request
from ch_ray.refiner.settings import RefinerSettings
from ch_ray.values import Value

_SCHEDULE = RefinerSettings()
_MOST_LAG = _SCHEDULE.every - 10
"""Some steps must have no refinement under way, to compare with."""


class Turn(NamedTuple):
    """One of the agent's requests, by the server's clock."""

    asked: float
    answered: float
    tools: tuple[str, ...]


class Waits(Value):
    share: float
    seconds: float
    """From the agent's first request to its last reply."""
    refinements: int
    ms_a_refinement: dict[str, float]


class RefineResult(Value):
    share: float
    """Of the run's time, what the agent lost to refinements."""
    share_with_no_lag: float
    with_lag: Waits
    with_no_lag: Waits


def bench_refine(
    steps: int = 410, lag: int = 25, reply_ms: int = 100, refiner_ms: int = 500, cluster: Place = "local"
) -> RefineResult:
    """A refinement is four replies. The agent's model is far quicker than a real one, so that waits show."""
    if not (1 <= lag <= _MOST_LAG and _SCHEDULE.warmup + lag < steps <= MOST_STEPS):
        raise UsageError(
            f"lag is from 1 to {_MOST_LAG}, and steps is from {_SCHEDULE.warmup + 1} + lag to {MOST_STEPS:,}."
        )
    if min(reply_ms, refiner_ms) < 0:
        raise UsageError("reply_ms and refiner_ms are at least 0.")
    lagged, unlagged = (waits(_turns(steps, each, reply_ms, refiner_ms, cluster), each) for each in (lag, 0))
    return RefineResult(
        share=lagged.share, share_with_no_lag=unlagged.share, with_lag=lagged, with_no_lag=unlagged
    )


def _turns(steps: int, lag: int, reply_ms: int, refiner_ms: int, cluster: Place) -> list[Turn]:
    turns = []
    with open_actor() as actor, tempfile.TemporaryDirectory() as scratch:

        def reply(request: Request) -> Assistant:
            asked, role = time.monotonic(), role_of(request)
            answer, due = actor.reply(request), asked + (refiner_ms if role == "refiner" else reply_ms) / 1000
            time.sleep(max(due - time.monotonic(), 0))
            if role == "agent":
                turns.append(Turn(asked, time.monotonic(), tuple(call.name for call in answer.calls)))
            return answer

        with ScriptedServer(reply, record=False) as server:
            play(server, Path(scratch, "run"), steps, f"refiner.lag={lag}", f"cluster={cluster}")
    return turns


def waits(turns: Sequence[Turn], lag: int) -> Waits:
    gaps = {step: after.asked - this.answered for step, (this, after) in enumerate(pairwise(turns), 1)}
    begun = [step for step in gaps if _SCHEDULE.round_after(step) and step + lag in gaps]
    quiet = [step for step in gaps if not any(_SCHEDULE.round_after(step - ago) for ago in range(lag + 1))]

    def excess(steps: Sequence[int], usual: Callable[[list[float]], float]) -> float:
        def like(step: int) -> list[float]:
            same = [each for each in quiet if turns[each - 1].tools == turns[step - 1].tools]
            return [gaps[each] for each in same or quiet]

        # Noise in one part must not pay for a wait in another.
        return max(sum(gaps[step] - usual(like(step)) for step in steps), 0)

    parts = {"landing": excess([step + lag for step in begun], median)}
    if lag:
        # A stretch of steps has its share of checkpoints and collections, which a median would leave out.
        meanwhile = excess([step + later for step in begun for later in range(1, lag)], fmean)
        parts = {"beginning": excess(begun, median), "meanwhile": meanwhile, **parts}
    seconds = turns[-1].answered - turns[0].asked
    return Waits(
        share=round(sum(parts.values()) / seconds, 4),
        seconds=round(seconds, 1),
        refinements=len(begun),
        ms_a_refinement={name: round(1000 * part / len(begun), 1) for name, part in parts.items()},
    )
