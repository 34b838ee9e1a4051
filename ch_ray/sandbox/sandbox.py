"""Runs scripts, each in a fresh child that the kernel confines."""

import os
import threading
from concurrent.futures import CancelledError
from contextlib import suppress

from ch_ray.errors import RunError, UsageError
from ch_ray.sandbox.call import Call
from ch_ray.sandbox.child import Child
from ch_ray.sandbox.probe import fault, probe
from ch_ray.sandbox.protocol import Script, Tools, Verdict
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.sandbox.warm import WarmProcess
from ch_ray.tenancy import Tenancy


class Sandbox:
    """Serves any number of threads at once. Scripts share nothing, and no process outlives the host."""

    def __init__(self, settings: SandboxSettings) -> None:
        """Raises UsageError if this machine cannot confine a script and the settings do not opt out."""
        self._settings = settings
        self._lock = threading.Lock()
        self._closed = False
        self._warm = WarmProcess()
        try:
            if not settings.unconfined:
                self._test_confinement()
        except BaseException:
            self.close()
            raise

    def run(self, script: Script, tools: Tools, cancel: threading.Event | None = None) -> Verdict:
        """Run a script to its end, calling its tools on this thread. A tool may itself call `run`.

        Whatever the script does gives a verdict. A tool's exception, other than `Abort`, kills the script and
        propagates. Setting `cancel`, or closing the sandbox, kills it and raises CancelledError.
        """
        verdict = Call(self._fork(), self._settings, cancel or threading.Event()).run(script, tools)
        if self._closed:
            raise CancelledError
        return verdict

    def close(self) -> None:
        """End the warm process and every running script."""
        with self._lock:
            self._closed = True
            self._warm.close()

    def _fork(self) -> Child:
        with self._lock:
            if self._closed:
                raise CancelledError
            try:
                with suppress(ConnectionError, TimeoutError):
                    return self._warm.fork()
                self._restart()
                return self._warm.fork()
            except OSError as error:
                raise RunError(
                    f"The sandbox could not start a process for a skill: {error}. "
                    "Is this machine out of memory or processes?"
                ) from error

    def _restart(self) -> None:
        # The old one is kept until there is a new one, so that the next call retries a failed start.
        dead, self._warm = self._warm, WarmProcess()
        dead.close()

    def _test_confinement(self) -> None:
        # Under the default limits, since tight ones could stop the probe on a busy machine.
        call = Call(self._fork(), SandboxSettings(), threading.Event())
        if cause := fault(call.run(probe(host=os.getpid()), tools={})):
            raise UsageError(
                f"Skills cannot be confined on this machine: {cause}. "
                "To run model-written code with all your own rights anyway, set sandbox.unconfined=true."
            )


SANDBOXES = Tenancy(Sandbox)
"""A warm process takes 25 MB, so the runs that an actor hosts have one between them."""


def leave_sandbox(settings: SandboxSettings) -> None:
    """Undoes one `SANDBOXES.enter`. It may block, since the last to leave closes it."""
    if last := SANDBOXES.leave(settings):
        last.close()
