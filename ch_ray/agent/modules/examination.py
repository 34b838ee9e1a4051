"""A module's worked examples are run whenever it is committed, by anyone."""

import asyncio
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

from ch_ray.agent.modules.workshop import ModuleError, Workshop
from ch_ray.agent.settings import AgentSettings
from ch_ray.harness.edits import Commit, Edit, EditError, Version
from ch_ray.harness.entries import Module, syntax_fault
from ch_ray.harness.interface import mismatch
from ch_ray.harness.store import Store
from ch_ray.sandbox.settings import SandboxSettings


def examine(edits: Iterable[Edit], limits: SandboxSettings, settings: AgentSettings) -> None:
    """Raises `EditError` for the first module that fails. Other entries cost nothing."""
    modules = [edit.model_dump_json() for edit in edits if isinstance(edit.entry, Module)]
    if modules:
        _examine(tuple(modules), limits, settings)


@lru_cache(maxsize=16)
def _examine(edits: tuple[str, ...], limits: SandboxSettings, settings: AgentSettings) -> None:
    """A pass is remembered, since every run of a sweep starts from the same bundle."""
    with closing(Workshop(limits, settings)) as workshop:
        for edit in map(Edit.model_validate_json, edits):
            assert isinstance(edit.entry, Module)
            if cause := fault(edit.entry, workshop):
                raise EditError(edit.key, cause)


def fault(module: Module, workshop: Workshop) -> str | None:
    """Why the module may not be committed, in words for its author."""
    if cause := syntax_fault(module.code):
        return f"its code has a {cause}"
    if not any(example.result for example in module.examples):
        return "it needs a worked example, with `args` and the `result` that they must give"
    withheld = set()
    for number, example in enumerate(module.examples, 1):
        if unknown := sorted(set(example.args) - set(module.takes)):
            return f"example {number} has the arg {unknown[0]}, which is not in `takes`"
        # As in play, where every arg that it takes is there.
        nulls = {name: None for name, kind in module.takes.items() if kind == "any" or kind.endswith("?")}
        try:
            result = workshop.run(module, nulls | example.args)
        except ModuleError as error:
            return f"example {number} fails. {str(error).rstrip().removesuffix('.')}"
        if cause := mismatch(example.result, result):
            return f"example {number} fails: {cause}"
        withheld.add(bool(result and result.get("withhold")))
    if module.module_class == "loop" and len(withheld) < 2:
        return "a loop module needs one example that it withholds and one that it lets through"
    return None


@dataclass(frozen=True)
class Examiner:
    """A `Store` that passes on only commits whose modules pass."""

    store: Store
    limits: SandboxSettings
    settings: AgentSettings

    async def propose(self, commit: Commit) -> Version:
        if any(isinstance(edit.entry, Module) for edit in commit.edits):
            await asyncio.to_thread(examine, commit.edits, self.limits, self.settings)
        return await self.store.propose(commit)

    async def publish(self, version: Version) -> None:
        await self.store.publish(version)
