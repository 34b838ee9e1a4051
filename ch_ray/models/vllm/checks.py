"""The settings that only vLLM gives a meaning to: what they must be, and mistakes in them."""

from ch_ray.errors import UsageError
from ch_ray.models.endpoint import VLLM_URL
from ch_ray.models.local.files import check_source
from ch_ray.models.settings import ModelSettings
from ch_ray.models.vllm.settings import RANKS

_SLOTS = 8
"""Each takes its GPU memory whether or not it is used, so beyond these the students take turns."""


def speaks_vllm(settings: ModelSettings) -> bool:
    return settings.provider == "openai" and settings.self_hosted


def as_student(settings: ModelSettings, rank: int, students: int) -> ModelSettings:
    """Those of a model that is to be trained at this rank. Raises `UsageError`."""
    if not speaks_vllm(settings):
        return settings
    if settings.rendering == "chat":
        raise UsageError("With model.rendering=chat a student would read other tokens than it is trained on.")
    server = settings.server
    if settings.serve and rank > RANKS[-1]:
        raise UsageError(f"lora.rank={rank} is more than vLLM serves. Give at most {RANKS[-1]}.")
    room = {
        "rank": min(max(server.rank, rank), RANKS[-1]),
        "adapters": max(server.adapters, min(students, _SLOTS)),
    }
    return settings.model_copy(update={"rendering": "tokens", "server": server.model_copy(update=room)})


def check_vllm(settings: ModelSettings) -> None:
    """Needs no traffic, and no vLLM on this machine."""
    asked = {
        "model.serve": settings.serve,
        "model.rendering=tokens": settings.rendering == "tokens" and settings.provider != "local",
    }
    if not speaks_vllm(settings) and (name := next(filter(asked.get, asked), None)):
        raise UsageError(f"{name} needs a vLLM server, which {settings.name} is not on. Say model=vllm.")
    if settings.serve:
        if settings.base_url not in (None, VLLM_URL):
            raise UsageError(
                "model.serve=true starts a server, and model.base_url names one. "
                "To use that one, say model.serve=false."
            )
        check_source(settings.model_copy(update={"base_url": None}))
