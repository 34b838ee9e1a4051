"""Declares tools to a model, and answers its calls. No call is ignored, and none is guessed at."""

from collections.abc import Iterable
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Generic, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import from_json

from ch_ray.agent.modules.counsel import Counsel
from ch_ray.agent.protocols import Desk, Site, once
from ch_ray.agent.templates import render
from ch_ray.agent.tools import consulting, delegation, entries, history, objectives, play, scripts
from ch_ray.agent.tools.base import BadCallError, Rules, Tool
from ch_ray.journal.events import Called, Outcome, Replied
from ch_ray.journal.said import Said
from ch_ray.models.protocol import Call, Request, ToolSpec
from ch_ray.values import JsonObject, explain, nearest, shorten

D = TypeVar("D", bound=Desk)

_ALL: tuple[type[Tool[Any]], ...] = (
    play.PressButtons,
    play.Act,
    play.GetGameState,
    play.GetMapData,
    scripts.RunSkill,
    scripts.RunCode,
    consulting.CallModule,
    delegation.ExecuteCustomSubagent,
    entries.ProcessSkill,
    entries.ProcessMemory,
    entries.ProcessSubagent,
    entries.ProcessPrompt,
    history.ProcessTrajectoryHistory,
    objectives.ReplanObjectives,
    objectives.CompleteDirectObjective,
)
TOOLS = {tool.name: tool for tool in _ALL}


class Toolbox(Generic[D]):
    def __init__(
        self, desk: D, names: Iterable[str], rules: Rules, *, terse: bool, counsel: Counsel | None = None
    ) -> None:
        """With `counsel`, modules see each call first, and may withhold it."""
        self._counsel = counsel
        self._desk = desk
        self._tools: dict[str, type[Tool[D]]] = {name: TOOLS[name] for name in names}
        self._rules = rules
        self._terse = terse

    @cached_property
    def specs(self) -> tuple[ToolSpec, ...]:
        return declare(self._tools, self._rules, terse=self._terse)

    async def turn(self, request: Request, site: Site) -> tuple[Replied, list[Called]]:
        """One reply, and its calls in order."""
        replied = await self._desk.clerk.ask((site / "reply").at, site.role, request)
        calls = enumerate(replied.reply.message.calls)
        return replied, [await self.call(call, site / "call" / index) for index, call in calls]

    async def call(self, call: Call, site: Site) -> Called:
        async def make(at: str) -> Called:
            outcome = await self._answer(call, site)
            # A skill reads its answers as data, and gets them whole.
            seen = outcome if site.role == "skill" else _cut(outcome, self._rules.settings.result_kb)
            return Called(at=at, role=site.role, call=call, outcome=seen)

        called = await once(self._desk.clerk, site.at, make)
        self._desk.take(called.outcome)
        return called

    async def _answer(self, call: Call, site: Site) -> Outcome:
        said: tuple[Said, ...] = ()
        try:
            tool = self._read(call)
            if self._counsel:
                arguments = tool.model_dump(mode="json", exclude_defaults=True)
                said = await self._counsel.screen(tool.name, arguments, tool.actions(self._rules))
            withheld = any(each.withheld for each in said)
            outcome = (
                Outcome(text="", ok=False) if withheld else await tool.run(self._desk, site, self._rules)
            )
        except BadCallError as error:
            outcome = Outcome(text=f"Error: {error}", ok=False)
        if not said:
            return outcome
        text = f"{outcome.text}\n{render(__package__, 'said', terse=self._terse, said=said)}".strip()
        return outcome.model_copy(update={"text": text, "said": said + outcome.said})

    def _read(self, call: Call) -> Tool[D]:
        if (tool := self._tools.get(call.name)) is None:
            raise BadCallError(
                f"{shorten(call.name, 60)!r} is not one of your tools.{nearest(call.name, self._tools)} "
                f"They are: {', '.join(self._tools) or 'none'}."
            )
        takes = f"{tool.name} takes {', '.join(reversed(tool.model_fields))}."
        try:
            arguments = from_json(call.arguments.strip() or "{}", allow_inf_nan=False)
        except ValueError as error:
            raise BadCallError(f"The arguments are not valid JSON: {error}. {takes}") from None
        if not isinstance(arguments, dict | None):
            raise BadCallError(f"The arguments must be one JSON object. {takes}")
        try:
            given = {key: value for key, value in (arguments or {}).items() if value is not None}
            return tool.model_validate(given)
        except ValidationError as error:
            raise BadCallError(f"{explain(error)}. {takes}") from None


def declare(names: Iterable[str], rules: Rules, *, terse: bool) -> tuple[ToolSpec, ...]:
    def spec(name: str) -> ToolSpec:
        if terse:
            return ToolSpec(name=name, **_terse(name, rules))
        description = " ".join(_declarations("tools.yaml")[name].split())
        return ToolSpec(name=name, description=description, parameters=TOOLS[name].parameters(rules))

    return tuple(map(spec, names))


@cache
def _declarations(file: str) -> dict[str, Any]:
    return dict(yaml.safe_load((files("ch_ray.agent") / "prompts" / file).read_text("utf-8")))


def _terse(name: str, rules: Rules) -> dict[str, Any]:
    """A part of the tool that a small model can fill in."""
    tool = _declarations("tools.terse.yaml")[name]
    fields = tool.get("fields", {})
    if name == play.PressButtons.name:
        fields = {"buttons": fields["buttons"] | {"items": {"type": "string", "enum": [*rules.spec.actions]}}}
    if name == play.Act.name and rules.spec.action_schema:
        fields = {"action": {"type": "string", **rules.spec.action_schema}}
    parameters: JsonObject = {"type": "object", "properties": fields, "required": [*fields]}
    examples: JsonObject = {"examples": [tool["example"]]} if "example" in tool else {}
    return {"description": tool["description"], "parameters": parameters | examples}


def _cut(outcome: Outcome, limit_kb: int) -> Outcome:
    text = outcome.text.encode()
    if len(text) <= limit_kb * 1024:
        return outcome
    note = f"\n[Cut: the result has {len(text):,} bytes, over the limit of {limit_kb} KB (agent.result_kb).]"
    kept = text[: limit_kb * 1024 - len(note)].decode(errors="ignore")
    return outcome.model_copy(update={"text": kept + note})
