"""Where adapters are kept. The Learner and the student need a disk, and the folder may be a bucket."""

import asyncio
import shutil
from pathlib import Path

from ch_ray.colearn.learning.receipts import OPTIMIZER, RECEIPT
from ch_ray.colearn.warmup.stages import SUMMARY
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.models.adapters import ADAPTER_FILES, RECORD
from ch_ray.models.protocol import Adapter
from ch_ray.runner.weights import Weights, copy_files

_FILES = (OPTIMIZER, RECEIPT, SUMMARY, *ADAPTER_FILES)
"""The record is last, so a copy that has it is whole."""


class Shelf:
    """An adapter is known by its path in the folder."""

    def __init__(self, folder: Folder, scratch: Path) -> None:
        self._folder = folder
        self._disk = Folder(scratch) if folder.remote else folder

    def local(self, path: str) -> Path:
        return self._disk.path / path

    def weights(self, path: str, version: int) -> Weights:
        owner = Path(path).parts[:2][-1] if version else "warmup"
        adapter = Adapter(name=f"{owner}-v{version}", folder=str(self.local(path)))
        return Weights(version, adapter, str(self._folder.child(path)))

    async def fetch(self, path: str) -> bool:
        """Whether it is whole. If so, it is now on the disk."""
        kept, local = self._folder.child(path), self._disk.child(path)
        if await kept.io(kept.get, RECORD) is None:
            return False
        if local.get(RECORD) is None:
            await asyncio.to_thread(copy_files, kept, local, _FILES)
        return True

    async def require(self, path: str, version: int) -> Weights:
        if not await self.fetch(path):
            raise UsageError(f"The live adapter, {self._folder.child(path)}, is gone. Restore that folder.")
        return self.weights(path, version)

    def backup(self, path: str) -> str | None:
        """Where work under way is kept, if the disk may not outlive this process."""
        return str(self._folder.child(path)) if self._folder.remote else None

    async def store(self, path: str, *backups: str) -> None:
        if self._folder.remote:
            await asyncio.to_thread(copy_files, self._disk.child(path), self._folder.child(path), _FILES)
            for name in backups:
                await asyncio.to_thread(self._folder.delete, name)

    async def retire(self, path: str) -> None:
        """Nothing will be trained from it again, and its optimiser is twice its size."""
        await self._folder.io(self._folder.delete, f"{path}/{OPTIMIZER}")
        if self._folder.remote:
            await asyncio.to_thread(shutil.rmtree, self.local(path), ignore_errors=True)
