"""The router: from what a task shows at its start, and from verified experience, to one node."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field, create_model

from ch_ray.agent.templates import render
from ch_ray.models.settings import ModelSettings
from ch_ray.trinity.asking import Asker, consult
from ch_ray.trinity.explorer import Glimpse
from ch_ray.trinity.records import Experience, Route
from ch_ray.trinity.settings import RouterSettings
from ch_ray.trinity.tree import Node


class Router:
    """It is given no task's name, split or capability, and it has no fallback."""

    def __init__(
        self, candidates: Sequence[Node], settings: RouterSettings, model: tuple[Asker, ModelSettings] | None
    ) -> None:
        self._candidates, self._settings, self._model = candidates, settings, model

    async def route(self, at: str, task: Glimpse, memory: Sequence[Experience]) -> Route:
        if not self._candidates[1:]:
            return Route(node=self._candidates[0].id, rationale="It is the only candidate.")
        known = {node.id for node in self._candidates}
        memory = [each for each in memory if each.node in known and each.tally.episodes > each.tally.failures]
        # Of equals, the deeper node has all that its parent would give it.
        ranked = sorted(
            ((round(cosine(task.words, each.words), 2), each) for each in memory),
            key=lambda pair: (-pair[0], -pair[1].tally.score, -pair[1].node.count("."), pair[1].node),
        )
        if self._model:
            return await self._ask(at, task, ranked, *self._model)
        if not ranked:
            return Route(node=None, rationale="There is no experience to go by.")
        similarity, best = ranked[0]
        why = f"It scored {best.tally.score:g} on the most similar task (cosine {similarity:g})."
        return Route(node=best.node, rationale=why)

    async def _ask(
        self,
        at: str,
        task: Glimpse,
        ranked: Sequence[tuple[float, Experience]],
        model: Asker,
        settings: ModelSettings,
    ) -> Route:
        ids = tuple(node.id for node in self._candidates)
        form = create_model(
            "Route",
            __base__=Route,
            __doc__="Choose the harness for this task.",
            node=(Literal[ids], ...),  # type: ignore[arg-type]
            rationale=(str, Field(pattern=r"\S", description="Why, in a sentence.")),
        )
        similar = [pair for pair in ranked if pair[0] >= self._settings.similarity][: self._settings.records]
        record = {name: [each for _, each in ranked if each.node == name] for name in ids}
        values = {"task": task, "candidates": self._candidates, "record": record, "similar": similar}
        text = render(__package__, "route", terse=settings.terse, **values)
        system, image = render(__package__, "router", terse=False), task.observation.frame
        found = await consult(model, at, system, text, form, None, 1, image if settings.vision else None)
        if found is None:
            return Route(node=None, rationale="The router gave no valid choice.")
        return Route(node=found.node, rationale=found.rationale)


def cosine(one: str, other: str) -> float:
    """Of their bags of words."""
    first, second = (Counter(re.findall(r"[^\W\d_]{2,}", text.casefold())) for text in (one, other))
    lengths = math.hypot(*first.values()) * math.hypot(*second.values())
    return sum(count * second[word] for word, count in first.items()) / lengths if lengths else 0.0
