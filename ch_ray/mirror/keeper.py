"""The caller's side: starts the mirror's process, starts it again if it dies, and passes its warnings on."""

import logging
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.paths import child_environment
from ch_ray.runner.wandb import WandbSettings

_LOG = logging.getLogger("ch_ray.mirror")
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 30, 900


@contextmanager
def mirroring(folder: Folder, settings: WandbSettings) -> Iterator[None]:
    """Mirror a run, or every run of a sweep, while the block lasts. Each fault is a warning and no more.

    Leaving the block waits for the rest to be sent, for as long as the mirror gets on.
    """
    if settings.mode == "disabled":
        yield
        return
    keeper, patient = _Keeper(folder, settings), True
    try:
        yield
    except (UsageError, KeyboardInterrupt):
        # The user is waiting. The process finishes by itself, as it does when its caller is killed.
        patient = False
        raise
    finally:
        keeper.end()
        if patient:
            keeper.wait()


class _Keeper:
    def __init__(self, folder: Folder, settings: WandbSettings) -> None:
        self._folder, self._settings = folder, settings
        self._process: subprocess.Popen[bytes] | None = None
        self._ending, self._abandoned = threading.Event(), False
        self._heard = time.monotonic()
        self._said: set[str] = set()
        self._thread = threading.Thread(target=self._keep, name="mirror", daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._heard = time.monotonic()
        self._ending.set()
        self._tell(b"\n")

    def wait(self) -> None:
        while self._thread.is_alive() and time.monotonic() - self._heard < self._settings.wait_seconds:
            self._thread.join(0.1)
        if self._thread.is_alive():
            self._warn(
                f"it got nowhere for {self._settings.wait_seconds:g} s, which is wandb.wait_seconds. "
                "The same command sends the rest."
            )
            self._abandoned = True
            if self._process:
                self._process.kill()

    def _keep(self) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            last = self._ending.is_set()
            try:
                status = self._attempt()
            except OSError as error:
                self._warn(f"its process cannot be started: {error.strerror}.")
                status = 1
            if status < 0:
                cause = "hung" if status == -signal.SIGALRM else f"was killed by signal {-status}"
                self._warn(f"its process {cause}. What is missing is sent when it next starts.")
            if status == 0 or last or self._abandoned:
                return
            self._ending.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _attempt(self) -> int:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ch_ray.mirror.process"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment(),
            # Ctrl-C is for the run, whose last steps are still to be sent.
            start_new_session=True,
        )
        assert process.stdin is not None
        assert process.stdout is not None
        with process:
            with suppress(OSError):
                process.stdin.write(pickle.dumps((self._folder, self._settings)))
            self._process = process
            if self._ending.is_set():
                self._tell(b"\n")
            for line in process.stdout:
                self._heard = time.monotonic()
                if warning := line.decode(errors="replace").strip():
                    self._warn(warning)
        return process.returncode

    def _tell(self, data: bytes) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):
                self._process.stdin.write(data)

    def _warn(self, text: str) -> None:
        if text not in self._said and not self._abandoned:
            self._said.add(text)
            _LOG.warning("W&B mirror (the run does not depend on it): %s", text)
