"""The Creator writes a world to a design, and repairs it until the host admits it."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias, get_args

from pydantic import BaseModel, Field

from ch_ray.agent.templates import render
from ch_ray.envs.tasks.generated import World, WorldError
from ch_ray.envs.tasks.generated.task import leave_sandbox
from ch_ray.sandbox.sandbox import SANDBOXES
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.trinity.asking import Asker, consult
from ch_ray.trinity.worlds.audit import RefusalError, audit
from ch_ray.trinity.worlds.design import (
    Attempt,
    AuditSettings,
    Check,
    Creation,
    Design,
    Flaw,
    Rule,
    Screening,
    Specimen,
    merge_rules,
    verdict_on,
)
from ch_ray.trinity.worlds.effort import Effort
from ch_ray.trinity.worlds.ladder import Ladder
from ch_ray.values import shorten

Screen: TypeAlias = Callable[[World], Awaitable[Screening]]

_PROMPTS = "ch_ray.trinity.worlds"
_RULES_SHOWN = 25
_LONGEST_LESSON = 300
_TOO_EASY = ("rote", "chance", "too_easy")


class _WriteWorld(BaseModel):
    """Hand in the world, to be audited and played."""

    code: str = Field(description="The whole Python file.")
    lesson: str | None = Field(
        default=None,
        description="After a rejection: one sentence that would spare any other world the same fault.",
    )


class Creator:
    def __init__(
        self, asker: Asker, audit: AuditSettings, sandbox: SandboxSettings, attempts: int, explorer: str
    ) -> None:
        """`attempts` bounds the model's calls for one world. `explorer` is a sentence on who will play."""
        self._asker, self._audit, self._sandbox = asker, audit, sandbox
        self._attempts, self._explorer = attempts, explorer

    async def create(
        self, at: str, design: Design, rules: Sequence[Rule], specimens: Sequence[Specimen], screen: Screen
    ) -> Creation:
        """The same replies and screenings give the same creation. No specimen reaches the model."""
        system = render(_PROMPTS, "creator", terse=False, audit=self._audit, explorer=self._explorer)
        order = render(_PROMPTS, "order", terse=False, design=design, rules=rules[-_RULES_SHOWN:])
        host = _Host(design, specimens, self._audit, self._sandbox, screen)
        admitted = await consult(self._asker, at, system, order, _WriteWorld, host.object_to, self._attempts)
        learnt = merge_rules(rules, host.rules)[len(merge_rules(rules)) :]
        world = host.attempts[-1].world if admitted else None
        return Creation(world=world, attempts=tuple(host.attempts), rules=learnt)


class _Host:
    """Judges the drafts of one world."""

    def __init__(
        self,
        design: Design,
        specimens: Sequence[Specimen],
        settings: AuditSettings,
        limits: SandboxSettings,
        screen: Screen,
    ) -> None:
        self._design, self._specimens, self._screen = design, specimens, screen
        self._settings, self._limits = settings, limits
        self._rejected_for: Check | None = None
        self._screenings: dict[str, Screening] = {}
        self._efforts: dict[str, Effort] = {}
        self.attempts: list[Attempt] = []
        self.rules: list[Rule] = []

    async def object_to(self, draft: _WriteWorld) -> str | None:
        try:
            tried = await self._search(World.read(_unfenced(draft.code)))
        except WorldError as error:
            tried = [Attempt(world=None, check="form", reason=f"It cannot be read: {error}.")]
        self.attempts += tried
        self._learn(draft.lesson, tried)
        if tried[-1].check == "admitted":
            return None
        self._rejected_for = tried[0].check
        return render(_PROMPTS, "rejection", terse=False, tried=tried)

    async def _search(self, draft: World) -> list[Attempt]:
        """The draft, and then other levels of it, since a screening is cheaper than a new draft."""
        ladder, tried = Ladder(draft), list[Attempt]()
        world: World | None = draft
        while world and sum(each.screening is not None for each in tried) <= self._settings.retunes:
            tried.append(last := await self._judge(world, retuned=world != draft))
            if last.check == "admitted":
                break
            if last.check == "technical":
                world = world if [each.check for each in tried].count("technical") == 1 else None
            elif last.check == "too_hard":
                world = ladder.easier()
            else:
                world = ladder.harder() if last.check in _TOO_EASY else ladder.back()
        return tried

    async def _judge(self, world: World, *, retuned: bool) -> Attempt:
        try:
            effort = self._efforts[world.id] = await asyncio.to_thread(self._audit, world, axes=not retuned)
        except RefusalError as refusal:
            return Attempt(world=world, check=refusal.check, reason=str(refusal), retuned=retuned)
        screening = self._screenings.get(world.id) or await self._screen(world)
        if (verdict := verdict_on(screening)) == "technical":
            reason = (
                f"{screening.failures} of {screening.episodes} episodes failed for a technical reason, "
                "which says nothing of how hard it is."
            )
        else:
            self._screenings[world.id] = screening
            reason = f"The player won {screening.wins} of {screening.episodes} episodes, where {effort}."
        return Attempt(world=world, check=verdict, reason=reason, screening=screening, retuned=retuned)

    def _audit(self, world: World, *, axes: bool) -> Effort:
        sandbox = SANDBOXES.enter(self._limits)
        try:
            return audit(world, self._design, self._specimens, self._settings, sandbox, axes=axes)
        finally:
            leave_sandbox(self._limits)

    def _learn(self, lesson: str | None, tried: Sequence[Attempt]) -> None:
        """A lesson becomes a rule only once the repair that came with it has got further."""
        first, last, before = tried[0], tried[-1], self._rejected_for
        if (
            lesson
            and before
            and before != "technical"
            and (last.check == "admitted" or _past(first.check, before))
        ):
            self.rules.append(Rule(text=shorten(lesson, _LONGEST_LESSON), check=before))
        if last.check == "admitted" and last.retuned and last.world and first.check != "technical":
            way = "hard" if first.check == "too_hard" else "easy"
            text = f"A first draft was too {way}. What suited the player: {self._efforts[last.world.id]}."
            self.rules.append(Rule(text=text, check=first.check))


def _past(check: Check, earlier: Check) -> bool:
    """Whether a world that failed this check had passed the earlier one."""
    order = get_args(Flaw)
    return earlier in order and (check not in order or order.index(check) > order.index(earlier))


def _unfenced(code: str) -> str:
    fenced = re.fullmatch(r"```\w*\r?\n(.*)```", code.strip(), re.DOTALL)
    return fenced[1] if fenced else code
