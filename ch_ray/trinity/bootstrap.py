"""`bootstrap=TREE`: the router chooses where a run of any game or task starts."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import stop_reason
from ch_ray.runner.crew import InlineCrew
from ch_ray.runner.routed import Routed
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.stage import Stage
from ch_ray.runner.till import Till
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.explorer import Glimpse
from ch_ray.trinity.router import Router


def read_grown(tree: Folder) -> Archive:
    """Raises `UsageError`."""
    if not (archive := Archive.read(tree)).rounds:
        raise UsageError(f"{tree} has not finished its first scoring, so its router has nothing to go by.")
    return archive


async def route(archive: Archive, settings: RunSettings, run: Folder) -> Routed:
    """Where the tree's router is a model, the run's own is asked: a tree cannot say where requests go.

    The call is kept in the run's folder. Raises `RunError` if there is no valid choice.
    """
    plan, last, crew, till = archive.plan, archive.rounds[-1], InlineCrew(), Till("router")
    async with AsyncExitStack() as stack:
        async with crew.place("Emulator", Stage, settings, None) as stage:
            glimpse = Glimpse((await stage.setup()).spec, await stage.look(True))
        named, asked = settings.model.model_copy(update={"adapter": None}), None
        if plan.settings.router.method == "model" and settings.player == "model":
            await till.open(run, named, settings.outage, crew, stack)
            asked = till, named
        # Each try has its own position, so that the same command asks again after an invalid choice.
        router = Router(archive.tree.candidates, plan.settings.router, asked)
        chosen = await router.route(f"route/{till.spent.calls}", glimpse, last.memory)
    if chosen.node is None:
        refused = till.refusal and f"The router's request was refused. {till.refusal.rstrip('.')}."
        cause = refused or chosen.rationale
        raise RunError(f"bootstrap={archive.folder}: {cause} The same command asks again.")
    return Routed(
        tree=archive.folder.name,
        round=last.number,
        node=chosen.node,
        rationale=chosen.rationale,
        usd=till.usd,
        entries=tuple(archive.holdings[chosen.node].on(plan.harness)),
    )


def route_now(tree: Folder, settings: RunSettings, run: Folder) -> Routed | None:
    """None if the run was asked to stop. It has a thread, since the caller's may have an event loop."""

    async def unless_stopped() -> Routed | None:
        routing = asyncio.create_task(route(archive, settings, run))
        while not routing.done() and await run.io(stop_reason, run) is None:
            await asyncio.wait([routing], timeout=0.2)
        routing.cancel()
        await asyncio.wait([routing])
        return None if routing.cancelled() else routing.result()

    archive = read_grown(tree)
    with ThreadPoolExecutor(1, thread_name_prefix="router") as thread:
        return thread.submit(asyncio.run, unless_stopped()).result()
