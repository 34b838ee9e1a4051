"""Plays episodes as ordinary runs. Each is named for all that decides it, so none is played twice."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import ValidationError

from ch_ray.errors import RunError
from ch_ray.harness.edits import Commit, Edit
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.value import Harness
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import clear_stop
from ch_ray.journal.ledger import read_ledger
from ch_ray.journal.roster import member_folder
from ch_ray.journal.status import Status
from ch_ray.models.protocol import Request, User
from ch_ray.runner.coaching import Coaching
from ch_ray.runner.crew import Crew, LostError
from ch_ray.runner.home import make_out
from ch_ray.runner.kept import keep_files
from ch_ray.runner.limits import OverBudgetError
from ch_ray.runner.session import play
from ch_ray.runner.settings import RunSettings
from ch_ray.trinity.archive import Plan
from ch_ray.trinity.asking import Asker
from ch_ray.trinity.records import Result
from ch_ray.values import shorten

_RESULT = "result.json"
_PROBE = Request(system="", messages=(User(text="Say OK."),))


class Episodes:
    def __init__(
        self,
        folder: Folder,
        plan: Plan,
        crew: Crew,
        model: Asker | None,
        ended: Callable[[str, Status], None],
    ) -> None:
        self._folder, self._plan, self._crew = folder, plan, crew
        self._model = model
        self._ended = ended
        self._room = asyncio.Semaphore(plan.settings.trinity.at_once)
        self._results: dict[str, asyncio.Task[Result]] = {}
        self._closing = False
        self._halted: str | None = None

    def folder_of(self, result: Result) -> Folder:
        return member_folder(self._folder, result.episode)

    async def result(self, harness: Harness, name: str, task: str, seed: int) -> Result:
        """Raises `OverBudgetError` if the episode was stopped, and `RunError` if the model is at fault."""
        episode = f"{name}-{seed}-{harness.hash[:10]}"
        if episode not in self._results:
            work = self._settle(Result(episode=episode, task=name), self._plan.run_of(task, seed), harness)
            self._results[episode] = asyncio.create_task(work)
        # Another node may want it too, and a run is halted rather than cancelled.
        return await asyncio.shield(self._results[episode])

    async def drain(self) -> None:
        """Begin no more, and let those that play end by themselves, with the replies that are paid for."""
        self._closing = True
        if self._results:
            await asyncio.wait(self._results.values())

    async def close(self) -> None:
        self._closing, self._halted = True, "its tree stopped"
        await asyncio.gather(*self._results.values(), return_exceptions=True)

    async def _settle(self, result: Result, settings: RunSettings, harness: Harness) -> Result:
        """A failure is kept too, so that a resumed round decides as it did before."""
        folder = self.folder_of(result)
        async with self._room:
            kept = await folder.io(folder.get, _RESULT)
            with suppress(ValidationError):
                return Result.model_validate_json(kept or b"")
            for _ in range(1 + self._plan.settings.explorer.retries):
                try:
                    status = await self._play(settings, folder, harness)
                except (LostError, OverBudgetError):
                    raise
                except Exception as error:
                    await self._await_model(result)
                    cause = str(error) if isinstance(error, RunError) else repr(error)
                    outcome: dict[str, object] = {"failure": shorten(cause, 400)}
                else:
                    outcome = {"score": status.score or 0.0, "completed": bool(status.completed)}
                    outcome |= {"actions": status.presses, "usd": status.usd}
                    break
            result = result.model_copy(update=outcome)
            await folder.io(folder.put, _RESULT, result.model_dump_json().encode())
            return result

    async def _play(self, settings: RunSettings, folder: Folder, harness: Harness) -> Status:
        if self._closing:
            raise OverBudgetError("its tree stopped")
        await folder.slow_io(_ready, settings, folder)
        edits = tuple(map(Edit.put, harness))
        commit = Commit(base=-1, edits=edits, author="start", step=0, reason=f"From {self._folder.name}.")
        coaching = Coaching(harness=Lineage().propose(commit, settings.harness), halt=lambda: self._halted)
        status = await play(settings, folder, self._crew, coaching)
        self._ended(folder.name, status)
        if status.state != "finished":
            raise OverBudgetError(status.reason)
        return status

    async def _await_model(self, result: Result) -> None:
        """Waits out an outage, and raises if the model answers nothing: that is no fault of the episode's."""
        if self._closing:
            raise OverBudgetError("its tree stopped")
        if self._model is None:
            return
        asking = asyncio.ensure_future(self._model.ask(f"probe/{result.episode}/{time.time_ns()}", _PROBE))
        while not (asking.done() or self._closing):
            await asyncio.wait([asking], timeout=0.2)
        if asking.cancel():
            raise OverBudgetError("its tree stopped")
        if asking.result() is None:
            raise RunError(f"The Explorer's model refuses every request: see {self.folder_of(result)}.")


def _ready(settings: RunSettings, folder: Folder) -> None:
    make_out(str(folder), "")
    clear_stop(folder)
    keep_files(folder, read_ledger(folder), settings)
