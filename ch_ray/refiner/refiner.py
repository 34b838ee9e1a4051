"""The Refiner of one run. It knows only the harness and what each brief holds, and hands its edits back."""

import asyncio
import threading
from collections.abc import Sequence
from typing import Protocol

from ch_ray.agent.protocols import Clerk
from ch_ray.agent.skill_api import SkillApi
from ch_ray.harness.edits import Version
from ch_ray.harness.entries import PLURALS
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.search import Index
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Passed, Refining
from ch_ray.journal.steps import Step
from ch_ray.refiner.checks.scrutiny import Examiner, Scrutiny
from ch_ray.refiner.draft import Draft
from ch_ray.refiner.refinement import Refinement, Terms
from ch_ray.sandbox.protocol import Script, Verdict
from ch_ray.sandbox.sandbox import SANDBOXES, leave_sandbox


class Proposer(Protocol):
    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        """The agent may be playing on, so this reads nothing that came after the window."""


class Refiner:
    """The paper's `Proposer`: a model makes four passes."""

    def __init__(
        self, terms: Terms, limits: HarnessSettings, clerk: Clerk, examiner: Examiner | None = None
    ) -> None:
        self._terms = terms
        self._limits = limits
        self._clerk = clerk
        self._examiner = examiner
        self._sandbox = SANDBOXES.enter(terms.rules.limits)
        self._closing = threading.Event()
        self._lineage = Lineage()
        self._indexes = {kind: Index(kind) for kind in PLURALS}

    async def follow(self, versions: Sequence[Version]) -> None:
        for version in versions:
            self._lineage.publish(version)

    async def refine_base(self, brief: Refining, window: Sequence[Step]) -> list[Passed]:
        """Once it has followed the versions up to the brief's."""
        return await self.refine(brief, window, self._lineage.at(brief.base))

    async def refine(self, brief: Refining, window: Sequence[Step], harness: Harness) -> list[Passed]:
        async def run_code(script: Script) -> Verdict:
            # The agent may be playing on, so code sees the game as the window left it.
            api = SkillApi(self._terms.rules, look=lambda _: brief.observation)
            return await asyncio.to_thread(api.run, self._sandbox, script, self._closing)

        terms = self._terms
        cites = terms.model.terse and terms.checks.evidence
        scrutiny = Scrutiny(self._clerk, brief, terms.vetoes, self._examiner, cites)
        draft = Draft(
            harness, self._limits, self._clerk, brief.last, run_code, scrutiny=scrutiny, indexes=self._indexes
        )
        return await Refinement(brief, window, draft, terms).run()

    async def close(self) -> None:
        self._closing.set()
        await asyncio.to_thread(leave_sandbox, self._terms.rules.limits)
