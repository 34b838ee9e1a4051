"""What a downloaded game's folder holds."""

from json import detect_encoding
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict, Field, PositiveInt, ValidationError

from ch_ray.envs.files import read_file
from ch_ray.errors import UsageError
from ch_ray.paths import locate
from ch_ray.values import Value, explain

_METADATA = "metadata.json"


class _Metadata(Value):
    model_config = ConfigDict(extra="ignore")

    game_id: str = Field(min_length=1)
    class_name: str | None = None
    baseline_actions: tuple[PositiveInt, ...] | None = None


class Download(NamedTuple):
    file: Path
    class_name: str
    baselines: tuple[int, ...]
    """The actions that people took, a number for each level. Empty if the game gives none."""


def find_download(folder: str) -> Download:
    """In the folder of a game, or of one of its versions. Raises `UsageError`."""
    root = locate(folder)
    found = sorted(root.glob(_METADATA)) or sorted(root.glob(f"*/{_METADATA}"))
    if len(found) != 1:
        cause = f"it holds {len(found)}" if found else f"it has no {_METADATA}"
        cause = cause if root.is_dir() else "there is no such folder"
        way = f"one such as task=arc:{Path(folder, found[0].parent.name)}" if found else "a game's own folder"
        raise UsageError(f"task=arc:{folder} is not one game: {cause}. Give {way}.")
    text = read_file("task", str(found[0]))
    try:
        metadata = _Metadata.model_validate_json(text.decode(detect_encoding(text), errors="replace"))
    except ValidationError as error:
        raise UsageError(f"{found[0]} cannot be read: {explain(error)}.") from None
    name = metadata.class_name or metadata.game_id[0].upper() + metadata.game_id[1:4]
    for file in (found[0].parent / f"{each}.py" for each in (name.lower(), name)):
        if file.is_file():
            return Download(file, name, metadata.baseline_actions or ())
    raise UsageError(f"{found[0].parent} lacks the game's code, {name.lower()}.py. Download it again.")
