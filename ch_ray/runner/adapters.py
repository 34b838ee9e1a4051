"""The adapter that `model.adapter` names. A run keeps its hashed name, and a small one's files."""

from pathlib import Path
from zlib import crc32

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.models.adapters import ADAPTER_FILES, SHIPPED, WEIGHTS, find_adapter, locate_adapter
from ch_ray.models.protocol import Adapter
from ch_ray.models.settings import ModelSettings
from ch_ray.paths import cache_folder
from ch_ray.runner.settings import RunSettings

KEPT_ADAPTERS = "kept-adapters"
_LARGEST_KEPT = 64 << 20


def check_adapters(settings: RunSettings, begun: Folder | None) -> None:
    """Raises `UsageError` for one that does not fit its model, has changed, or is gone with no copy kept."""
    for model in settings.models:
        if model.adapter:
            _original(begun, model)


def keep_adapters(folder: Folder, settings: RunSettings, *, begun: bool) -> None:
    for model in settings.models:
        if not model.adapter or not (adapter := _original(folder if begun else None, model)):
            continue
        if _kept_name(folder, model) == adapter.name:
            continue
        source = Path(adapter.folder)
        small = (source / WEIGHTS).stat().st_size <= _LARGEST_KEPT
        names = [name for name in ADAPTER_FILES if small and (source / name).is_file()]
        files = {f"{adapter.name}.{name}": (source / name).read_bytes() for name in names}
        for name, data in (files | {_label(model): adapter.name.encode()}).items():
            folder.put(f"{KEPT_ADAPTERS}/{name}", data)
            folder.sync(f"{KEPT_ADAPTERS}/{name}")


def kept_adapter(folder: Folder, model: ModelSettings) -> Adapter:
    """Where the model's process is to read it. The run's copy is unpacked only if the original is gone."""
    if adapter := _original(folder, model):
        return adapter
    name = _kept_name(folder, model)
    copy = Folder(cache_folder() / "adapters" / name)
    for file in ADAPTER_FILES:
        if (data := folder.get(f"{KEPT_ADAPTERS}/{name}.{file}")) is not None:
            copy.put(file, data)
    return Adapter(name=name, folder=str(copy))


def _original(begun: Folder | None, model: ModelSettings) -> Adapter | None:
    """None if it is gone and the run has a copy."""
    assert model.adapter
    kept = _kept_name(begun, model) if begun else ""
    gone = not locate_adapter(model.adapter).exists() or (
        # Another release ships another.
        model.adapter == SHIPPED and kept not in ("", find_adapter(SHIPPED, model.name).name)
    )
    if begun and gone and begun.get(f"{KEPT_ADAPTERS}/{kept}.{WEIGHTS}", count=1):
        return None
    adapter = find_adapter(model.adapter, model.name)
    if kept not in ("", adapter.name):
        raise UsageError(
            f"model.adapter={model.adapter} has changed since {begun} began: it was {kept}, and is now "
            f"{adapter.name}. Put the old files back, or give another out=."
        )
    return adapter


def _kept_name(folder: Folder, model: ModelSettings) -> str:
    return (folder.get(f"{KEPT_ADAPTERS}/{_label(model)}") or b"").decode()


def _label(model: ModelSettings) -> str:
    """A fork or a Refiner may name another adapter, so each path has a file of its own."""
    return f"{crc32(str(model.adapter).encode(errors='replace')):08x}.name"
