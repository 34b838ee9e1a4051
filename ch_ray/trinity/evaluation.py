"""Scores the tree as it stands, on both splits. Nothing here is shown to the Evolver or the Creator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from ch_ray.harness.value import Harness
from ch_ray.runner.together import all_of
from ch_ray.trinity.archive import Plan
from ch_ray.trinity.explorer import Explorer, with_skill
from ch_ray.trinity.records import Experience, Result, Route, Tally, Trial
from ch_ray.trinity.router import Router
from ch_ray.trinity.tree import Tree


@dataclass(frozen=True)
class Assessor:
    at: str
    plan: Plan
    explorer: Explorer
    router: Router
    harnesses: Mapping[str, Harness]
    """The candidates'."""

    async def memory(self, tree: Tree) -> list[Experience]:
        """Each candidate on the training tasks under it, on instances that are never scored."""

        async def remember(node: str, task: str) -> Experience:
            results = await self.explorer.play(self.harnesses[node], [task], "training")
            return _experience((await self.explorer.glimpse(task, "training")).words, node, results)

        return await all_of(remember(node.id, task) for node in tree.candidates for task in tree.under(node))

    async def cold(self, task: str, memory: Sequence[Experience]) -> Trial:
        """With no preparation, and a memory that holds nothing of an unseen task."""
        route = await self._route("cold", task, memory)
        return await self._score(task, route, self._played(route))

    async def prepared(self, task: str, memory: Sequence[Experience], cold: Route) -> Trial:
        """After preparation with each harness that is scored. The router learns how that went."""
        played, route = self._played(cold), cold
        distinct = {harness.hash: harness for harness in played.values()}
        found = await all_of(self.explorer.distil(harness, task) for harness in distinct.values())
        by_hash = dict(zip(distinct, found, strict=True))
        skills = {node: by_hash[harness.hash][0] for node, harness in played.items()}
        if self.plan.settings.explorer.rivals:
            words = (await self.explorer.glimpse(task, "evaluation")).words
            learnt = (_experience(words, node, by_hash[harness.hash][1]) for node, harness in played.items())
            route = await self._route("prepared", task, [*memory, *learnt])
        skilled = {node: with_skill(harness, skills[node]) for node, harness in played.items()}
        return (await self._score(task, route, skilled)).model_copy(update={"skills": skills})

    async def _route(self, mode: str, task: str, memory: Sequence[Experience]) -> Route:
        if len({harness.hash for harness in self.harnesses.values()}) == 1:
            return Route(node=next(iter(self.harnesses)), rationale="Every candidate has the same harness.")
        glimpse = await self.explorer.glimpse(task, "evaluation")
        return await self.router.route(f"{self.at}/{mode}/{task}", glimpse, memory)

    def _played(self, route: Route) -> dict[str, Harness]:
        rivals = self.plan.settings.explorer.rivals
        return {node: harness for node, harness in self.harnesses.items() if rivals or node == route.node}

    async def _score(self, task: str, route: Route, harnesses: Mapping[str, Harness]) -> Trial:
        results = await all_of(self.explorer.play(each, [task], "evaluation") for each in harnesses.values())
        split: Literal["train", "unseen"] = "train" if task in self.plan.train else "unseen"
        return Trial(split=split, route=route, results=dict(zip(harnesses, map(tuple, results), strict=True)))


def _experience(words: str, node: str, results: Sequence[Result]) -> Experience:
    return Experience(
        words=words, node=node, tally=Tally.of(results), usd=fmean(each.usd for each in results)
    )
