"""What an update leaves beside its adapter, so that the same work is recognised and not done again."""

from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from ch_ray.colearn.lessons import Course, Practice, Update
from ch_ray.errors import UsageError
from ch_ray.values import Value

RECEIPT = "update.json"
OPTIMIZER = "optimizer.safetensors"
BACKUP = "state"
"""The one file at `Work.backup`."""


class _Receipt(Value):
    format: int = 1
    work: str
    update: Update


def digest_of(work: Course | Practice) -> str:
    """Of all that decides the weights, and of no path."""
    settings = work.settings.model_dump_json(exclude={"pass_tokens", "guard"})
    digest = sha256(repr((settings, work.start and work.start.name, work.seed, len(work.lessons))).encode())
    for lesson in (*work.lessons, *work.held_out):
        digest.update(
            lesson.model_dump_json(exclude={"request": {"seed", "adapter"}}, exclude_defaults=True).encode()
        )
    return digest.hexdigest()


def receipt(work: Course | Practice, update: Update) -> bytes:
    return _Receipt(work=digest_of(work), update=update.placeless).model_dump_json(indent=1).encode()


def finished(work: Course | Practice) -> Update | None:
    """Raises `UsageError` if the folder holds anything else."""
    folder = Path(work.into.folder)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    try:
        found = _Receipt.model_validate_json((folder / RECEIPT).read_bytes())
    except (OSError, ValidationError):
        raise UsageError(f"{folder} is in the way of a new adapter. Move it, or give another out=.") from None
    if found.work != digest_of(work):
        raise UsageError(
            f"{folder} was trained on other lessons or with other settings. Move it, or give another out=."
        )
    return found.update.model_copy(update={"adapter": work.into})
