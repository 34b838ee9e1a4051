"""The adapter that a run's model plays with. It changes only at a journalled step."""

import asyncio
from collections.abc import Iterable
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ch_ray.errors import RunError
from ch_ray.journal.events import Adapted
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.models.adapters import ADAPTER_FILES, CONFIG
from ch_ray.models.protocol import Adapter
from ch_ray.runner.book import Book


class Weights(NamedTuple):
    version: int
    adapter: Adapter
    address: str
    """Where it is kept, which may be a bucket."""


def copy_files(source: Folder, target: Folder, names: Iterable[str]) -> None:
    """In order, and passing over those that are missing."""
    for name in names:
        if (data := source.get(name)) is not None:
            target.put(name, data)


async def weights_in_force(book: Book, stack: AsyncExitStack) -> Weights | None:
    """Those that the journal last named, on this machine's disk for as long as the stack lasts."""
    if (adapted := book.ledger.adapted) is None:
        return None
    kept = local = open_folder(adapted.address)
    if kept.remote:
        local = Folder(Path(stack.enter_context(TemporaryDirectory(prefix="ch-adapter-"))))
        await asyncio.to_thread(copy_files, kept, local, ADAPTER_FILES)
    if local.get(CONFIG) is None:
        raise RunError(
            f"{book.folder} plays with the adapter {adapted.address}, which is gone. Put it back, or, if it "
            "has moved with its folder, continue that with `ch colearn`."
        )
    return Weights(adapted.version, Adapter(name=adapted.name, folder=str(local)), adapted.address)


def go_live(book: Book, weights: Weights) -> None:
    ledger, (version, adapter, address) = book.ledger, weights
    if not (before := ledger.adapted) or (before.version, before.address) != (version, address):
        at = f"adapter/{book.epoch}"
        book.write(Adapted(at=at, step=ledger.steps, version=version, name=adapter.name, address=address))
