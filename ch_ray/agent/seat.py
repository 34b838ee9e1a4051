"""What the tools of a playing agent work on: a desk, and the game besides."""

from typing import Protocol

from ch_ray.agent.modules.counsel import Counsel
from ch_ray.agent.protocols import Desk, Site, World
from ch_ray.harness.entries import Subagent
from ch_ray.journal.events import Outcome, Played
from ch_ray.journal.ledger import Ledger
from ch_ray.sandbox.protocol import Script, Verdict


class Seat(Desk, Protocol):
    @property
    def world(self) -> World: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def counsel(self) -> Counsel: ...

    async def run_skill(self, script: Script, site: Site) -> tuple[Verdict, Played]: ...

    async def delegate(self, subagent: Subagent, directive: str, site: Site) -> Outcome: ...
