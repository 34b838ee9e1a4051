"""One call of a sub-agent: a conversation of its own, with its own instructions, tools and turn limit."""

from dataclasses import replace
from functools import partial

from ch_ray.agent.context import RECAP_WIDTH, Context
from ch_ray.agent.protocols import Site, once
from ch_ray.agent.recap import call_text
from ch_ray.agent.seat import Seat
from ch_ray.agent.templates import render
from ch_ray.agent.toolbox import Toolbox
from ch_ray.agent.tools.base import Rules
from ch_ray.harness.edits import Key
from ch_ray.harness.entries import Subagent
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.events import Called, Opening, Outcome, Prompted

_DEFAULT_TOOLS = ("press_buttons", "act", "get_game_state", "get_map_data", "run_skill")
_FLAWS = 3


class Errand:
    def __init__(self, subagent: Subagent, directive: str, context: Context[Seat], rules: Rules) -> None:
        self._subagent = subagent
        self._directive = directive or subagent.directive
        self._context = context
        self._one_step = subagent.handler_type == "one_step"
        self._turns = 1 if self._one_step else min(subagent.max_turns, rules.settings.subagent_turns)
        self._capped = self._turns == rules.settings.subagent_turns
        wanted = _DEFAULT_TOOLS if subagent.available_tools is None else subagent.available_tools
        names = [name for name in rules.offered if name in wanted]
        terse = context.model.terse
        self._toolbox = Toolbox(context.seat, names, rules, terse=terse)
        system = render(
            __package__,
            "subagent",
            terse=terse,
            subagent=subagent,
            spec=rules.spec,
            tools=names,
            limits=rules.limits,
        )
        self._opening = Opening(system=system, tools=self._toolbox.specs)
        self._conversation = Conversation()
        self._calls: list[Called] = []

    async def run(self, site: Site) -> Outcome:
        """It hands back by replying with no call. Its caller gets its report, and not its conversation."""
        site = replace(site, role="subagent", depth=site.depth + 1)
        seat, conversation, flaws = self._context.seat, self._conversation, 0
        for turn in range(1, self._turns + 1):
            here = site / turn
            if await seat.clerk.recall((here / "prompt").at) is None and await seat.world.is_over():
                return self._report("returned, since the run is at its end", "", ok=True)
            conversation.add(await once(seat.clerk, (here / "prompt").at, partial(self._prompt, turn)))
            replied, called = await self._toolbox.turn(
                conversation.request(seed=here.seed, must_call=False), here
            )
            conversation.add(replied, *called)
            self._calls += called
            reply = replied.reply
            # Saying nothing, once it has acted, is how some models say that they are done.
            flawed = reply.flaw is not None and not (reply.flaw == "empty" and self._calls)
            flaws += flawed
            if flaws == _FLAWS or (flawed and self._one_step):
                return self._report(f"gave up, since its reply was {reply.flaw}", "", ok=False)
            if self._one_step or not (called or flawed):
                return self._report(
                    f"returned after {turn} turn{'s' * (turn > 1)}", reply.message.text, ok=True
                )
        limit = "agent.subagent_turns" if self._capped else "its max_turns"
        return self._report(
            f"was stopped at its limit of {turn} turns ({limit})", reply.message.text, ok=False
        )

    async def _prompt(self, turn: int, at: str) -> Prompted:
        context = self._context
        return context.prompt(
            at,
            "subagent",
            self._conversation,
            self._opening,
            await context.seat.world.look(context.model.vision),
            heading=f"Turn {turn} of {self._turns}",
            recap=lambda: self._recent(3 if context.model.terse else context.settings.recap, RECAP_WIDTH),
            directive=self._directive,
        )

    def _recent(self, count: int, width: int) -> str:
        return "\n".join(
            call_text(called, width) for called in self._calls[max(len(self._calls) - count, 0) :]
        )

    def _report(self, ending: str, words: str, *, ok: bool) -> Outcome:
        lines = [f"Sub-agent {self._subagent.id} {ending}."]
        if words:
            lines.append(f"It said: {words}")
        if self._calls:
            lines.append(
                f"Its last calls, of {len(self._calls)}:\n{self._recent(3, 2000 if self._one_step else 200)}"
            )
        return Outcome(text="\n".join(lines), ok=ok, used=Key("subagent", self._subagent.id))
