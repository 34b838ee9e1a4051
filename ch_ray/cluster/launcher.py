"""Starts Ray's driver in a process and session of its own, and makes sure that it ends.

That keeps a terminal's signals away from Ray, and Ray's signal handlers, output and environment away from
the caller. A local Ray listens on loopback only, and contacts nothing.
"""

import os
import secrets
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from ch_ray.cluster.protocol import Attempt, Outcome
from ch_ray.journal.folder import Folder
from ch_ray.paths import child_environment
from ch_ray.runner.crew import Charter, LostError
from ch_ray.values import last_line, shorten

USER_HOME = "CH_RAY_USER_HOME"
"""Where an actor finds the real home, with its model cache and cloud credentials."""

_SHUTDOWN_SECONDS = 10
_OF_ANOTHER_RAY = (
    *("RAY_JOB_CONFIG_JSON_ENV_VAR", "RAY_RUNTIME_ENV_HOOK"),
    *("RAY_REDIS_ADDRESS", "RAY_GCS_SERVER_PORT", "RAY_ENABLE_K8S_TOKEN_AUTH"),
)
"""A command that is run in a Ray Job, or on a cluster's node, inherits these. `ray.init` would obey them."""


class DriverLostError(LostError):
    """Ray as a whole has gone, which no one run is to blame for."""


class Driver:
    """Safe for many threads. Runs are known by their folders."""

    def __init__(self, charter: Charter | None, *, attach: bool) -> None:
        self.alive = True
        self.ready = False
        """Ray has started."""
        self.peak = 0
        self.waiting: dict[str, str] = {}
        """What each run that has no actors yet is waiting for."""
        self._playing: dict[str, Future[object]] = {}
        self._lock, self._sending = threading.Lock(), threading.Lock()
        # Ray puts sockets in this folder, and a socket's path may have little more than 100 bytes.
        parent = tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) <= 20 else "/tmp"
        self._scratch = Path(tempfile.mkdtemp(prefix="ch-", dir=parent))
        self._pipe, theirs = Pipe()
        command = [
            sys.executable,
            "-P",
            "-m",
            "ch_ray.cluster.driver",
            str(theirs.fileno()),
            str(self._scratch),
        ]
        environment = child_environment()
        with theirs, (self._scratch / "driver.log").open("wb") as log:
            self._process = subprocess.Popen(
                [*command, "attach" if attach else "local"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=environment if attach else _private(environment, self._scratch),
                start_new_session=True,
            )
        self._send(charter)
        self._listener = threading.Thread(target=self._listen, name="driver", daemon=True)
        self._listener.start()

    @property
    def load(self) -> int:
        return len(self._playing)

    def begin(self, attempt: Attempt) -> Future[object]:
        """Have the run played, on new actors in place of any that were lost. It may raise `LostError`."""
        playing: Future[object] = Future()
        with self._lock:
            if not self.alive:
                raise DriverLostError("Ray's driver died")
            self._playing[str(attempt.folder)] = playing
            self.peak = max(self.peak, self.load)
        self._send(attempt)
        return playing

    def abandon(self, folder: Folder) -> None:
        """End that run's attempt by force. Its neighbours are lost with it."""
        if self.load > 1 and self.ready:
            self._send(str(folder))
        else:
            self.kill()

    def kill(self) -> None:
        # Until it is waited for, its number cannot be another process's.
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        if self._process.returncode is not None:
            return
        if not self.load:
            self._send(None)
            self._listener.join(_SHUTDOWN_SECONDS)
        self.kill()
        self._listener.join()
        self._pipe.close()
        self._process.communicate()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _send(self, message: Charter | Attempt | str | None) -> None:
        # If the driver has died, `_listen` says so.
        with self._sending, suppress(OSError):
            self._pipe.send(message)

    def _listen(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._hear(*self._pipe.recv())
        finally:
            said = ""
            with suppress(OSError):
                said = last_line((self._scratch / "driver.log").read_text(errors="replace"))
            with self._lock:
                self.alive = False
                self.waiting.clear()
                while self._playing:
                    error = DriverLostError(f"Ray's driver died: {shorten(said, 200) or 'it was killed'}")
                    self._playing.popitem()[1].set_exception(error)

    def _hear(self, run: str, news: Outcome | Exception | str) -> None:
        self.ready = True
        self.waiting.pop(run, None)
        if isinstance(news, Outcome):
            self._playing.pop(run).set_result(news.value)
        elif isinstance(news, Exception):
            self._playing.pop(run).set_exception(news)
        elif news:
            self.waiting[run] = news


def _private(inherited: dict[str, str], home: Path) -> dict[str, str]:
    # Without this file in its home, Ray asks three clouds' metadata addresses which of them it is on, even
    # with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        # By default actors give way to every other process, and here they are all that the user waits for.
        "RAY_worker_niceness": "0",
        **{name: value for name, value in inherited.items() if name not in _OF_ANOTHER_RAY},
        "HOME": str(home),
        USER_HOME: str(Path.home()),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        # On Linux too, this gives every service the loopback address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        # An actor that asks for no GPU, such as the Model, still sees the machine's.
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
