"""`model.serve=true`: a model that brings its own server, for as long as anyone in this process uses it."""

import asyncio

from ch_ray.models.adapters import read_config
from ch_ray.models.endpoint import Endpoint
from ch_ray.models.protocol import Adapter, OutageError, Reply, Request
from ch_ray.models.settings import ModelSettings
from ch_ray.models.vllm.client import VllmModel
from ch_ray.models.vllm.command import launch_for
from ch_ray.models.vllm.server import VllmServer
from ch_ray.tenancy import Tenancy

# Roles that differ only in how they sample would otherwise each fill the GPU.
_SERVERS = Tenancy(VllmServer)


class HostedModel:
    """The first request starts the server, and waits for it. The last `close` gives the GPU back."""

    def __init__(self, settings: ModelSettings) -> None:
        # The server has no tool parser, since which one fits depends on the model.
        auto = settings.rendering == "auto"
        self._settings = settings.model_copy(update={"rendering": "tokens"}) if auto else settings
        self._launch = launch_for(settings)
        self._server = _SERVERS.enter(self._launch)
        self._clients: dict[Endpoint, VllmModel] = {}

    async def reply(self, request: Request) -> Reply:
        endpoint = await self._server.start(await asyncio.to_thread(_rank, request.adapter))
        if endpoint not in self._clients:
            self._clients[endpoint] = VllmModel(self._settings, endpoint)
        try:
            reply = await self._clients[endpoint].reply(request)
        except OutageError:
            if crash := await self._server.examine(endpoint):
                raise OutageError(f"vLLM crashed, and is started again. {crash}".rstrip(".")) from None
            raise
        self._server.answered()
        return reply

    async def close(self) -> None:
        if last := _SERVERS.leave(self._launch):
            await last.stop()
        for client in self._clients.values():
            await client.close()


def _rank(adapter: Adapter | None) -> int:
    rank = read_config(adapter.folder).get("r") if adapter else None
    return rank if isinstance(rank, int) else 1
