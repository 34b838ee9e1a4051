"""Which model plays which role, and where it lives."""

import asyncio
from contextlib import AsyncExitStack

from ch_ray.journal.events import Role
from ch_ray.journal.folder import Folder
from ch_ray.models.adapters import Adapted
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import Adapter, Model, Reply, Request
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.adapters import kept_adapter
from ch_ray.runner.crew import Crew, InlineCrew
from ch_ray.runner.relay import RelayModel
from ch_ray.runner.settings import RunSettings
from ch_ray.tenancy import Tenancy

_WEIGHTS = Tenancy(open_model)


class SharedWeights:
    """One run's hold on a local model, which its process loads once."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._model = _WEIGHTS.enter(settings)

    async def reply(self, request: Request) -> Reply:
        return await self._model.reply(request)

    async def close(self) -> None:
        if last := await asyncio.to_thread(_WEIGHTS.leave, self._settings):
            await last.close()


async def cast_model(settings: ModelSettings, crew: Crew, stack: AsyncExitStack) -> Model:
    # Weights get an actor. A client of a server only waits, so it stays beside the Runner.
    host, build = (crew, SharedWeights) if settings.holds_weights else (InlineCrew(), open_model)
    return await stack.enter_async_context(host.place("Model", build, settings))


async def cast_models(
    settings: RunSettings, folder: Folder, crew: Crew, stack: AsyncExitStack, adapter: Adapter | None = None
) -> dict[Role, Model]:
    """Roles with the same settings share one model. `adapter` is for those that the agent's model plays."""
    models: dict[Role, Model] = {}
    opened: dict[ModelSettings, Model] = {}
    for role, named in settings.roles.items():
        # Each request names its adapter, so runs with different ones share the base's weights.
        each = named.model_copy(update={"adapter": None})
        if each.provider == "relay":
            opened[each] = await stack.enter_async_context(
                InlineCrew().place("Model", RelayModel, folder, role, each.name)
            )
        elif each not in opened:
            opened[each] = await cast_model(each, crew, stack)
        models[role] = opened[each]
        if adapter and named == settings.model:
            models[role] = Adapted(opened[each], adapter)
        elif named.adapter:
            models[role] = Adapted(opened[each], await folder.slow_io(kept_adapter, folder, named))
    return models
