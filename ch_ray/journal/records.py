"""A job's records: JSON files that are written whole, and say which format they have."""

import codecs
import json
from typing import TypeVar

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.values import Value

V = TypeVar("V", bound=Value)


def write_record(folder: Folder, name: str, record: Value) -> None:
    folder.put(name, record.model_dump_json(indent=1).encode())
    folder.sync(name)


def read_record(folder: Folder, name: str, shape: type[V], way_out: str) -> V | None:
    """None if there is no such file. Raises `UsageError` if it is newer, or with `way_out` if damaged."""
    if (data := folder.get(name)) is None:
        return None
    data, known = data.removeprefix(codecs.BOM_UTF8), shape.model_fields["format"].default
    try:
        if (found := json.loads(data)["format"]) > known:
            raise UsageError(f"{folder}/{name} has format {found}; this ch_ray reads {known}. Upgrade it.")
        return shape.model_validate_json(data)
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{folder}/{name} is damaged. {way_out}") from None
