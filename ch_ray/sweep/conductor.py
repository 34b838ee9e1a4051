"""Starts each run of a sweep when its turn has come, and keeps the sweep's status."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress

from ch_ray.cluster.protocol import Cluster, ClusterError
from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop, clear_stop, stop_reason
from ch_ray.journal.roster import SweepStatus, member_folder, member_statuses, sum_up
from ch_ray.journal.status import Status, stored_status
from ch_ray.launch import ImpatienceError, prepare, standing
from ch_ray.runner.budget import overspent
from ch_ray.runner.continuity import stored_settings_of
from ch_ray.runner.home import make_folder
from ch_ray.runner.limits import still_finished
from ch_ray.runner.settings import RunSettings
from ch_ray.sweep.plan import Plan
from ch_ray.sweep.settings import SweepSettings

SweepWatcher = Callable[[SweepStatus], None]

_TICK = 0.1
_LOOKS_A_SECOND = 50
"""At the statuses of all the playing runs together."""
_ROWS_A_SECOND = 2000
"""Each look writes the whole table."""
_READERS = 16


class Conductor:
    def __init__(self, plan: Plan, settings: SweepSettings, folder: Folder, cluster: Cluster) -> None:
        self._settings = settings
        self._folder = folder
        self._cluster = cluster
        self._runs = plan.runs
        self._sources = {member.name: member.after for member in plan.roster.members}
        statuses = member_statuses(folder, plan.roster.members)
        self._rows = dict(zip(self._sources, statuses, strict=True))
        self._queue = [name for name, run in plan.runs.items() if not still_finished(self._rows[name], run)]
        self._playing: dict[str, Future[Status]] = {}
        self._threads = ThreadPoolExecutor(settings.at_once, thread_name_prefix="run")
        self._readers = ThreadPoolExecutor(_READERS, thread_name_prefix="status")
        # Now and not as each begins, so that a run can be stopped while it waits.
        list(self._readers.map(clear_stop, (member_folder(folder, name) for name in self._queue)))
        self._taking_up = threading.Semaphore(_READERS)
        """Each run that is being taken up has its whole ledger in memory."""
        self._ending: str | None = None
        self._fault: BaseException | None = None
        self._shown: SweepStatus | None = None

    def conduct(self, watch: SweepWatcher) -> SweepStatus:
        """Returns when every run has ended. A run that fails is a row with its reason."""
        next_look = 0.0
        while self._queue or self._playing:
            try:
                self._advance()
                if time.monotonic() >= next_look:
                    watch(self._look())
                    work = len(self._playing) / _LOOKS_A_SECOND, len(self._rows) / _ROWS_A_SECOND
                    next_look = time.monotonic() + max(*work, 0.5, self._folder.pace)
                time.sleep(_TICK)
            except ImpatienceError:
                raise
            except BaseException as error:
                # The runs are paid for by the hour, so they are not left to play with nobody in charge.
                self._fault, self._ending = self._fault or error, self._ending or "its sweep failed"
                watch = lambda _: None  # noqa: E731
                time.sleep(_TICK)
        self._threads.shutdown()
        self._readers.shutdown()
        if self._fault:
            raise self._fault
        status = sum_up(self._folder, tuple(self._rows.values()), live=False, cause=self._ending)
        status.write(self._folder)
        return status

    def _advance(self) -> None:
        if not self._fault:
            # Two in charge of one sweep would each spend its budget, and each number its shared harnesses.
            self._folder.confirm_locks()
        for name in [name for name, run in self._playing.items() if run.done()]:
            self._rows[name] = self._outcome(name, self._playing.pop(name))
        self._ending = self._ending or stop_reason(self._folder)
        if self._ending:
            self._wind_down(self._ending)
        elif reason := overspent(sum(row.usd for row in self._rows.values()), self._settings.usd):
            # Those that play stop by themselves, with no reply lost.
            self._drop_queue(reason)
        else:
            self._start_those_due()

    def _start_those_due(self) -> None:
        queued, waiting = set(self._queue), []
        for name in self._queue:
            source = self._sources[name] if not self._rows[name].state_hash else None
            if source in queued or source in self._playing:
                waiting.append(self._mark(name, "running", f"waiting for {source}"))
            elif source and (state := self._rows[source].state) != "finished":
                self._mark(name, "stopped", f"it inherits from {source}, which has {state}")
            elif len(self._playing) >= self._settings.at_once:
                waiting.append(self._mark(name, "running", "waiting for its turn"))
            else:
                self._playing[self._mark(name, "running", "starting")] = self._threads.submit(
                    self._play, name
                )
        self._queue = waiting

    def _play(self, name: str) -> Status:
        folder = member_folder(self._folder, name)
        with ExitStack() as stack:
            with self._taking_up:
                if self._ending:
                    return self._rows[name].model_copy(update={"state": "stopped", "reason": self._ending})
                settings = self._settings_of(name, folder)
                make_folder(settings)
                stack.enter_context(folder.lock("driver", wait=1))
                finished = standing(settings, folder)
            return finished or prepare(settings, folder) or self._cluster.play(settings, folder)

    def _settings_of(self, name: str, folder: Folder) -> RunSettings:
        update = {"out": str(folder)}
        if source := self._sources[name]:
            # The sweep's folder may have moved since the run began.
            begun = stored_settings_of(folder)
            update["bootstrap"] = (begun and begun.bootstrap) or str(member_folder(self._folder, source))
        return self._runs[name].model_copy(update=update)

    def _outcome(self, name: str, run: Future[Status]) -> Status:
        if (error := run.exception()) is None:
            return run.result()
        if isinstance(error, ClusterError):
            self._fault, self._ending = self._fault or error, self._ending or str(error)
            return self._rows[name].model_copy(update={"state": "stopped", "reason": str(error)})
        folder = member_folder(self._folder, name)
        reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
        failed = self._rows[name].model_copy(update={"state": "failed", "reason": reason})
        # One that failed before it began has no journal to say why.
        with suppress(RunError):
            failed = (stored_status(folder) or failed).model_copy(
                update={"state": "failed", "reason": reason}
            )
            if not (self._fault or folder.locked("driver")):
                failed.write(folder)
        return failed

    def _wind_down(self, reason: str) -> None:
        self._drop_queue(reason)

        def ask(name: str) -> None:
            with suppress(RunError):
                if not stop_reason(folder := member_folder(self._folder, name)):
                    ask_to_stop(folder, reason)

        list(self._readers.map(ask, self._playing))
        self._cluster.halt()

    def _drop_queue(self, reason: str) -> None:
        while self._queue:
            self._mark(self._queue.pop(), "stopped", reason)

    def _mark(self, name: str, state: str, reason: str) -> str:
        if (self._rows[name].state, self._rows[name].reason) != (state, reason):
            self._rows[name] = self._rows[name].model_copy(update={"state": state, "reason": reason})
        return name

    def _look(self) -> SweepStatus:
        """Storage that is out for a while is for the runs to wait out."""

        def look(name: str) -> None:
            with suppress(RunError):
                folder = member_folder(self._folder, name)
                if delay := self._cluster.waiting(folder):
                    self._mark(name, "running", delay)
                elif (stored := stored_status(folder)) and stored.state == "running":
                    self._rows[name] = stored

        list(self._readers.map(look, self._playing))
        status = sum_up(self._folder, tuple(self._rows.values()), live=True, cause=self._ending)
        if status != self._shown:
            with suppress(RunError):
                status.write(self._folder)
                self._shown = status
        return status
