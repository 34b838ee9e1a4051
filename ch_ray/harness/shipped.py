"""The bundles that come with ch_ray. One may extend another, share code, and set the first objectives."""

from pathlib import Path
from typing import NamedTuple

import yaml

from ch_ray.errors import UsageError
from ch_ray.harness.bundle import read_bundle
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Module, Prompt, Skill
from ch_ray.harness.parts import inline
from ch_ray.harness.value import Harness
from ch_ray.values import Value

SHIPPED = Path(__file__).parent / "bundles"


class Start(NamedTuple):
    harness: Harness
    objectives: tuple[str, ...]


class _Manifest(Value):
    format: int
    extends: str | None = None
    objectives: tuple[str, ...] = ()


def shipped(name: str, played: str) -> Start:
    """Where there are bundles called NAME-GAME, `name` stands for that of the game or task `played`."""
    names = sorted(manifest.parent.name for manifest in SHIPPED.glob("*/manifest.yaml"))
    if name not in names:
        raise UsageError(f"harness.start={name} is not a shipped bundle; they are {', '.join(names)}.")
    games = [each.removeprefix(f"{name}-") for each in names if each.startswith(f"{name}-")]
    if games and played not in games:
        raise UsageError(
            f"There is no {name} harness for {played}, only for {', '.join(games)}. Use harness=continual."
        )
    return _assemble(f"{name}-{played}" if games else name)


def _assemble(name: str) -> Start:
    """A bundle's entries, parts and objectives replace those that it extends. Prompts are joined."""
    folders = _ancestry(SHIPPED / name)
    layers = [read_bundle(folder).harness for folder in folders]
    parts = {file.stem: file.read_text("utf-8") for each in folders for file in each.glob("parts/*.py")}
    harness = Harness().apply(Edit.put(entry) for layer in layers for entry in layer)
    scripts: list[Skill | Module] = [*harness.skills.values(), *harness.modules.values()]
    whole = [each.model_copy(update={"code": inline(each.code, parts)}) for each in scripts]
    prompt = Prompt(text="\n".join(layer.prompt for layer in layers if layer.prompt))
    objectives = next(filter(None, (_manifest(folder).objectives for folder in reversed(folders))), ())
    return Start(harness.apply([Edit.put(prompt), *map(Edit.put, whole)]), objectives)


def _ancestry(folder: Path) -> list[Path]:
    base = _manifest(folder).extends
    return [*(_ancestry(SHIPPED / base) if base else ()), folder]


def _manifest(folder: Path) -> _Manifest:
    return _Manifest.model_validate(yaml.safe_load((folder / "manifest.yaml").read_text("utf-8")))
