"""The host's end of the warm process: a clean interpreter, with numpy loaded, that forks a child a script."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from ch_ray.errors import RunError
from ch_ray.sandbox.child import Child
from ch_ray.sandbox.text import numpy_folder
from ch_ray.sandbox.wire import FORKED, READY
from ch_ray.values import last_line

_BOOT = Path(__file__).parent / "inside" / "boot.py"
_START_SECONDS = 120
_ANSWER_SECONDS = 10

# Isolated, but not by -I, which ignores PYTHONHASHSEED. Output is unbuffered, so that it survives a kill.
_FLAGS = ("-S", "-s", "-P", "-u", "-X", "utf8")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "TZ": "UTC",
    # A thread pool does not survive a fork, and a confined child cannot start another.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class WarmProcess:
    """It ends, and kills its children, when the host closes it or dies. One thread at a time may use it."""

    def __init__(self) -> None:
        arguments = [str(numpy_folder().parent), str(os.getpid())]
        inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, *_FLAGS, str(_BOOT), *arguments],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                env=_ENVIRONMENT | inherited,
                cwd="/",
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )
        try:
            self._await_ready()
        except BaseException:
            self._process.kill()
            self.close()
            raise

    def fork(self) -> Child:
        """A child that awaits its script. ConnectionError or TimeoutError if the warm process is lost."""
        with ExitStack() as on_failure:
            with ExitStack() as once_sent:
                ours, theirs = [], []
                for _ in ("channel", "output", "leash"):
                    near, far = socket.socketpair()
                    ours.append(on_failure.enter_context(near))
                    theirs.append(once_sent.enter_context(far))
                    far.setblocking(True)  # whatever default timeout the host has set
                socket.send_fds(self._control, [b"f"], [far.fileno() for far in theirs])
            channel, printed, leash = ours
            leash.settimeout(_ANSWER_SECONDS)
            answer = leash.recv(1)
            if not answer:
                raise ConnectionError("the warm process has died")
            if answer != FORKED:
                raise OSError("fork failed")
            on_failure.pop_all()
        return Child(channel, printed, leash)

    def close(self) -> None:
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(_ANSWER_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _await_ready(self) -> None:
        self._control.settimeout(_START_SECONDS)
        said = b""
        with suppress(TimeoutError, ConnectionError):
            while not said.endswith(READY) and (data := self._control.recv(4096)):
                said += data
        if not said.endswith(READY):
            cause = last_line(said.decode(errors="replace")) or "it gave no reason"
            raise RunError(f"The sandbox for skills could not start {sys.executable}: {cause}")
