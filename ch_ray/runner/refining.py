"""Who refines a run's harness, when, and under what revisions, as its settings choose."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.refiner.baselines.reflexion import Reflexion
from ch_ray.refiner.checks.judge import Judge
from ch_ray.refiner.courier import Courier
from ch_ray.refiner.model_free.refiner import RULES, ModelFreeRefiner
from ch_ray.refiner.refinement import Terms
from ch_ray.refiner.refiner import Proposer, Refiner
from ch_ray.refiner.schedule import AfterRollouts, Due, Periodic, Schedule
from ch_ray.refiner.settings import RefinerSettings
from ch_ray.refiner.tidy.objections import Objections
from ch_ray.refiner.tidy.reviser import Tidy
from ch_ray.refiner.timing import Timely
from ch_ray.runner.checks.wiring import Checks
from ch_ray.runner.clerk import RunClerk
from ch_ray.runner.crew import Crew
from ch_ray.runner.refinery import Refinery


async def place_refinery(
    checks: Checks, clerk: RunClerk, demonstration: str, crew: Crew, stack: AsyncExitStack
) -> Refinery:
    settings, ledger, rules = checks.settings, checks.ledger, checks.rules
    chosen = settings.refiner
    objections = [Objections(chosen.tidy, settings.model.context_tokens)] if chosen.tidy.enabled else []
    terms = Terms(
        rules,
        settings.refiner_model,
        chosen.turns,
        settings.seed,
        demonstration,
        (*checks.vetoes, *objections),
        settings.checks,
        chosen.passes,
    )
    refiner: Proposer = ModelFreeRefiner(clerk, rules.spec, chosen.lag, chosen.passes)
    if chosen.needs_a_model:
        refiner = _Either(by_model=await _place_proposer(checks, terms, crew, stack), by_rules=refiner)
    # GEPA must be given back the very prompt that it wrote.
    tidying = [Tidy(ledger, each, rules.offered) for each in objections if chosen.method != "gepa"]
    revisers = checks.revisers(tidying, piecemeal=True)
    refinery = Refinery(
        ledger, clerk, refiner, checks.store, settings, schedule=_schedule(chosen), revisers=revisers
    )
    stack.push_async_callback(refinery.close)
    return refinery


async def _place_proposer(checks: Checks, terms: Terms, crew: Crew, stack: AsyncExitStack) -> Proposer:
    settings, ledger, clerk = checks.settings, checks.ledger, checks.clerk
    if settings.refiner.method == "gepa":
        from ch_ray.refiner.baselines.gepa import Gepa

        return Gepa(ledger, clerk, terms, settings.refiner.gepa)
    if settings.refiner.method == "reflexion":
        return Reflexion(clerk, terms, settings.refiner.reflections)
    lent = stack.enter_context(crew.lend(clerk))
    examiner = stack.enter_context(crew.lend(checks.trials)) if checks.trials else None
    placed = crew.place("Refiner", Refiner, terms, settings.harness, lent, examiner)
    refiner = Courier(await stack.enter_async_context(placed), ledger.lineage)
    if "judge" in settings.roles:
        return Judge(refiner, clerk, terms.rules.spec, settings.checks.judged_steps, settings.seed)
    return refiner


def _schedule(settings: RefinerSettings) -> Schedule:
    if settings.method == "gepa":
        return AfterRollouts()
    timely = Timely(settings, costs_nothing=partial(_is_by_rules, settings))
    return _Assigned(timely if settings.timing.enabled else Periodic(settings), settings)


def _is_by_rules(settings: RefinerSettings, ledger: Ledger) -> bool:
    fitted = ledger.fitness.last if settings.fit.enabled else None
    return settings.needs_no_model or bool(fitted and fitted.model_free)


@dataclass(frozen=True)
class _Assigned:
    """A schedule whose rounds go to the model-free Refiner while no model is to write them."""

    schedule: Schedule
    settings: RefinerSettings

    def due(self, ledger: Ledger) -> Due | None:
        due = self.schedule.due(ledger)
        return due._replace(proposer=RULES) if due and _is_by_rules(self.settings, ledger) else due


@dataclass(frozen=True)
class _Either:
    """A `Proposer` that hands each round to the one that it was assigned to as it fell due."""

    by_model: Proposer
    by_rules: Proposer

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        proposer = self.by_rules if brief.proposer == RULES else self.by_model
        return await proposer.refine(brief, window, harness)
