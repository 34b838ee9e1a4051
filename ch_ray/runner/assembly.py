"""Puts a run's parts at their posts, brings them to where the journal stands, and wires them together."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from typing import cast

from ch_ray.agent.agent import Agent
from ch_ray.agent.modules.examination import Examiner
from ch_ray.agent.protocols import Acted, Relay
from ch_ray.envs.own_code import own_code_version
from ch_ray.envs.protocol import Observation
from ch_ray.harness.store import HarnessStore, Store
from ch_ray.journal.events import FORMAT, Played, Started
from ch_ray.runner.beginning import Beginning, begin
from ch_ray.runner.book import Book
from ch_ray.runner.casting import cast_models
from ch_ray.runner.checkpoints import restore_game
from ch_ray.runner.checks.wiring import Checks, place_trials
from ch_ray.runner.clerk import RunClerk
from ch_ray.runner.coaching import UNCOACHED, Coaching, Player
from ch_ray.runner.continuity import ROM, code_version
from ch_ray.runner.crew import Crew
from ch_ray.runner.gate import Gate
from ch_ray.runner.kept import opening
from ch_ray.runner.limits import Clock
from ch_ray.runner.lookahead import Lookahead
from ch_ray.runner.players.chance import RandomPlayer
from ch_ray.runner.players.fitting import Fitting
from ch_ray.runner.players.rollouts import Rollouts
from ch_ray.runner.refining import place_refinery
from ch_ray.runner.routed import routing_calls
from ch_ray.runner.runner import Runner
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.sharing import Share
from ch_ray.runner.stage import Setup, Stage
from ch_ray.runner.visitor import Visitor
from ch_ray.runner.weights import go_live, weights_in_force
from ch_ray.sandbox.protocol import Script, Verdict


async def assemble(
    settings: RunSettings, book: Book, crew: Crew, stack: AsyncExitStack, coaching: Coaching = UNCOACHED
) -> tuple[Runner, RunClerk]:
    """All that needs closing goes on the stack. Nothing is journalled until every part is ready."""
    ledger, enter = book.ledger, stack.enter_async_context
    first = None if ledger.starts else await asyncio.to_thread(begin, settings, book.folder)
    if first and coaching.harness:
        first = first._replace(version=coaching.harness)
    versions = [first.version] if first else ledger.lineage.versions
    start = await book.folder.slow_io(opening, book.folder, ledger, settings)
    stage = await enter(crew.place("Emulator", Stage, start.settings, start.rom, start.kept))
    lineages = crew.commons.lineages if settings.harness.share else None
    if share := Share(lineages, book, settings.harness) if lineages else None:
        await share.join(list(versions))
    store: Store = share or await enter(
        crew.place("HarnessStore", HarnessStore, list(versions), settings.harness)
    )
    weights = coaching.weights or await weights_in_force(book, stack)
    models = (
        dict.fromkeys(settings.roles, coaching.model)
        if coaching.model
        else await cast_models(settings, book.folder, crew, stack, weights.adapter if weights else None)
    )
    store = Examiner(store, settings.sandbox, settings.agent)
    setup, state_hash = await stage.setup(), await restore_game(book, stage)
    # To look at a task may be slow, or change it.
    stage = cast("Stage", Lookahead(stage)) if setup.spec.kind == "game" else stage

    rules, clock = settings.rules(setup.spec), Clock(ledger.seconds)
    clerk = RunClerk(book, store, models, settings, clock, Gate(crew.commons, book, settings))
    trials = await place_trials(start, ledger, clerk, stage, rules, crew, stack)
    checks = Checks(settings, ledger, clerk, store, rules, trials)
    agent = Agent(ledger, clerk, _World(stage, crew), checks.propose, rules, settings.model)
    stack.push_async_callback(agent.counsel.close)
    demonstration = (first or ledger.starts[0]).demonstration
    refinery = (
        await place_refinery(checks, clerk, demonstration, crew, stack) if settings.refiner.enabled else None
    )
    coached = await coaching.player(agent, start, stack) if coaching.player else agent
    player = await _player(coached, agent, book, stage, checks)

    await book.folder.io(_start, book, settings, setup, state_hash, first)
    # Whoever is asked for the first reply may at once look for the run.
    await book.share()
    if weights:
        go_live(book, weights)
    clock.forgive(clock.seconds - ledger.seconds)
    runner = Runner(settings, book, clock, stage, store, player, refinery, share, coaching, checks.watcher)
    return runner, clerk


async def _player(player: Player, agent: Agent, book: Book, stage: Stage, checks: Checks) -> Player:
    """The one given, unless the settings name another or put something round it."""
    settings = checks.settings
    if settings.player == "random":
        player = RandomPlayer(agent, checks.rules.spec)
    elif settings.player in ("person", "mcp"):
        player = await book.folder.io(Visitor, agent, book)
    elif settings.refiner.fit.enabled and player is agent:
        player = Fitting(agent, checks.store, checks.rules, settings)
    if settings.refiner.enabled and settings.refiner.method == "gepa":
        return Rollouts(player, book.ledger, agent.clerk, stage, settings.refiner)
    return player


def _start(book: Book, settings: RunSettings, setup: Setup, state_hash: str, first: Beginning | None) -> None:
    if setup.rom and book.folder.get(ROM) != setup.rom:
        book.folder.put(ROM, setup.rom)
        book.folder.sync(ROM)
    started = Started(
        at=f"start/{book.epoch}",
        format=FORMAT,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        code=code_version(),
        own_code=own_code_version(settings),
        settings=settings.model_dump(mode="json", exclude={"out"}),
        spec=setup.spec,
        milestones=setup.milestones,
        rom_hash=setup.rom_hash,
        warnings=setup.warnings,
        state_hash=state_hash,
        **(first._asdict() if first else {}),
    )
    book.write(started)
    for call in routing_calls(book.folder) if first and settings.bootstrap else ():
        book.write(call)


class _World:
    """As much of the stage as a player may reach."""

    def __init__(self, stage: Stage, crew: Crew) -> None:
        self._stage = stage
        self._crew = crew

    async def look(self, frame: bool) -> Observation:
        return await self._stage.look(frame)

    async def is_over(self) -> bool:
        return await self._stage.is_over()

    async def act(self, actions: Sequence[str]) -> Acted:
        return await self._stage.act(actions)

    async def run(self, script: Script, relay: Relay | None) -> tuple[Verdict, Played]:
        if relay is None:
            return await self._stage.run(script, None)
        with self._crew.lend(relay) as lent:
            return await self._stage.run(script, lent)
