"""One refinement: four passes over a draft of the harness."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ch_ray.agent.protocols import Site, once
from ch_ray.agent.recap import recount_within
from ch_ray.agent.templates import render
from ch_ray.agent.toolbox import Toolbox
from ch_ray.agent.tools.base import Rules
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Keyed, Kind
from ch_ray.harness.lineage import net
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.events import Opening, Passed, Prompted, Refining
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import RefusedError, User
from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.checks.scrutiny import Veto
from ch_ray.refiner.checks.settings import ChecksSettings
from ch_ray.refiner.draft import Draft
from ch_ray.values import shorten


class Pass(NamedTuple):
    name: str
    kind: Kind
    tool: str


PASSES = (
    Pass("prompt", "prompt", "process_prompt"),
    Pass("subagents", "subagent", "process_subagent"),
    Pass("skills", "skill", "process_skill"),
    Pass("memory", "memory", "process_memory"),
)
TOOLS = (*(each.tool for each in PASSES), "process_trajectory_history", "run_code")
_NAMES = tuple(each.name for each in PASSES)
_LISTED = 40
_FLAWS = 3
_DONE = "[done]"


class Terms(NamedTuple):
    """What is the same in every refinement of a run."""

    rules: Rules
    model: ModelSettings
    turns: int
    seed: int
    demonstration: str = ""
    vetoes: tuple[Veto, ...] = ()
    checks: ChecksSettings = ChecksSettings()
    passes: tuple[str, ...] = _NAMES


class Refinement:
    def __init__(self, brief: Refining, window: Sequence[Step], draft: Draft, terms: Terms) -> None:
        self._brief = brief
        self._window = window
        self._draft = draft
        self._terms = terms
        self._terse = terms.model.terse
        self._passes = [each for each in PASSES if each.name in terms.passes]
        self._done: list[Passed] = []

    async def run(self) -> list[Passed]:
        """Each pass sees the edits of those before it. One that fails loses only its own."""
        draft, brief = self._draft, self._brief
        site = Site(f"refine/{brief.round}", "refiner", brief.last, self._terms.seed)
        for each in self._passes:
            before = draft.harness
            passed = await once(
                draft.clerk, (site / each.name).at, partial(self._pass, each, site / each.name)
            )
            draft.harness = before.apply(passed.edits)
            self._done.append(passed)
        return self._done

    async def _pass(self, this: Pass, site: Site, at: str) -> Passed:
        try:
            edits, summary = await self._converse(this, site)
        except (RefusedError, _FlawedError) as error:
            return Passed(at=at, name=this.name, error=str(error))
        return Passed(at=at, name=this.name, edits=edits, summary=shorten(summary, 600))

    async def _converse(self, this: Pass, site: Site) -> tuple[tuple[Edit, ...], str]:
        """The pass ends with the first reply that has no call, or that says it is the last."""
        draft, terse = self._draft, self._terse
        ablated = [each.tool for each in PASSES if each not in self._passes]
        tools = [this.tool] if terse else [tool for tool in TOOLS if tool not in ablated]
        toolbox = Toolbox(draft, tools, self._terms.rules, terse=terse)
        conversation, before, flaws = Conversation(), draft.harness, 0
        edits: list[Edit] = []
        turns = 1 if terse else self._terms.turns
        for turn in range(1, turns + 1):
            here = site / turn
            if conversation.last is None or conversation.last.flaw:
                prompt = partial(self._prompt, this, toolbox, conversation)
                conversation.add(await once(draft.clerk, (here / "prompt").at, prompt))
            replied, calls = await toolbox.turn(conversation.request(seed=here.seed, must_call=terse), here)
            conversation.add(replied, *calls)
            edits += (edit for called in calls for edit in called.outcome.drafted)
            reply = replied.reply
            if reply.message.text.endswith(_DONE) and all(called.outcome.ok for called in calls):
                break
            # Saying nothing is how some models say that they are done.
            if reply.flaw in (None, "empty") and not reply.message.calls:
                break
            flaws += reply.flaw is not None
            if reply.flaw == "overflow":
                raise _FlawedError("the request was too long for the model")
            if flaws == min(_FLAWS, turns):
                raise _FlawedError(f"the model's reply was {reply.flaw}")
        return net(before, edits), reply.message.text.removesuffix(_DONE)

    async def _prompt(
        self, this: Pass, toolbox: Toolbox[Draft], conversation: Conversation, at: str
    ) -> Prompted:
        if conversation.last:
            text = render(__package__, "flaw", terse=False, last=conversation.last)
            return Prompted(at=at, role="refiner", message=User(text=text))
        terms, harness = self._terms, self._draft.harness
        system = self._render(
            "system",
            demonstration=terms.demonstration,
            tools=terms.rules.offered,
            limits=terms.rules.limits,
        )
        task = self._render(
            "pass",
            this=this,
            number=self._passes.index(this) + 1,
            passes=len(self._passes),
            turns=terms.turns,
            done=self._done,
            harness=harness,
            listed={each.kind: self._listed(each.kind) for each in PASSES[1:]},
            uses={use.key: use for use in self._brief.uses},
            bodies=self._failing(this.kind),
        )
        # The evidence comes first, so that the four passes share a prefix.
        message = User(text=f"{self._evidence}\n\n{task}")
        return Prompted(
            at=at, role="refiner", opening=Opening(system=system, tools=toolbox.specs), message=message
        )

    @cached_property
    def _evidence(self) -> str:
        steps = recount_within(self._window, self._terms.model.context_tokens)
        presses = sum(len(step.inputs) for step in self._window)
        return self._render("evidence", brief=self._brief, steps=steps, presses=presses)

    def _failing(self, kind: Kind) -> dict[str, str]:
        """The whole text of entries that failed in the window and are not mended, as far as room allows."""
        unmended = {use.key for use in self._brief.uses if use.errors}
        failed = (
            call.outcome.used for step in reversed(self._window) for call in step.calls if not call.outcome.ok
        )
        room, bodies = self._terms.model.context_tokens, {}
        for key in dict.fromkeys(failed):
            entry = self._draft.harness.shelf(kind).get(key.id) if key and key.kind == kind else None
            if entry and key in unmended and len(entry.body) <= room:
                bodies[entry.id], room = entry.body, room - len(entry.body)
        return bodies

    def _listed(self, kind: Kind) -> list[Keyed]:
        words = [
            *(failure.subject for failure in self._brief.failures),
            *(s.place.location for s in self._window),
        ]
        return self._draft.index(kind).choose(self._draft.harness, " ".join(words), _LISTED)

    def _render(self, name: str, **values: object) -> str:
        spec, checks = self._terms.rules.spec, self._terms.checks
        return render(__package__, name, terse=self._terse, spec=spec, checks=checks, **values)


class _FlawedError(Exception):
    pass
