"""A player that acts at random and asks no model: the floor that a score is read against."""

import json
from collections.abc import Iterable, Iterator
from random import Random

from ch_ray.agent.agent import Agent
from ch_ray.agent.modules.counsel import bare
from ch_ray.agent.protocols import Site
from ch_ray.envs.protocol import Observation, Spec
from ch_ray.envs.tasks.chance import listed_actions, random_action
from ch_ray.models.protocol import Call
from ch_ray.values import Json

_DRAWS = 100
"""Of actions that cannot be listed, in search of one that is not ruled out."""


class RandomPlayer:
    """It keeps to what the modules leave allowed, and takes none of their advice."""

    def __init__(self, agent: Agent, spec: Spec) -> None:
        self._agent = agent
        self._spec = spec

    async def step(self, site: Site, observation: Observation) -> None:
        await self._agent.prompt(site, observation, recap=False)
        await self._agent.toolbox.call(self._call(self._choose(observation, site.seed)), site / "call" / 0)

    def _choose(self, observation: Observation, seed: int) -> str:
        """A narrowing that would leave nothing is passed over."""
        dice, choices = Random(seed), listed_actions(self._spec, observation)
        for allowed in self._lists():
            wanted = {*map(bare, allowed)}
            choices = [each for each in choices if bare(each) in wanted] or choices or allowed
        if choices:
            return dice.choice([*self._open(choices)] or choices)
        drawn = (random_action(self._spec, observation, dice) for _ in range(_DRAWS))
        return next(self._open(drawn), None) or random_action(self._spec, observation, dice)

    def _lists(self) -> Iterator[list[str]]:
        for name, output in self._agent.ledger.modules.outputs.items():
            if self._agent.harness.modules[name].module_class == "orchestration":
                yield _texts(output.get("actions"))
            yield _texts(output.get("sure"))

    def _open(self, actions: Iterable[str]) -> Iterator[str]:
        """Those that no module would avoid, or has withheld since the last action."""
        ledger = self._agent.ledger
        workings = ledger.modules
        avoided = {bare(each) for output in workings.outputs.values() for each in _texts(output.get("avoid"))}
        withheld = [called.call for step in ledger.last_steps(workings.withheld) for called in step.own_calls]
        return (each for each in actions if bare(each) not in avoided and self._call(each) not in withheld)

    def _call(self, action: str) -> Call:
        if self._spec.kind == "task":
            return Call(id="", name="act", arguments=json.dumps({"action": action}))
        return Call(id="", name="press_buttons", arguments=json.dumps({"buttons": [action]}))


def _texts(actions: Json) -> list[str]:
    return [*map(str, actions)] if isinstance(actions, list | dict) else []
