"""The loop of The Trinity. A round that was cut short is run again: its episodes and replies are all kept."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256

from ch_ray.runner.together import all_of
from ch_ray.trinity.archive import Archive, world_file
from ch_ray.trinity.asking import Asker
from ch_ray.trinity.evaluation import Assessor
from ch_ray.trinity.evolver import Drill, Evolver
from ch_ray.trinity.explorer import Explorer
from ch_ray.trinity.induction import induce
from ch_ray.trinity.inheritance import Heir
from ch_ray.trinity.offers import Gift
from ch_ray.trinity.records import Holding, Offer, Round, Turn
from ch_ray.trinity.router import Router
from ch_ray.trinity.sampling import samples_of
from ch_ray.trinity.tree import ROOT, Node, Tree
from ch_ray.trinity.turn import Grower
from ch_ray.trinity.worlds.creator import Creator
from ch_ray.trinity.worlds.design import Rule, merge_rules


@dataclass(frozen=True)
class Trinity:
    archive: Archive
    explorer: Explorer
    tills: Mapping[str, Asker]
    """By role."""
    say: Callable[[str | None, str], None]
    """Is told what a node, or else the whole, is doing."""

    async def grow(self) -> None:
        """The model's weights never change."""
        archive, folder = self.archive, self.archive.folder
        if archive.plan.tree is None:
            await folder.io(archive.keep_plan, archive.plan.model_copy(update={"tree": await self._induce()}))
        settings, tree = archive.plan.settings.trinity, archive.tree
        for number in range(len(archive.rounds), settings.rounds + 1):
            holdings, rules = archive.holdings, archive.rounds[-1].rules if number else ()
            at = f"round/{number}"
            grown: list[tuple[Turn, list[Rule]]] = []
            if number and settings.modules:
                self.say(None, f"round {number} of {settings.rounds}: growing")
                grown = await self._descend(at, tree.node(ROOT), None, self._worlds())
            turns = tuple(turn for turn, _ in grown)
            self.say(None, f"round {number} of {settings.rounds}: scoring")
            scored = await self._score(at, number, holdings | {turn.node: turn.holding for turn in turns})
            learnt = merge_rules(rules, *(own for _, own in grown))
            await folder.io(
                archive.keep_round, scored.model_copy(update={"turns": turns, "rules": (*learnt,)})
            )

    async def offer(self, gift: Gift) -> None:
        """Put all that a run learnt to its node, by the test that a parent's module must pass."""
        archive, tree = self.archive, self.archive.tree
        self.say(gift.node, f"testing what {gift.giver} learnt")
        heir = Heir(self.explorer, archive.plan.harness, tree.under(tree.node(gift.node)))
        old = archive.holdings[gift.node]
        decided = await heir.weigh(old, new := old.owning(*gift.entries), gift.giver, gift.entries)
        after, holding = archive.rounds[-1].number, new if decided.taken else old
        record = Offer(after=after, node=gift.node, inheritance=decided, holding=holding)
        await archive.folder.io(archive.keep_offer, record)

    async def _descend(
        self, at: str, node: Node, parent: Holding | None, worlds: dict[str, Drill]
    ) -> list[tuple[Turn, list[Rule]]]:
        """Parents first, and siblings in parallel. The root grows only if it has tasks of its own."""
        grown, folder = [], self.archive.folder
        if node.tasks or node.parent:
            grower = self._grower(f"{at}/{node.id}", node, worlds := dict(worlds))
            turn = await grower.grow(parent)
            if turn.practice and (name := turn.practice.world):
                await folder.io(folder.put, world_file(name), worlds[name].world.text.encode())
            grown, parent = [(turn, list(grower.rules))], turn.holding
            self.say(node.id, "")
        below = await all_of(
            self._descend(at, each, parent, worlds) for each in self.archive.tree.children(node)
        )
        return [*grown, *(each for branch in below for each in branch)]

    def _grower(self, at: str, node: Node, worlds: dict[str, Drill]) -> Grower:
        archive, player = self.archive, self.explorer.description
        settings, run, own = archive.plan.settings, archive.plan.explorer, archive.plan.settings.creator
        till = self.tills.get("creator")
        return Grower(
            at,
            node,
            archive.tree.under(node),
            archive.plan,
            self.explorer,
            Evolver(self.tills["evolver"], settings.evolver, run, player),
            Creator(till, own.audit, run.sandbox, own.attempts, player) if till else None,
            archive.holdings[node.id],
            [change for turn in archive.turns if turn.node == node.id for change in turn.changes],
            worlds,
            archive.rounds[-1].rules,
            lambda news: self.say(node.id, news),
        )

    async def _score(self, at: str, number: int, holdings: Mapping[str, Holding]) -> Round:
        plan, tree = self.archive.plan, self.archive.tree
        cast, base = plan.cast, plan.harness
        model = (self.tills["router"], cast["router"]) if "router" in cast else None
        harnesses = {node.id: holdings[node.id].on(base) for node in tree.candidates}
        at += "/" + sha256(" ".join(each.hash for each in harnesses.values()).encode()).hexdigest()[:8]
        assessor = Assessor(
            at, plan, self.explorer, Router(tree.candidates, plan.settings.router, model), harnesses
        )
        memory, tasks, prepared = await assessor.memory(tree), [*plan.train, *plan.unseen], None
        cold = dict(zip(tasks, await all_of(assessor.cold(task, memory) for task in tasks), strict=True))
        if plan.settings.trinity.skills:
            trials = await all_of(assessor.prepared(task, memory, cold[task].route) for task in tasks)
            prepared = dict(zip(tasks, trials, strict=True))
        return Round(number=number, memory=tuple(memory), cold=cold, prepared=prepared)

    async def _induce(self) -> Tree:
        plan = self.archive.plan
        self.say(None, "inducing the tree")
        most = min(plan.settings.evolver.shown, 3) * len(plan.train)
        samples = await samples_of(self.explorer, plan.harness, list(plan.train), "training", most)
        outline = await induce(
            self.tills["evolver"], plan.cast["evolver"].name, samples, plan.settings.evolver
        )
        return Tree.of(outline, plan.train, plan.settings.trinity.shape)

    def _worlds(self) -> dict[str, Drill]:
        return {
            attempt.world.id: Drill(attempt.world, practice.missing)
            for practice in filter(None, (turn.practice for turn in self.archive.turns))
            for attempt in practice.attempts
            if attempt.world and attempt.check == "admitted"
        }
