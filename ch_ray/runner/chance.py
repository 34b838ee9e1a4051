"""A player that acts at random and asks no model: the floor that a score is read against."""

import json
from random import Random

from ch_ray.agent.agent import Agent
from ch_ray.agent.protocols import Site
from ch_ray.envs.protocol import Observation, Spec
from ch_ray.envs.tasks.chance import random_action
from ch_ray.models.protocol import Call


class RandomPlayer:
    def __init__(self, agent: Agent, spec: Spec) -> None:
        self._agent = agent
        self._spec = spec

    async def step(self, site: Site, observation: Observation) -> None:
        await self._agent.prompt(site, observation, recap=False)
        action = random_action(self._spec, observation, Random(site.seed))
        if self._spec.kind == "task":
            call = Call(id="", name="act", arguments=json.dumps({"action": action}))
        else:
            call = Call(id="", name="press_buttons", arguments=json.dumps({"buttons": [action]}))
        await self._agent.toolbox.call(call, site / "call" / 0)
