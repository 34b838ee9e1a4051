"""Tools that run model-written code."""

import json
from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import from_json

from ch_ray.agent.protocols import Desk, Site
from ch_ray.agent.recap import place_text
from ch_ray.agent.seat import Seat
from ch_ray.agent.tools.base import BadCallError, Rules, Tool
from ch_ray.agent.tools.lookup import find
from ch_ray.harness.edits import Key
from ch_ray.harness.interface import misfit
from ch_ray.journal.events import Outcome, Played
from ch_ray.sandbox.protocol import Script, Verdict
from ch_ray.values import Json, JsonObject


def _whole(value: Json) -> Json:
    """Some providers send every number as a float, and `grid[5.0]` raises."""
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _decoded(value: object) -> object:
    return from_json(value.strip() or "{}", allow_inf_nan=False) if isinstance(value, str) else value


Args = Annotated[JsonObject, BeforeValidator(_decoded), AfterValidator(_whole)]


class RunSkill(Tool[Seat]):
    name: ClassVar[str] = "run_skill"
    skill_id: str
    args: Args = Field({}, description="The skill reads these as `args`.")

    def actions(self, rules: Rules) -> Sequence[str]:
        return ()

    async def run(self, desk: Seat, site: Site, rules: Rules) -> Outcome:
        skill = find(desk.harness.skills, self.skill_id, "skill")
        used = Key("skill", skill.id)
        if not skill.code.strip():
            return Outcome(
                text=f"Skill {skill.id} has no code to run. Its advice: {skill.description}", used=used
            )
        if fault := misfit(skill.takes, self.args):
            raise BadCallError(f"Skill {skill.id} was not run: in its args, {fault}.")
        script = Script(name=skill.id, code=skill.code, args=self.args, seed=site.seed)
        verdict, played = await desk.run_skill(script, site)
        text = _report(f"Skill {skill.id}", verdict, played)
        inner = () if verdict.error else tuple(Key("skill", name) for name in verdict.called)
        return Outcome(text=text, ok=verdict.error is None, used=used, inner=inner, played=played)


class RunCode(Tool[Desk]):
    name: ClassVar[str] = "run_code"
    code: str
    args: Args = Field({}, description="The code reads these as `args`.")

    async def run(self, desk: Desk, site: Site, rules: Rules) -> Outcome:
        verdict = await desk.run_code(Script(name="code", code=self.code, args=self.args, seed=site.seed))
        return Outcome(text=_report("The code", verdict, None), ok=verdict.error is None)


def _report(subject: str, verdict: Verdict, played: Played | None) -> str:
    # What matters most comes first, since a long result is cut at its end.
    head = f"{subject} {'failed' if verdict.error else 'ended'}"
    if played:
        head += f" after {len(played.inputs)} presses"
        head += f", at {place_text(played.path[-1])}" if played.path else ""
    lines = [f"Error: {head}.\n{verdict.error}" if verdict.error else f"{head}."]
    if (verdict.result, verdict.output, verdict.error) == (None, "", None) and not (played and played.inputs):
        lines.append(
            "It set no `result` and did nothing. It is run from the top: no function is called for it."
        )
    if verdict.result is not None:
        lines.append(f"result = {json.dumps(verdict.result, ensure_ascii=False)}")
    if verdict.output:
        lines.append(f"It printed:\n{verdict.output}")
    return "\n".join(lines)
