"""The adapters that this process has asked a server for: loading them, and unloading those it has left."""

import time
from collections import defaultdict
from contextlib import suppress
from hashlib import sha256

import httpx2

from ch_ray.errors import RunError
from ch_ray.models.protocol import Adapter
from ch_ray.models.served import Refusal
from ch_ray.models.vllm.routes import Routes

IDLE_SECONDS = 120.0
"""An adapter that was asked for more lately than this may be another run's."""

# A run's client lasts for one sitting, and a student's adapters come one for each.
_last_asked: defaultdict[str, dict[str, float]] = defaultdict(dict)


def served_name(adapter: Adapter) -> str:
    """Students that share a server number their versions alike, and vLLM caches prefixes by name."""
    return f"{adapter.name}-{sha256(adapter.folder.encode(errors='replace')).hexdigest()[:8]}"


class Shelf:
    """An unload costs no one a reply: vLLM finishes what it has begun, and a client loads what it misses."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self._asked = _last_asked[routes.root]

    def note_use(self, adapter: Adapter) -> None:
        self._asked[served_name(adapter)] = time.monotonic()

    async def load(self, adapter: Adapter) -> Refusal | None:
        """Raises `RunError` where the server, as it was started, never will."""
        answer = await self._routes.post(
            "/v1/load_lora_adapter", {"lora_name": served_name(adapter), "lora_path": adapter.folder}
        )
        if isinstance(answer, Refusal) and "already been loaded" not in answer.message:
            if way := _way_out(answer):
                raise RunError(
                    f"vLLM at {self._routes.host} cannot load the adapter {adapter.folder} "
                    f"(HTTP {answer.status}: {self._routes.quote(answer.message)}). {way}"
                )
            return answer
        await self._unload_idle(but=served_name(adapter))
        return None

    async def _unload_idle(self, but: str) -> None:
        for name in [*self._asked]:
            now = time.monotonic()
            if name != but and name in self._asked and now - self._asked[name] >= IDLE_SECONDS:
                del self._asked[name]
                # One that stays costs the server a name, and is not worth a step.
                with suppress(httpx2.RequestError):
                    await self._routes.post("/v1/unload_lora_adapter", {"lora_name": name})


def _way_out(refusal: Refusal) -> str | None:
    said = refusal.message
    if "max_lora_rank" in said:
        return "Raise model.server.rank, or --max-lora-rank for a server that you started."
    if "No adapter found" in said:
        return "The server reads that folder from its own disk, so both must see it at the same path."
    if refusal.status in (404, 405) or "not enabled" in said:
        return "Start it with --enable-lora, and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True in its environment."
    if "add_lora" in said:
        return "Check that it is an adapter of the model that is served, on layers that vLLM can adapt."
    return None
