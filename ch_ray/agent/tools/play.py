"""Tools that act on the game and look at it."""

import json
from collections.abc import Sequence
from typing import ClassVar, cast

from pydantic import Field

from ch_ray.agent.actions import read_buttons
from ch_ray.agent.protocols import Site
from ch_ray.agent.recap import inputs_text, place_text
from ch_ray.agent.seat import Seat
from ch_ray.agent.tools.base import BadCallError, Rules, Tool
from ch_ray.journal.events import Outcome
from ch_ray.values import JsonObject, Strings, shorten

_DIRECTIONS = {"UP", "DOWN", "LEFT", "RIGHT"}


class PressButtons(Tool[Seat]):
    name: ClassVar[str] = "press_buttons"
    buttons: Strings = Field(description="In order.")

    @classmethod
    def parameters(cls, rules: Rules) -> JsonObject:
        schema = super().parameters(rules)
        buttons = cast("dict[str, JsonObject]", schema["properties"])["buttons"]
        buttons["items"] = {"type": "string", "enum": [*rules.spec.actions]}
        return schema

    def actions(self, rules: Rules) -> Sequence[str]:
        return read_buttons(self.buttons, rules)

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        return await _take(desk, "Pressed", self.actions(rules))


class Act(Tool[Seat]):
    name: ClassVar[str] = "act"
    action: str

    def actions(self, rules: Rules) -> Sequence[str]:
        return [self.action]

    @classmethod
    def parameters(cls, rules: Rules) -> JsonObject:
        schema = super().parameters(rules)
        cast("dict[str, JsonObject]", schema["properties"])["action"] |= rules.spec.action_schema
        return schema

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        outcome = await _take(desk, "Took", [self.action])
        # A reply may hold several actions, and the next observation has the feedback of the last alone.
        state = (await desk.world.look(False)).state
        feedback, refused = state.get("feedback", ""), bool(state.get("refused"))
        text = f"Error: {feedback} It cost an action." if refused else f"{outcome.text} {feedback}".strip()
        return outcome.model_copy(update={"text": text, "ok": not refused})


async def _take(seat: Seat, verb: str, actions: Sequence[str]) -> Outcome:
    played, refusal, pages = await seat.world.act(actions)
    if not played.inputs:
        raise BadCallError(refusal)
    text = f"{verb} {shorten(inputs_text(played.inputs), 300)}."
    if played.path:
        text += f" Now at {place_text(played.path[-1])}."
    elif seat.ledger.place.x is not None and not pages and _DIRECTIONS.issuperset(played.inputs):
        text += " You did not move."
    if pages:
        text += f" On the way, the screen said: {' | '.join(pages)}"
    if refusal:
        text += f" The rest were refused: {refusal}"
    return Outcome(text=text, ok=not refusal, played=played)


class GetGameState(Tool[Seat]):
    name: ClassVar[str] = "get_game_state"

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        observation = await desk.world.look(False)
        return Outcome(text=json.dumps({"success": True, **observation.state}, ensure_ascii=False))


class GetMapData(Tool[Seat]):
    name: ClassVar[str] = "get_map_data"

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        observation = await desk.world.look(False)
        if observation.map is None:
            raise BadCallError("There is no map on this screen. get_game_state says what there is.")
        return Outcome(text=json.dumps({"success": True, **observation.map}, ensure_ascii=False))
