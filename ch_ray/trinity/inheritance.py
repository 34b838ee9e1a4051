"""Selective inheritance: a node takes only what completes more of its own tasks."""

from collections.abc import Sequence
from dataclasses import dataclass

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry
from ch_ray.harness.value import Harness
from ch_ray.runner.together import all_of
from ch_ray.trinity.explorer import Explorer
from ch_ray.trinity.records import Contest, Holding, Inheritance


@dataclass(frozen=True)
class Heir:
    explorer: Explorer
    base: Harness
    tasks: Sequence[str]
    """The training tasks under the node."""

    async def inherit(
        self, holding: Holding, giver: str, parent: Holding
    ) -> tuple[Holding, list[Inheritance]]:
        """Each entry that is new to it, in turn. One that its own would hide is not tried."""
        decided = []
        for entry in parent.entries:
            if (heir := holding.inheriting(entry)).on(self.base).hash != holding.on(self.base).hash:
                decided.append(await self.weigh(holding, heir, giver, [entry]))
                holding = heir if decided[-1].taken else holding
        return holding, decided

    async def weigh(self, old: Holding, new: Holding, giver: str, entries: Sequence[Entry]) -> Inheritance:
        contest = await self.contest(old, new)
        names = tuple(str(Edit.put(entry).key) for entry in entries)
        return Inheritance(giver=giver, entries=names, contest=contest, taken=contest.is_won)

    async def contest(self, old: Holding, new: Holding) -> Contest:
        plays = (self.explorer.play(each.on(self.base), self.tasks, "training") for each in (old, new))
        return Contest.of(*await all_of(plays))
