"""One node's turn in a round: inherit, diagnose, practise, change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ch_ray.envs.tasks.generated import World
from ch_ray.harness.entries import Module
from ch_ray.harness.value import Harness
from ch_ray.runner.together import all_of
from ch_ray.trinity.archive import Plan
from ch_ray.trinity.evolver import Case, Drill, Evolver, ModuleChange
from ch_ray.trinity.explorer import Explorer
from ch_ray.trinity.inheritance import Heir
from ch_ray.trinity.records import Change, Contest, Holding, Inheritance, Practice, Tally, Turn
from ch_ray.trinity.sampling import samples_of, specimens_of
from ch_ray.trinity.tree import Node
from ch_ray.trinity.worlds.creator import Creator
from ch_ray.trinity.worlds.design import Rule, Screening, verdict_on


@dataclass
class Grower:
    """It knows only training tasks, and nothing of its siblings, so their pace cannot change its course."""

    at: str
    node: Node
    tasks: Sequence[str]
    plan: Plan
    explorer: Explorer
    evolver: Evolver
    creator: Creator | None
    holding: Holding
    past: list[Change]
    worlds: dict[str, Drill]
    """Those of earlier rounds and of its ancestors. One that it admits is added."""
    rules: Sequence[Rule]
    say: Callable[[str], None]
    notes: list[str] = field(default_factory=list)

    async def grow(self, parent: Holding | None) -> Turn:
        inheritances: list[Inheritance] = []
        if parent and self.node.parent:
            self.say("testing its parent's modules")
            self.holding, inheritances = await self._heir.inherit(self.holding, self.node.parent, parent)
        known, practice = len(self.past), await self._diagnose()
        if practice:
            for number in range(self.plan.settings.evolver.changes):
                if not await self._change(f"{self._at}/change/{number}/{practice.world}", practice):
                    break
        return Turn(
            node=self.node.id,
            inheritances=tuple(inheritances),
            practice=practice,
            changes=tuple(self.past[known:]),
            notes=tuple(self.notes),
            holding=self.holding,
        )

    async def _diagnose(self) -> Practice | None:
        self.say("playing its tasks")
        if not (case := await self._case(None)).transcripts:
            self.notes.append("Every episode of its tasks failed, so there was nothing to diagnose.")
            return None
        self.say("being diagnosed")
        worlds = self.worlds if self.creator else None
        if not (found := await self.evolver.diagnose(f"{self._at}/diagnosis", case, worlds, self._unfit)):
            self.notes.append("The Evolver gave no diagnosis that held.")
            return None
        if not found.missing.strip():
            self.notes.append("The Evolver found nothing missing.")
            return None
        practice = Practice(missing=found.missing, evidence=tuple(found.evidence))
        if not (self.creator and found.design):
            return practice.model_copy(update={"world": found.reuse if self.creator else None})
        self.say("having a world built")
        specimens = await specimens_of(self.explorer, self._harness, case.tasks)
        made = await self.creator.create(
            f"{self._at}/world", found.design, self.rules, specimens, self._screen
        )
        self.rules = [*self.rules, *made.rules]
        if made.world:
            self.worlds[made.world.id] = Drill(made.world, found.missing)
        else:
            self.notes.append("No world was admitted, so the Evolver had only the real tasks.")
        built = {
            "design": found.design,
            "attempts": tuple(made.attempts),
            "world": made.world and made.world.id,
        }
        return practice.model_copy(update=built)

    async def _change(self, at: str, practice: Practice) -> bool:
        """False if none was proposed, since asking again would send the same request."""
        world = self.worlds[practice.world].world if practice.world else None
        self.say("practising")
        case = await self._case(world)
        self.say("being given a change")
        if not (proposal := await self.evolver.propose(at, case, practice.missing)):
            self.notes.append("The Evolver gave no change that passed the checks.")
            return False
        if not proposal.file.strip():
            self.notes.append(f"The Evolver made no change: {proposal.reason}")
            return False
        self.say(f"validating {proposal.id}")
        changed, in_world = self.holding.owning(proposal.module), None
        if world:
            harnesses = (self._harness, changed.on(self.plan.harness))
            in_world = Contest.of(
                *await all_of(self.explorer.practise(h, world, "learning") for h in harnesses)
            )
        self.past.append(self._judge(proposal, in_world, await self._heir.contest(self.holding, changed)))
        self.holding = changed if self.past[-1].kept else self.holding
        return True

    def _judge(self, proposal: ModuleChange, in_world: Contest | None, on_tasks: Contest) -> Change:
        replaced = self._harness.modules.get(proposal.id)
        is_own = any(isinstance(each, Module) and each.id == proposal.id for each in self.holding.own)
        action: Literal["install", "revise", "fork"] = (
            "revise" if is_own else "fork" if replaced else "install"
        )
        return Change(
            action=action,
            module=proposal.module,
            replaced=replaced,
            reason=proposal.reason,
            evidence=tuple(proposal.evidence),
            in_world=in_world,
            on_tasks=on_tasks,
            kept=on_tasks.holds and (in_world is None or in_world.holds),
        )

    async def _case(self, world: World | None) -> Case:
        explorer, most = self.explorer, self.plan.settings.evolver.shown
        samples = await samples_of(explorer, self._harness, self.tasks, "training", most)
        if world:
            samples |= await samples_of(explorer, self._harness, [explorer.enter(world)], "learning", most)
        return Case(self.node, self._harness, samples, self.past)

    async def _screen(self, world: World) -> Screening:
        results = await self.explorer.practise(self._harness, world, "screening")
        tally, steps = Tally.of(results), self.plan.settings.evolver.steps
        shown = tuple(filter(None, (each.failure for each in results)))
        shown += tuple(each.shown(steps) for each in await self.explorer.transcripts(results[:2]))
        return Screening(
            episodes=tally.episodes, wins=tally.completions, failures=tally.failures, transcripts=shown
        )

    async def _unfit(self, world: World) -> str | None:
        verdict = verdict_on(await self._screen(world))
        return None if verdict == "admitted" else f"Its screening now says {verdict}. Design another."

    @property
    def _at(self) -> str:
        """An offer or a setting may change a round's course, and a reply is good only for its own harness."""
        return f"{self.at}/{self._harness.hash}"

    @property
    def _harness(self) -> Harness:
        return self.holding.on(self.plan.harness)

    @property
    def _heir(self) -> Heir:
        return Heir(self.explorer, self.plan.harness, self.tasks)
