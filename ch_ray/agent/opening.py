"""The fixed start of the agent's conversation."""

from ch_ray.agent.modules.pipeline import in_order
from ch_ray.agent.modules.scene import PROVIDED
from ch_ray.agent.templates import render
from ch_ray.agent.tools.base import Rules
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Opening
from ch_ray.models.protocol import ToolSpec


def open_with(
    harness: Harness, rules: Rules, tools: tuple[ToolSpec, ...], *, terse: bool, room: int | None = None
) -> Opening:
    """`room` is for the playbook, in characters."""
    system = render(
        __package__,
        "system",
        terse=terse,
        spec=rules.spec,
        tools=rules.offered,
        limits=rules.limits,
        frozen=rules.frozen,
        stateless=rules.settings.stateless,
        prompt=harness.prompt[:room],
    )
    if harness.modules and rules.settings.modules != "ignore":
        modules = in_order(harness)
        told = render(
            __package__, "modules", terse=terse, modules=modules, settings=rules.settings, provided=PROVIDED
        )
        system = f"{system}\n\n{told}".rstrip()
    return Opening(system=system, tools=tools)
