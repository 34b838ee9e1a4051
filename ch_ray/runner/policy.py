"""The choices that a run's settings make about its refinement: when, by whom, and with what revisions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ch_ray.agent.protocols import Clerk
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.baselines.reflexion import Reflexion
from ch_ray.refiner.model_free.refiner import RULES, ModelFreeRefiner
from ch_ray.refiner.refinement import Terms
from ch_ray.refiner.refiner import Proposer
from ch_ray.runner.revision import Reviser
from ch_ray.runner.rollouts import AfterRollouts
from ch_ray.runner.schedule import Due, Periodic, Schedule
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.tidy import Tidy, objections_for
from ch_ray.runner.timing import Timely


class Policy(NamedTuple):
    schedule: Schedule
    proposers: Mapping[str, Proposer]
    """By the name that the schedule gives for a round."""
    revisers: Sequence[Reviser] = ()


def policy_for(
    settings: RunSettings, ledger: Ledger, clerk: Clerk, terms: Terms, refiner: Proposer
) -> Policy:
    chosen, rules = settings.refiner, terms.rules
    if chosen.method == "gepa":
        from ch_ray.refiner.baselines.gepa import Gepa

        return Policy(AfterRollouts(), {"passes": Gepa(ledger, clerk, terms, chosen.gepa)})
    if chosen.method == "reflexion":
        refiner = Reflexion(clerk, terms, chosen.reflections)

    def by_rules(ledger: Ledger) -> bool:
        fitted = ledger.fitness.last if chosen.fit.enabled else None
        return chosen.needs_no_model or bool(fitted and fitted.model_free)

    schedule = Timely(chosen, by_rules) if chosen.timing.enabled else Periodic(chosen)
    proposers = {"passes": refiner, RULES: ModelFreeRefiner(clerk, rules.spec, chosen.lag, chosen.passes)}
    revisers = [Tidy(ledger, objections, rules.offered) for objections in objections_for(settings)]
    return Policy(_Assigned(schedule, by_rules), proposers, revisers)


@dataclass(frozen=True)
class _Assigned:
    """A schedule whose rounds go to the model-free Refiner while no model is to write them."""

    schedule: Schedule
    by_rules: Callable[[Ledger], bool]

    def due(self, ledger: Ledger) -> Due | None:
        due = self.schedule.due(ledger)
        return due._replace(proposer=RULES) if due and self.by_rules(ledger) else due
