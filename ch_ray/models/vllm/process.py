"""A program and all that it starts, which cannot outlive this process."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_GRACE_SECONDS = 15
_TAIL_BYTES = 64 << 10

# The first line stays in the program's process group and waits for the end of a pipe that only we write to.
# That comes however we die, SIGKILL included, and then the whole group goes.
_TETHER = """exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -KILL 0) &
exec "$@" 3<&-"""


class Tethered:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._skipped = 0
        with tempfile.NamedTemporaryFile(prefix="ch-vllm-", suffix=".log", delete=False) as log:
            self.log = Path(log.name)
            """All that it prints."""
            self._process = subprocess.Popen(
                ["sh", "-c", _TETHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=os.environ | dict(environment),
                start_new_session=True,
            )

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def skip_log(self) -> None:
        """What it has printed so far is left out of `last_lines`."""
        with suppress(OSError):
            self._skipped = self.log.stat().st_size

    def last_lines(self) -> list[str]:
        with suppress(OSError), self.log.open("rb") as log:
            log.seek(max(self._skipped, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return [line for line in log.read().decode(errors="replace").splitlines() if line.strip()]
        return []

    async def end(self) -> None:
        """When it returns the whole group has gone, and so has given its GPU back."""
        try:
            self._process.terminate()
            await _until(lambda: self.status is not None)
        finally:
            assert self._process.stdin is not None
            self._process.stdin.close()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        await _until(lambda: self.status is not None and not any(map(self._is_member, psutil.pids())))

    def _is_member(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self._process.pid and psutil.Process(pid).status() != "zombie"
        except (OSError, psutil.Error):
            return False


async def _until(done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _GRACE_SECONDS
    while not done() and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
