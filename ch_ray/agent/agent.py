"""The agent: at each step it is shown the game, replies once, and has its calls answered."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import count

from ch_ray.agent.context import RECAP_WIDTH, Context
from ch_ray.agent.modules.counsel import Counsel
from ch_ray.agent.opening import open_with
from ch_ray.agent.protocols import Clerk, Site, World, once
from ch_ray.agent.recap import recount
from ch_ray.agent.skill_api import RELAYED
from ch_ray.agent.subagent import Errand
from ch_ray.agent.toolbox import Toolbox
from ch_ray.agent.tools.base import BadCallError, Rules
from ch_ray.agent.tools.lookup import find
from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Commit, Edit, Version
from ch_ray.harness.entries import PLURALS, Kind, Skill, Subagent
from ch_ray.harness.lineage import net
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Opening, Outcome, Played, Prompted
from ch_ray.journal.ledger import Ledger
from ch_ray.models.protocol import Call
from ch_ray.models.settings import ModelSettings
from ch_ray.sandbox.protocol import Script, Verdict
from ch_ray.values import Json, JsonObject


class Agent:
    """It keeps no state of its own: all that it knows is in the ledger. It is its tools' `Seat`."""

    def __init__(
        self,
        ledger: Ledger,
        clerk: Clerk,
        world: World,
        propose: Callable[[Commit], Awaitable[Version]],
        rules: Rules,
        model: ModelSettings,
    ) -> None:
        self.ledger = ledger
        self.clerk = clerk
        self.world = world
        self._propose = propose
        self._terse = model.terse
        self._indexes = {kind: Index(kind) for kind in PLURALS}
        self._context = Context(self, rules.settings, model)
        self.counsel = Counsel(ledger, world, rules)
        self.follow(rules)

    def follow(self, rules: Rules) -> None:
        """Offer the tools of these rules from the next step on."""
        self._rules = rules
        self._opened: tuple[Harness, int | None, Opening] | None = None
        self._plain = Toolbox(self, rules.offered, rules, terse=self._terse)
        names = (*rules.offered, *["call_module"] * (rules.settings.modules == "call"))
        self._counselled = Toolbox(self, names, rules, terse=self._terse, counsel=self.counsel)

    @property
    def toolbox(self) -> Toolbox["Agent"]:
        return self._counselled if self.harness.modules else self._plain

    async def step(self, site: Site, observation: Observation) -> None:
        await self.prompt(site, observation, recap=True)
        await self.toolbox.turn(self.ledger.conversation.request(seed=site.seed, must_call=True), site)

    async def prompt(self, site: Site, observation: Observation, *, recap: bool) -> Prompted:
        """Append the step's message to the conversation."""

        async def make(at: str) -> Prompted:
            said = await self.counsel.before(observation)
            opening = self._opening()
            if self._rules.settings.stateless:
                return self._context.alone(at, opening, observation, said)
            return self._context.prompt(
                at,
                "agent",
                self.ledger.conversation,
                opening,
                observation,
                heading=f"Step {site.step}",
                recap=self._recap if recap else str,
                said=said,
            )

        return await once(self.clerk, (site / "prompt").at, make)

    def _opening(self) -> Opening:
        """Written again only when what it is made of has changed."""
        harness, room = self.harness, self.ledger.fitness.room
        if not self._opened or self._opened[0] is not harness or self._opened[1] != room:
            opening = open_with(harness, self._rules, self.toolbox.specs, terse=self._terse, room=room)
            self._opened = harness, room, opening
        return self._opened[2]

    def _recap(self) -> str:
        ledger, wanted = self.ledger, 0 if self._terse else self._rules.settings.recap
        steps = ledger.last_steps(min(wanted, ledger.steps - ledger.episodes.steps))
        told, room = [recount(step, RECAP_WIDTH) for step in steps], ledger.fitness.room
        while room and sum(map(len, told)) > room:
            del told[0]
        return "\n".join(told)

    @property
    def harness(self) -> Harness:
        return self.ledger.lineage.current

    @property
    def last_step(self) -> int:
        return self.ledger.steps

    def index(self, kind: Kind) -> Index:
        return self._indexes[kind]

    async def edit(self, edits: Sequence[Edit], site: Site) -> Outcome:
        if not (changes := net(self.harness, edits)):
            return Outcome(text="")
        base, reason = self.ledger.lineage.number, changes[0].reason
        commit = Commit(base=base, edits=changes, author=site.role, step=site.step, reason=reason)
        return Outcome(text="", version=await self._propose(commit))

    def take(self, outcome: Outcome) -> None:
        """The ledger has it already."""

    async def run_code(self, script: Script) -> Verdict:
        verdict, _ = await self.world.run(script, None)
        return verdict

    async def run_skill(self, script: Script, site: Site) -> tuple[Verdict, Played]:
        # A person may change a skill that was cut short, and the new one must not get the old one's answers.
        site /= sha256(script.code.encode()).hexdigest()[:8]
        names = [name for name in RELAYED if name in self._rules.offered]
        relay = SkillRelay(Toolbox(self, names, self._rules, terse=False), self.harness.skills, site)
        verdict, played = await self.world.run(script, relay)
        return verdict.model_copy(update={"called": (*dict.fromkeys(relay.called),)}), played

    async def delegate(self, subagent: Subagent, directive: str, site: Site) -> Outcome:
        return await Errand(subagent, directive, self._context, self._rules).run(site)


class SkillRelay:
    """Gives each call that a skill makes on the harness a position, so that a second run repeats none."""

    def __init__(self, toolbox: Toolbox[Agent], skills: Mapping[str, Skill], site: Site) -> None:
        self.called: list[str] = []
        """The skills that it has asked for."""
        self._skills = skills
        self._toolbox = toolbox
        self._site = replace(site, role="skill")
        self._numbers = count()

    async def answer(self, name: str, arguments: JsonObject) -> Json:
        if name == "run_skill":
            return self._code(str(arguments["skill_id"]))
        call = Call(id="", name=name, arguments=json.dumps(arguments))
        outcome = (await self._toolbox.call(call, self._site / "call" / next(self._numbers))).outcome
        if outcome.text.startswith("{"):
            answer: Json = json.loads(outcome.text)
            return answer
        return {"success": outcome.ok, "message" if outcome.ok else "error": outcome.text}

    def _code(self, skill_id: str) -> Json:
        """No skill can edit a skill, so this needs no position."""
        try:
            skill = find(self._skills, skill_id, "skill")
        except BadCallError as error:
            return {"success": False, "error": str(error)}
        self.called.append(skill.id)
        return skill.code
