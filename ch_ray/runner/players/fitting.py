"""Gives the agent as much harness as it has shown that it can use, and journals each change."""

from dataclasses import replace

from ch_ray.agent.agent import Agent
from ch_ray.agent.protocols import Site
from ch_ray.agent.settings import ToolName
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.protocol import Observation
from ch_ray.errors import UsageError
from ch_ray.harness.edits import Commit, Edit, Version
from ch_ray.harness.entries import Keyed, Prompt
from ch_ray.harness.shipped import Start, shipped
from ch_ray.harness.store import Store
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Fitted, Objective
from ch_ray.refiner.fit import Assessor, Fit, tools_at
from ch_ray.runner.landing import land_what_fits
from ch_ray.runner.settings import RunSettings


class Fitting:
    """A `Player`: the agent, with the tools of its present level. Raises `UsageError`."""

    def __init__(self, agent: Agent, store: Store, rules: Rules, settings: RunSettings) -> None:
        self._agent = agent
        self._store = store
        self._rules = rules
        self._assessor = Assessor(
            agent.ledger, settings.refiner, settings.agent.tools, settings.refiner_model.terse
        )
        self._expert = _expert(settings) if settings.refiner.fit.ceiling == "expert" else Start(Harness(), ())
        self._tools: tuple[ToolName, ...] = settings.agent.tools

    async def step(self, site: Site, observation: Observation) -> None:
        ledger, at = self._agent.ledger, (site / "fit").at
        begun = ledger.recall(at) or ledger.recall((site / "prompt").at)
        if not begun and (fit := self._assessor.change()):
            await self._agent.clerk.record(await self._fitted(at, fit))
        if (tools := tools_at(self._assessor.present.level, self._rules.settings.tools)) != self._tools:
            self._tools, settings = tools, self._rules.settings.model_copy(update={"tools": tools})
            self._agent.follow(replace(self._rules, settings=settings))
        await self._agent.step(site, observation)

    async def _fitted(self, at: str, fit: Fit) -> Fitted:
        ledger = self._agent.ledger
        promoted = fit.level == "expert" and all(each.level != "expert" for each in ledger.fitness.changes)
        goals = self._expert.objectives if promoted and not ledger.objectives else ()
        return Fitted(
            at=at,
            step=ledger.steps,
            tools=tools_at(fit.level, self._rules.settings.tools),
            version=await self._add_expert(fit.reason) if promoted else None,
            objectives=tuple(Objective(text=text, since=ledger.steps + 1) for text in goals),
            **fit._asdict(),
        )

    async def _add_expert(self, reason: str) -> Version | None:
        """Beside what the run has made, which stays as it is."""
        ledger, harness = self._agent.ledger, self._agent.harness
        edits = [Edit.put(entry, reason) for entry in self._expert.harness if isinstance(entry, Keyed)]
        edits = [edit for edit in edits if not harness.get(edit.key)]
        if (playbook := self._expert.harness.prompt) not in harness.prompt:
            edits.append(Edit.put(Prompt(text=f"{harness.prompt.rstrip()}\n\n{playbook}"), reason))
        commit = Commit(
            base=ledger.lineage.number, edits=tuple(edits), author="checks", step=ledger.steps, reason=reason
        )
        return await land_what_fits(commit, ledger, self._store, [])


def _expert(settings: RunSettings) -> Start:
    if settings.harness.frozen or "run_skill" not in settings.agent.tools:
        raise UsageError(
            "refiner.fit.ceiling=expert needs a harness that is not frozen, and run_skill among agent.tools. "
            "Give it those, or use refiner.fit.ceiling=full."
        )
    try:
        return shipped("expert", settings.played)
    except UsageError:
        raise UsageError(
            f"{settings.played} has no expert's bundle to give. Use refiner.fit.ceiling=full."
        ) from None
