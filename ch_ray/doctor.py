"""Tries each thing that a run needs, for real."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ch_ray.envs.catalog import is_title, open_environment, task_maker
from ch_ray.envs.files import NOTHING_KEPT
from ch_ray.envs.games.faults import reading
from ch_ray.envs.games.opening import unreadable
from ch_ray.envs.protocol import Restorable
from ch_ray.envs.tasks.conformance import check_task
from ch_ray.errors import RunError
from ch_ray.models.catalog import fetch_model, open_model
from ch_ray.models.endpoint import locate
from ch_ray.models.protocol import OutageError, Reply, Request, User
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.kept import Opening
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.vetting import first_look, vet
from ch_ray.sandbox.protocol import Script
from ch_ray.sandbox.sandbox import Sandbox

_SECONDS = 60


class Finding(NamedTuple):
    name: str
    words: str
    exit_status: int = 0
    details: tuple[str, ...] = ()


def examine(settings: RunSettings) -> Iterator[Finding]:
    """A model that lacks its key is not called."""
    yield _find("sandbox", partial(_sandbox, settings))
    name, attempt = ("task", _task) if settings.task else ("emulator", _game)
    yield (game := _find(name, partial(attempt, settings)))
    if is_title(settings) and not game.exit_status:
        report = vet(Opening(settings, None, NOTHING_KEPT))
        yield Finding("map", report.failure or report.summary, 1 if report.failure else 0, report.lines)
    for model in settings.models:
        yield (key := _find("key", partial(_key, model)))
        if not key.exit_status:
            yield _find("model", partial(_model, model))


def _find(name: str, attempt: Callable[[], str]) -> Finding:
    try:
        return Finding(name, attempt())
    except RunError as error:
        return Finding(name, str(error), error.exit_status)
    except OutageError as outage:
        return Finding(name, f"{outage}. Check model.base_url, or try later.", 1)


def _sandbox(settings: RunSettings) -> str:
    with closing(Sandbox(settings.sandbox)) as sandbox:
        verdict = sandbox.run(Script(name="doctor", code="result = 6 * 7", args={}, seed=0), {})
    if verdict.result != 42:
        raise RunError(f"A script that only multiplies failed: {verdict.error}")
    if settings.sandbox.unconfined:
        return "a script ran, with all your own rights (sandbox.unconfined)"
    return "a script ran, and files, sockets and processes were refused"


def _task(settings: RunSettings) -> str:
    return check_task(task_maker(settings), settings.seed)


def _game(settings: RunSettings) -> str:
    game = (opened := open_environment(settings)).environment
    with reading(*unreadable(settings)), closing(game):
        first_look(opened)
        place, before = game.place(), game.state_hash()
        if not (isinstance(game, Restorable) and game.spec.actions):
            return f"{game.spec.name} opened"
        snapshot = game.snapshot()
        game.act(game.spec.actions[0])
        game.restore(snapshot)
        if game.state_hash() != before:
            raise RunError("A snapshot did not restore the game. Install the emulator that ch_ray asks for.")
    return f"{game.spec.name} started in {place.location}, took a press, and restored a snapshot"


def _key(model: ModelSettings) -> str:
    if model.provider in ("local", "relay"):
        return f"{model.name} needs none"
    endpoint = locate(model)
    if endpoint.project:
        return f"Google Cloud's default credentials will be used for {endpoint.project}"
    return (
        f"{endpoint.key_variable} is set"
        if endpoint.has_key
        else f"none is set, or needed at {endpoint.host}"
    )


def _model(settings: ModelSettings) -> str:
    if settings.provider == "relay":
        return "not called: it is whoever answers `ch relay`"
    fetch_model(settings)
    # A server's model may think first, and the cap counts that.
    most = min(settings.max_output_tokens, 16 if settings.provider == "local" else 2048)
    brief = {"max_output_tokens": most, "timeout_seconds": min(settings.timeout_seconds, _SECONDS)}
    reply, seconds = asyncio.run(_ask(settings.model_copy(update=brief)))
    if reply.flaw not in (None, "truncated"):
        raise RunError(f"{settings.name} was reached, but its reply to a greeting was {reply.flaw}.")
    tokens = reply.usage.input + reply.usage.output
    return f"{reply.model or settings.name} answered in {seconds:.1f} s: {tokens} tokens, ${reply.usd:.5f}"


async def _ask(settings: ModelSettings) -> tuple[Reply, float]:
    model, began = open_model(settings), time.monotonic()
    try:
        reply = await model.reply(Request(system="Answer in one word.", messages=(User(text="Say hello."),)))
    finally:
        await model.close()
    return reply, time.monotonic() - began
