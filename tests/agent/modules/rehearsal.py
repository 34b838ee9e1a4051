"""What a stateless agent would be sent, worked out with no run, journal or model."""

from collections import deque
from collections.abc import Sequence
from typing import Self

from ch_ray.agent.context import Context
from ch_ray.agent.modules.pipeline import Pipeline
from ch_ray.agent.modules.scene import HISTORY, Past, Scene
from ch_ray.agent.modules.workshop import Workshop
from ch_ray.agent.opening import open_with
from ch_ray.agent.toolbox import declare
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.protocol import Observation
from ch_ray.harness.entries import Kind
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.said import Said
from ch_ray.models.protocol import Request
from ch_ray.models.settings import ModelSettings


class Rehearsal:
    """One for each trajectory, since it holds the carry. `harness` may be replaced between steps."""

    def __init__(self, harness: Harness, rules: Rules, model: ModelSettings) -> None:
        self.harness = harness
        self.ledger = Ledger()
        self.said: tuple[Said, ...] = ()
        """At the last request."""
        self._rules = rules
        self._workshop = Workshop(rules.limits, rules.settings)
        self._context = Context(self, rules.settings, model)
        self._tools = declare(rules.offered, rules, terse=model.terse)
        self._index = Index("memory")
        self._history: deque[Past] = deque(maxlen=HISTORY)
        self._step = self._spent = 0

    def request(self, observation: Observation, *, seed: int = 0) -> Request:
        """Begin the next step."""
        self._step += 1
        if self._rules.settings.modules == "pipeline":
            history = [*self._history]
            scene = Scene(self._rules.spec, self.harness, observation, history, (), self._step, self._spent)
            self.said = Pipeline(self._workshop, scene, self.ledger.modules.carries).before()
            self.ledger.modules.begin(self.said)
        self._history.append(Past(observation.place, observation.screen_text, (), "", ok=False))
        opening = open_with(self.harness, self._rules, self._tools, terse=self._context.model.terse)
        conversation = Conversation()
        conversation.add(self._context.alone("", opening, observation, self.said), frame=observation.frame)
        return conversation.request(seed=seed, must_call=True)

    def took(self, actions: Sequence[str], result: str = "", *, ok: bool = True) -> None:
        """End the step: this is the next one's `last`."""
        self._history[-1] = self._history[-1]._replace(actions=actions, result=result, ok=ok)
        self._spent += len(actions)

    def index(self, kind: Kind) -> Index:
        return self._index if kind == "memory" else Index(kind)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workshop.close()
