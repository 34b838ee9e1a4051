"""`cluster=inline`: the same classes, on one event loop in this process."""

import asyncio
import threading
from concurrent.futures import Future
from typing import TypeVar

from ch_ray.colearn.demonstrator import coaching_for
from ch_ray.journal.folder import Folder
from ch_ray.journal.status import Status
from ch_ray.runner.crew import Charter, Commons, InlineCrew, Job, widen_loop
from ch_ray.runner.quota import Quota
from ch_ray.runner.session import play
from ch_ray.runner.settings import RunSettings
from ch_ray.sandbox.sandbox import SANDBOXES, Sandbox

T = TypeVar("T")


class InlineCluster:
    def __init__(self, charter: Charter | None) -> None:
        parts = {name: build() for name, build in charter.parts.items()} if charter else {}
        self._crew = InlineCrew(Commons(Quota(), **parts))
        self._loop: Future[asyncio.AbstractEventLoop] = Future()
        self._closed = asyncio.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="inline", daemon=True)
        self._thread.start()

    def play(self, settings: RunSettings, folder: Folder) -> Status:
        playing = play(settings, folder, self._crew, coaching_for(settings))
        return asyncio.run_coroutine_threadsafe(playing, self._loop.result()).result()

    def work(self, job: Job[T]) -> T:
        return asyncio.run_coroutine_threadsafe(job.run(self._crew), self._loop.result()).result()

    def waiting(self, folder: Folder) -> str | None:
        return None

    def halt(self) -> None:
        """No run here waits for anything that a stop does not end."""

    def close(self) -> None:
        self._loop.result().call_soon_threadsafe(self._closed.set)
        self._thread.join()

    async def _serve(self) -> None:
        widen_loop()
        self._loop.set_result(asyncio.get_running_loop())
        with SANDBOXES.keeping(Sandbox.close):
            await self._closed.wait()
