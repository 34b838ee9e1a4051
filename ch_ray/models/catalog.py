"""From settings to a model. A provider's SDK is imported only when that provider is opened."""

from collections.abc import Callable, Iterable, Iterator

from ch_ray.errors import UsageError
from ch_ray.models.adapters import Adapted, find_adapter
from ch_ray.models.endpoint import locate
from ch_ray.models.local.download import download
from ch_ray.models.local.files import check_source, is_here
from ch_ray.models.prices import Tariff, tariff_for
from ch_ray.models.protocol import Model, Usage
from ch_ray.models.settings import ModelSettings
from ch_ray.models.vllm.checks import check_vllm, speaks_vllm


def check_model(settings: ModelSettings, *, need_key: bool = True) -> None:
    """Raise `UsageError` for every mistake that can be seen quickly and with no traffic."""
    if not settings.name.strip():
        example = "a name on Hugging Face or a folder" if settings.provider == "local" else "the model's id"
        raise UsageError(f"model.name is missing: set it to {example}.")
    if settings.provider == "local":
        check_source(settings)
    if settings.adapter and settings.provider != "local" and not speaks_vllm(settings):
        raise UsageError(f"{settings.name} takes no model.adapter: only a local model or vLLM does.")
    check_vllm(settings)
    model_tariff(settings, need_key=need_key)


def model_tariff(settings: ModelSettings, *, need_key: bool = True) -> Tariff:
    """What the model's replies will be billed at, for estimates."""
    if settings.provider in ("local", "relay"):
        return Tariff()
    return tariff_for(settings, locate(settings, need_key=need_key))


def is_paid(settings: ModelSettings, *, need_key: bool = True) -> bool:
    return bool(model_tariff(settings, need_key=need_key).usd(Usage(input=1000, output=1000)))


def missing_keys(models: Iterable[ModelSettings]) -> Iterator[str]:
    """What a dry run, which needs no key, should say that a real one will need."""
    for model in dict.fromkeys(models):
        try:
            check_model(model)
        except UsageError as error:
            yield str(error)


def fetch_model(settings: ModelSettings, abandon: Callable[[], object] = lambda: False) -> None:
    """Download a local model's files if they are missing, until `abandon` gives something true."""
    if settings.provider == "local":
        check_model(settings)
        if not is_here(settings.name):
            download(settings.name, abandon)


def open_model(settings: ModelSettings) -> Model:
    """May block for seconds. The model may be opened on any thread, and is then used on one event loop."""
    check_model(settings)
    if settings.adapter:
        adapter = find_adapter(settings.adapter, settings.name)
        return Adapted(open_model(settings.model_copy(update={"adapter": None})), adapter)
    match settings.provider:
        case "gemini" | "vertex":
            from ch_ray.models.gemini import GeminiModel

            return GeminiModel(settings)
        case "openai" if settings.serve:
            from ch_ray.models.vllm.hosted import HostedModel

            return HostedModel(settings)
        case "openai" if speaks_vllm(settings):
            from ch_ray.models.vllm.client import VllmModel

            return VllmModel(settings)
        case "openai":
            from ch_ray.models.openai import OpenAIModel

            return OpenAIModel(settings)
        case "anthropic":
            from ch_ray.models.anthropic import AnthropicModel

            return AnthropicModel(settings)
        case "local":
            from ch_ray.models.local.model import LocalModel

            return LocalModel(settings)
        case "relay":
            raise ValueError("a relay belongs to a run's folder, so the Runner opens it")
