"""What a run may cost, from its settings and a few stated assumptions."""

from contextlib import closing, suppress
from math import inf
from typing import NamedTuple

from ch_ray.envs.catalog import task_maker
from ch_ray.errors import UsageError
from ch_ray.models.catalog import model_tariff
from ch_ray.models.protocol import Usage
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.settings import RunSettings
from ch_ray.values import counted

_WRITTEN = 600
"""Tokens a reply: about what the trajectory that the paper's authors published has."""
_NEW = 1500
"""Tokens that a step adds to the conversation: an observation, a frame, a reply and its results."""
_FULLNESS = 2 / 3
_REPLIES_A_PASS = 2
_STEP_SECONDS = 8.5
_PRESSES_A_STEP = 3.3
"""Both from that trajectory: 78 calls made 255 presses in 666 s."""

ASSUMPTIONS = (
    f"It assumes that a run plays to its first limit, at one call, {_PRESSES_A_STEP} presses and "
    f"{_STEP_SECONDS} s a step, and a task to the end of its budget, at one action a step.",
    f"A call reads {_FULLNESS:.0%} of model.context_tokens, and writes or thinks {_WRITTEN} tokens.",
    f"The lower figure has all but {_NEW:,} of those tokens cached, and the higher none.",
)


class Span(NamedTuple):
    """Dollars, if the provider caches all that it can, and if it caches nothing."""

    low: float
    high: float

    def times(self, factor: float) -> "Span":
        return Span(self.low * factor, self.high * factor)

    def plus(self, other: "Span") -> "Span":
        return Span(self.low + other.low, self.high + other.high)

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys(f"${usd:,.2f}" if usd >= 0.1 else f"${usd:.4f}" for usd in self))


def estimate(settings: RunSettings) -> list[str]:
    """Lines for a person to read. It needs no key."""
    limits, schedule = settings.limits, settings.refiner
    step, refinement, replies = _parts(settings)
    each = step.plus(refinement.times(1 / schedule.every))
    if not each.high:
        return ["Estimate: $0. No model of this run has a price."]
    lines = [f"Estimate: {each.times(100)} for each 100 steps."]
    if limits.steps is not None:
        lines.append(f"limits.steps={limits.steps} would cost {_steps(settings, limits.steps)}.")
    if actions := _actions(settings):
        lines.append(
            f"The task's {actions:,} actions, at one a step, would cost {_steps(settings, actions)}."
        )
    if limits.usd is None:
        lines.append("There is no limit on spending (limits.usd).")
    elif each.low:
        fewest, most = (int(limits.usd / usd) for usd in reversed(each))
        lines.append(f"limits.usd={limits.usd:g} ends the run after about {fewest:,} to {most:,} steps.")
    refining = (
        f"a refinement of {counted(replies, 'call')} every {schedule.every} steps"
        if schedule.enabled
        else "no Refiner"
    )
    return [
        *lines,
        f"It assumes one call a step, no sub-agents, and {refining}.",
        *ASSUMPTIONS[1:],
    ]


def whole_run(settings: RunSettings) -> Span:
    """Played to its first limit, under the `ASSUMPTIONS`. Infinite where nothing limits a paid run."""
    limits = settings.limits
    hours = None if limits.hours is None else int(limits.hours * 3600 / _STEP_SECONDS)
    a_step = 1 if settings.task else _PRESSES_A_STEP
    presses = None if limits.presses is None else int(limits.presses / a_step)
    bounds = (limits.steps, limits.calls, hours, presses, _actions(settings))
    steps = min((each for each in bounds if each is not None), default=None)
    if steps is None:
        cost = Span(*(inf if usd else 0 for usd in _steps(settings, 1_000_000)))
    else:
        cost = _steps(settings, steps)
    return Span(*(min(usd, inf if limits.usd is None else limits.usd) for usd in cost))


def _actions(settings: RunSettings) -> int | None:
    """All that a task allows. None for a game, and where it would cost nothing anyway."""
    if settings.task and _steps(settings, 1_000_000).high:
        # A run that has begun may have the only copy of its maze.
        with suppress(UsageError), closing(task_maker(settings)(settings.seed)) as task:
            return task.spec.budget and task.spec.budget * settings.episodes
    return None


def _parts(settings: RunSettings) -> tuple[Span, Span, int]:
    """A step, a refinement, and the replies in a refinement."""
    roles, refiner = settings.roles, settings.refiner
    step = _call(roles["agent"]) if "agent" in roles else Span(0, 0)
    a_pass = 1 if settings.refiner_model.terse else min(_REPLIES_A_PASS, refiner.turns)
    # A baseline asks one question, and the rules none.
    replies = len({*refiner.passes}) * a_pass if refiner.model_makes_passes else int(refiner.needs_a_model)
    return step, _call(roles["refiner"]).times(replies) if "refiner" in roles else Span(0, 0), replies


def _steps(settings: RunSettings, steps: int) -> Span:
    (step, refinement, _), schedule = _parts(settings), settings.refiner
    rounds = len(range(schedule.warmup, steps - schedule.lag + 1, schedule.every))
    return step.times(steps).plus(refinement.times(rounds))


def _call(model: ModelSettings) -> Span:
    tariff, prompt = model_tariff(model, need_key=False), round(model.context_tokens * _FULLNESS)
    usage = Usage(input=prompt, output=min(_WRITTEN, model.max_output_tokens))
    cached = usage.model_copy(update={"cached": max(prompt - _NEW, 0)})
    return Span(*sorted((tariff.usd(cached, cache_written=prompt - cached.cached), tariff.usd(usage))))
