"""The choices that a run's settings make about its refinement: when, by whom, and with what revisions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ch_ray.agent.protocols import Clerk
from ch_ray.agent.tools.base import Rules
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.refiner import Proposer
from ch_ray.runner.revision import Reviser
from ch_ray.runner.schedule import Periodic, Schedule
from ch_ray.runner.settings import RunSettings


class Policy(NamedTuple):
    schedule: Schedule
    proposers: Mapping[str, Proposer]
    """By the name that the schedule gives for a round."""
    revisers: Sequence[Reviser] = ()


def policy_for(
    settings: RunSettings, ledger: Ledger, clerk: Clerk, rules: Rules, refiner: Proposer
) -> Policy:
    return Policy(Periodic(settings.refiner), {"passes": refiner})
