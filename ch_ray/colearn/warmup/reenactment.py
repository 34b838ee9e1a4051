"""A recorded run played again by the student's own agent, with no model, to learn what it would be sent."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from ch_ray.agent.agent import Agent
from ch_ray.agent.protocols import Site
from ch_ray.agent.toolbox import Toolbox
from ch_ray.colearn.warmup.quality import reasoning_in
from ch_ray.harness.edits import Commit, Version
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Called, Event, Observed, Replied, Role, Started, Stepped
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.steps import Step
from ch_ray.models.history import identify
from ch_ray.models.protocol import Assistant, Call, Reply, Request
from ch_ray.runner.beginning import begin
from ch_ray.runner.kept import Opening
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.stage import Stage
from ch_ray.values import JsonObject

_RUN_CODE = ("run_skill", "run_code", "execute_custom_subagent", "call_module")


class DivergedError(Exception):
    """The game no longer does what the journal says that it did."""


class Turn(NamedTuple):
    request: Request
    reply: Assistant


class _Notebook:
    """A `Clerk` whose journal is in memory."""

    def __init__(self) -> None:
        self.ledger = Ledger()

    async def ask(self, at: str, role: Role, request: Request) -> Replied:
        raise NotImplementedError("every reply comes from the recording")

    async def recall(self, at: str) -> Event | None:
        return self.ledger.recall(at)

    async def record(self, event: Event) -> None:
        self.ledger.apply(event)

    async def history(self, first: int, last: int) -> list[Step]:
        return [step for step in self.ledger.recent if first <= step.number <= last]


class Understudy:
    """Takes each recorded call with the student's tools, one call a step."""

    def __init__(self, stage: Stage, start: Started, settings: RunSettings, *, same_tools: bool) -> None:
        self._stage = stage
        self._settings = settings
        self._same_tools = same_tools
        self._rules = settings.rules(start.spec)
        notebook = _Notebook()
        self._ledger = notebook.ledger
        self._ledger.apply(start.model_copy(update=begin(settings)._asdict()))
        self.agent = Agent(self._ledger, notebook, stage, self._propose, self._rules, settings.model)
        # With no modules to withhold a call, since the game must go the way that it went.
        self._tools = Toolbox(self.agent, self._rules.offered, self._rules, terse=settings.model.terse)

    async def follow(self, step: Step, harness: Harness) -> list[Turn]:
        """`harness` is the recorded player's. Raises `DivergedError`."""
        turns: list[Turn | None] = []
        for called in step.own_calls:
            inputs = _inputs_of(called, step)
            if self._has_skill(called, harness):
                turns.append(await self._take(called.call, step.text, recorded=called))
            elif inputs:
                why = reasoning_in(called.call) or step.text
                turns += [await self._take(call) for call in self._acting(inputs, why)]
            elif self._offers(called.call.name) and called.call.name not in _RUN_CODE:
                turns.append(await self._take(called.call, step.text))
        hashes = [
            each.outcome.played.state_hash
            for each in step.calls
            if each.outcome.played and each.outcome.played.inputs
        ]
        if hashes and hashes[-1] != self._ledger.state_hash:
            raise DivergedError
        return [turn for turn in turns if turn]

    async def _take(self, call: Call, text: str = "", recorded: Called | None = None) -> Turn | None:
        """One step. None if the call failed here."""
        ledger, stage, number = self._ledger, self._stage, self._ledger.steps + 1
        site = Site(f"step/{number}", "agent", number, 0)
        observation = await stage.look(self._settings.model.vision)
        seen = observation.model_dump(include={"place", "text", "screen_text", "landmarks", "frame"})
        ledger.apply(Observed(at=(site / "observed").at, step=number, **seen))
        await self.agent.prompt(site, observation, recap=True)
        request = ledger.conversation.request(seed=0, must_call=True)
        if text and not reasoning_in(call) and "reasoning" in self._fields(call.name):
            arguments = {"reasoning": text} | json.loads(call.arguments or "{}")
            call = call.model_copy(update={"arguments": json.dumps(arguments, ensure_ascii=False)})
        reply = Assistant(calls=identify([call], request))
        ledger.apply(Replied(at=(site / "reply").at, role="agent", reply=Reply(message=reply)))
        if recorded and recorded.outcome.played:
            await stage.replay(recorded.outcome.played.inputs)
            ledger.apply(
                called := recorded.model_copy(update={"at": (site / "call").at, "call": reply.calls[0]})
            )
        else:
            called = await self._tools.call(reply.calls[0], site / "call")
        standing = await stage.standing(len(ledger.episodes.ended))
        await stage.turn_over()
        ledger.apply(Stepped(at=(site / "done").at, step=number, standing=standing, seconds=0))
        return Turn(request, reply) if called.outcome.ok else None

    def _acting(self, inputs: Sequence[str], why: str) -> Iterator[Call]:
        """In as many calls as the student needs for them."""
        game = self._rules.spec.kind == "game"
        name, most = ("press_buttons", self._rules.settings.buttons) if game else ("act", 1)
        match fields := self._fields(name):
            case {"buttons": {"maxItems": int(bound)}}:
                most = min(most, bound)
        for start in range(0, len(inputs), most):
            arguments: JsonObject = {"reasoning": why} if why and "reasoning" in fields else {}
            arguments |= {"buttons": [*inputs[start : start + most]]} if game else {"action": inputs[start]}
            yield Call(id="", name=name, arguments=json.dumps(arguments, ensure_ascii=False))

    def _has_skill(self, called: Called, harness: Harness) -> bool:
        used, own = called.outcome.used, self.agent.harness.skills
        if not (
            used and called.outcome.played and called.call.name == "run_skill" and self._offers("run_skill")
        ):
            return False
        return used.id in own and own[used.id].code == getattr(harness.get(used), "code", None)

    def _offers(self, name: str) -> bool:
        return self._same_tools and name in self._rules.offered

    def _fields(self, name: str) -> JsonObject:
        fields = next(
            (tool.parameters.get("properties") for tool in self._tools.specs if tool.name == name), None
        )
        return fields if isinstance(fields, dict) else {}

    async def _propose(self, commit: Commit) -> Version:
        return self._ledger.lineage.propose(commit, self._settings.harness)


@asynccontextmanager
async def understudy(start: Opening, first: Started, student: RunSettings) -> AsyncIterator[Understudy]:
    """`student` has the recorded run's game. Raises `UsageError`."""
    # The stage runs no code here, and so needs no sandbox.
    bare = student.model_copy(
        update={"agent": student.agent.model_copy(update={"tools": ("press_buttons",)})}
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback((stage := Stage(bare, start.rom, start.kept)).close)
        await stage.turn_over()
        first = first.model_copy(update={"spec": (await stage.setup()).spec})
        same = start.settings.model.terse == student.model.terse
        stack.push_async_callback(
            (study := Understudy(stage, first, student, same_tools=same)).agent.counsel.close
        )
        yield study


def _inputs_of(called: Called, step: Step) -> list[str]:
    """Its own, and those of the sub-agents and skills that it led to."""
    inner = (each for each in step.calls if f"{each.at}/".startswith(f"{called.at}/"))
    return [action for each in inner if each.outcome.played for action in each.outcome.played.inputs]
