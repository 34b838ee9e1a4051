"""One `vllm serve` on loopback: started when it is needed, and again after a crash."""

import asyncio
import re
import secrets
import socket
import time
from typing import NamedTuple

import httpx2

from ch_ray.errors import RunError
from ch_ray.models.endpoint import Endpoint
from ch_ray.models.vllm.command import Launch
from ch_ray.models.vllm.process import Tethered
from ch_ray.values import shorten

_POLL_SECONDS = 0.25
_HEALTH_SECONDS = 30
_ERROR = re.compile(r"(\b\w+(Error|Exception)|\berror): \S.*")


class _Instance(NamedTuple):
    process: Tethered
    endpoint: Endpoint


class VllmServer:
    """To be used on one event loop. It is reached with a key of its own, and dies with this process."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._starting: asyncio.Task[_Instance] | None = None
        self._crashes = 0
        self._last_crash = ""
        self._turn = asyncio.Lock()

    async def start(self, rank: int = 1) -> Endpoint:
        """Returns once it answers. Raises `RunError` if it does not start, or has crashed too often."""
        async with self._turn:
            if (instance := self._instance) and instance.process.status is not None:
                await self._bury(instance)
            if self._crashes > self._launch.settings.restarts:
                raise RunError(f"vLLM crashed, and model.server.restarts is used up. {self._last_crash}")
            starting = self._starting = self._starting or asyncio.create_task(self._start(rank))
        # The start is everyone's, so one caller's cancellation does not end it.
        return (await asyncio.shield(starting)).endpoint

    def answered(self) -> None:
        """A reply has come, so earlier crashes no longer count, and earlier errors explain no later one."""
        self._crashes = 0
        if instance := self._instance:
            instance.process.skip_log()

    async def examine(self, endpoint: Endpoint) -> str | None:
        """After a failed request: what became of that server, or None if it is well. A sick one is ended."""
        async with self._turn:
            if (instance := self._instance) and instance.endpoint == endpoint:
                if await _is_well(endpoint):
                    return None
                await self._bury(instance)
            return self._last_crash or None

    async def stop(self) -> None:
        """When it returns the GPU is free. `start` may follow."""
        async with self._turn:
            if self._starting:
                self._starting.cancel()
                await asyncio.wait([self._starting])
            if instance := self._instance:
                await instance.process.end()
                instance.process.log.unlink(missing_ok=True)
            self._starting, self._crashes = None, 0

    @property
    def _instance(self) -> _Instance | None:
        task = self._starting
        return (
            task.result() if task and task.done() and not task.cancelled() and not task.exception() else None
        )

    async def _start(self, rank: int) -> _Instance:
        port, key = _free_port(), secrets.token_urlsafe()
        endpoint = Endpoint(
            f"http://127.0.0.1:{port}/v1", official=False, key_variable="VLLM_API_KEY", key=key
        )
        process = Tethered(
            self._launch.words(port, rank), self._launch.environment | {endpoint.key_variable: key}
        )
        deadline = time.monotonic() + self._launch.settings.start_seconds
        try:
            while not await _is_well(endpoint):
                if process.status is not None:
                    raise RunError(
                        f"vLLM ended with status {process.status} as it started. {_words(process)}"
                    )
                if time.monotonic() > deadline:
                    seconds = f"model.server.start_seconds={self._launch.settings.start_seconds:g}"
                    raise RunError(f"vLLM did not answer within {seconds}. {_words(process)}")
                await asyncio.sleep(_POLL_SECONDS)
        except BaseException:
            await process.end()
            raise
        return _Instance(process, endpoint)

    async def _bury(self, instance: _Instance) -> None:
        self._starting, self._last_crash = None, _words(instance.process)
        self._crashes += 1
        await instance.process.end()


async def _is_well(endpoint: Endpoint) -> bool:
    # It is plain HTTP, and loading the certificates for each look would cost more than the look.
    async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=_HEALTH_SECONDS) as http:
        try:
            return (await http.get(f"{endpoint.url.removesuffix('/v1')}/health")).is_success
        except httpx2.RequestError:
            return False


def _words(process: Tethered) -> str:
    """The engine's own error comes before the front end's, which only says that the engine has failed."""
    lines = process.last_lines()
    errors = [found[0] for line in lines if (found := _ERROR.search(line))]
    causes = [error for error in errors if not re.search("root cause|EngineDeadError", error)]
    said = shorten((causes or errors or lines or ["nothing"])[-1], 400).rstrip(".")
    return f"Its log, {process.log} on {socket.gethostname()}, says: {said}."


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
