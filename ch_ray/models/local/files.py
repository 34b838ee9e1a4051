"""Finding a local model's files, and downloading them once."""

import json
import re
from hashlib import sha256
from pathlib import Path

from ch_ray.errors import RunError, UsageError
from ch_ray.models.settings import ModelSettings

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)

# Repositories also hold ONNX exports and training logs, several times the size of the weights.
_WORDS = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "chat_template.json",
    "preprocessor_config.json",
    "processor_config.json",
]
_WEIGHTS = ["model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]


def check_source(settings: ModelSettings) -> None:
    """Refuse, with no traffic, settings that cannot name a local model."""
    if settings.base_url:
        raise UsageError("A local model has no model.base_url. For a server, say model=openai or model=vllm.")
    folder = _folder(settings.name)
    if folder is None and not _HUB_NAME.fullmatch(settings.name):
        raise UsageError(f"model.name={settings.name} is neither a folder nor a name on Hugging Face.")
    if folder is not None and (missing := _missing(folder)):
        raise UsageError(f"{folder} is not a transformers model: it has no {missing}.")


def is_folder(name: str) -> bool:
    return _folder(name) is not None


def fingerprint(folder: Path) -> str:
    """Tells one model's weights from another's, by samples from all over their files."""
    digest = sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        size = path.stat().st_size
        with path.open("rb") as file:
            for start in range(0, size, size // 64 + 1):
                file.seek(start)
                digest.update(file.read(1024))
    return digest.hexdigest()[:16]


def is_here(name: str, *, weights: bool = True) -> bool:
    return bool(_folder(name) or _cached(name, weights=weights))


def fetch_files(name: str, *, weights: bool = True) -> Path:
    """The folder that holds the model. The Hub is asked only if the files are not all here."""
    folder = _folder(name) or _cached(name, weights=weights) or _download(name, weights=weights)
    if missing := _missing(folder, weights=weights):
        raise UsageError(f"{name} cannot be used as a local model: it has no {missing}.")
    return folder


def fetch_processor(name: str) -> Path:
    """As `fetch_files`, for a model that sees. An earlier release downloaded none of its image settings."""
    folder = fetch_files(name, weights=False)
    return (
        folder
        if is_folder(name) or any(folder.glob("*processor_config.json"))
        else _download(name, weights=False)
    )


def _folder(name: str) -> Path | None:
    try:
        folder = Path(name).expanduser()
        return folder if folder.is_dir() else None
    except (OSError, RuntimeError):
        return None


def _cached(name: str, *, weights: bool = True) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return None if _missing(folder, weights=weights) else folder


def _download(name: str, *, weights: bool) -> Path:
    import httpx2
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        return Path(snapshot_download(name, allow_patterns=_WORDS + _WEIGHTS if weights else _WORDS))
    except RepositoryNotFoundError:
        raise UsageError(
            f"{name} is not a folder, and Hugging Face has no such model open to you: "
            "check model.name, or set HF_TOKEN for a gated one."
        ) from None
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise RunError(
            f"{name} could not be downloaded from Hugging Face ({cause}). "
            "Check the name and the connection, or set model.name to a folder that holds it."
        ) from None


def _missing(folder: Path, *, weights: bool = True) -> str | None:
    index = folder / "model.safetensors.index.json"
    try:
        shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except FileNotFoundError:
        shards = ["model.safetensors"]
    except (ValueError, KeyError):
        return f"readable {index.name}"
    needed = ("config.json", "tokenizer.json", "tokenizer_config.json", *(shards if weights else ()))
    return next((name for name in needed if not (folder / name).is_file()), None)
