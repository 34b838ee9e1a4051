"""An adapter's folder, as far as it can be known without torch. The layout is peft's, with a record added."""

import re
from hashlib import file_digest, sha256
from pathlib import Path

from pydantic import ValidationError

from ch_ray.errors import UsageError
from ch_ray.models.history import parse_object
from ch_ray.models.local.files import fetch_files, fingerprint, is_folder, is_here
from ch_ray.models.local.spelling import preamble
from ch_ray.models.protocol import Adapter, Model, Reply, Request
from ch_ray.paths import locate
from ch_ray.values import JsonObject, Value, explain

CONFIG, WEIGHTS, RECORD = ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors", "record.json")
FORMAT = 1
SHIPPED = "shipped"
"""As `model.adapter`, the one that comes with ch_ray, wherever that is installed."""


class Record(Value):
    """What an adapter was trained from."""

    format: int = FORMAT
    base: str
    """The base model's name on Hugging Face, or its folder's own name."""
    fingerprint: str = ""
    """Of the base model's weights, which may be copied under another name."""
    prompts: tuple[str, ...] = ()
    """The system texts, with their tool lines, of its latest lessons. The newest is last."""


def prompt_of(request: Request) -> str:
    """As a `Record` holds it."""
    return preamble(request)


def public_name(model: str) -> str:
    """A model's name with no path of this machine."""
    return Path(model).expanduser().resolve().name if is_folder(model) else model


def read_record(folder: str | Path) -> Record | None:
    """None for an adapter that was trained elsewhere."""
    file = Path(folder, RECORD)
    if not file.is_file():
        return None
    stored = _read_object(file)
    if isinstance(version := stored.get("format"), int) and version > FORMAT:
        raise UsageError(
            f"{folder} is an adapter of format {version}, from a newer ch_ray. Upgrade this one."
        )
    try:
        return Record.model_validate(stored)
    except ValidationError as error:
        raise UsageError(f"{file} is damaged: {explain(error)}. Copy the adapter again.") from None


def read_config(folder: str | Path) -> JsonObject:
    """Raises `UsageError` unless the folder holds a LoRA adapter."""
    if not Path(folder).is_dir():
        raise UsageError(f"The adapter {folder} cannot be read: there is no such folder.")
    if missing := next((name for name in (CONFIG, WEIGHTS) if not Path(folder, name).is_file()), None):
        inner = next(iter(sorted(Path(folder).glob(f"*/{WEIGHTS}"))), None)
        hint = f" Did you mean {inner.parent}?" if inner else ""
        raise UsageError(f"{folder} is not an adapter in peft's layout: it has no {missing}.{hint}")
    config = _read_object(Path(folder, CONFIG))
    if config.get("peft_type") != "LORA":
        raise UsageError(f"{folder} is an adapter of the kind {config.get('peft_type')}. Only LoRA is read.")
    return config


def check_adapter(folder: str | Path, model: str) -> None:
    """Raises `UsageError` for what is no adapter, or is one of another model. Needs no traffic."""
    config, record = read_config(folder), read_record(folder)
    base = record.base if record else str(config.get("base_model_name_or_path") or "")
    if not base or Path(base).name.lower() == Path(public_name(model)).name.lower():
        return
    if record and record.fingerprint and is_here(model):
        if record.fingerprint == fingerprint(fetch_files(model)):
            return
    elif is_folder(model):
        # A folder may have any name. The shapes of the weights are checked as they are loaded.
        return
    raise UsageError(
        f"The adapter {folder} was trained on {base}, not on {model}. "
        "Set model.name to that model, or give an adapter of this one."
    )


def locate_adapter(path: str) -> Path:
    return Path(__file__).parent / SHIPPED if path == SHIPPED else locate(path)


def find_adapter(path: str, model: str) -> Adapter:
    """What `model.adapter` names. Its name ends in a hash of its files. Raises `UsageError`."""
    if "://" in path:
        raise UsageError(f"model.adapter={path} must be a folder on a disk. Copy it here first.")
    folder, digest = locate_adapter(path), sha256()
    try:
        check_adapter(folder, model)
        for name in (CONFIG, WEIGHTS):
            with (folder / name).open("rb") as file:
                digest.update(file_digest(file, "sha256").digest())
    except OSError as error:
        raise UsageError(f"model.adapter={path} cannot be read: {error.strerror}.") from None
    stem = re.sub(r"[^\w.-]+", "-", Path(path).name, flags=re.ASCII)
    return Adapter(name=f"{stem}-{digest.hexdigest()[:8]}", folder=str(folder))


class Adapted:
    """A model with an adapter for the requests that name none."""

    def __init__(self, model: Model, adapter: Adapter) -> None:
        self._model = model
        self._adapter = adapter

    async def reply(self, request: Request) -> Reply:
        return await self._model.reply(
            request.model_copy(update={"adapter": request.adapter or self._adapter})
        )

    async def close(self) -> None:
        await self._model.close()


def _read_object(file: Path) -> JsonObject:
    found = parse_object(file.read_bytes().decode("utf-8-sig", errors="replace"))
    if found is None:
        raise UsageError(f"{file} is not a JSON object. Copy the adapter again.")
    return found
