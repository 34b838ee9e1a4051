"""What the starters are worth with no model: python -m tests.agent.modules.following [SEEDS] [TASK ...]

The follower takes the last action that a module names, and plays at random where none does.
"""

import sys
from contextlib import closing
from random import Random
from statistics import mean

from ch_ray.envs.tasks.adapter import adapt
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.registry import SUITE
from ch_ray.harness.shipped import shipped
from ch_ray.harness.value import Harness
from ch_ray.runner.settings import RunSettings
from ch_ray.sandbox.sandbox import SANDBOXES
from tests.agent.modules.rehearsal import Rehearsal

SETTINGS = RunSettings()
STARTERS = shipped("modules", "any").harness


def follow(name, seed, harness=STARTERS, steps=None):
    """The score, and all that the modules said."""
    dice, sayings = Random(seed), []
    with (
        closing(adapt(name, lambda: SUITE[name].make(seed))) as task,
        Rehearsal(harness, SETTINGS.rules(task.spec), SETTINGS.model) as rehearsal,
    ):
        for _ in range(steps or task.spec.budget):
            if task.is_over():
                break
            rehearsal.request(observation := task.observe(frame=False))
            sayings += rehearsal.said
            named = [said.data["action"] for said in rehearsal.said if said.data.get("action")]
            task.act(action := named[-1] if named else random_action(task.spec, observation, dice))
            rehearsal.took([action])
        return task.score(), sayings


def main(seeds=5, *names):
    SANDBOXES.enter(SETTINGS.sandbox)
    for name in names or SUITE:
        chance = mean(follow(name, seed, Harness())[0] for seed in range(int(seeds)))
        scores, sayings = zip(*(follow(name, seed) for seed in range(int(seeds))), strict=True)
        flat = [said for each in sayings for said in each]
        speakers = ", ".join(sorted({said.module for said in flat if said.text}))
        failures = {f"{said.module}: {said.cause}" for said in flat if said.error}
        print(f"| {name} | {chance:.0f} | {mean(scores):.0f} | {speakers} |", *failures, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
