"""`ch run` in a process of its own, to be watched and killed."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from ch_ray.bench.hosted import keyless_environment
from ch_ray.values import last_line

GROUP = "process group"
TARGETS = ("Agent", "Emulator", "Refiner", "HarnessStore", GROUP)

_DYING_SECONDS = 60


class Odometer:
    """Counts a live journal's events, cheaply enough to be asked all the time."""

    def __init__(self, out: Path) -> None:
        self._journal = out / "journal"
        self._read: dict[Path, int] = {}
        self._count = 0
        self._lock = threading.Lock()

    def __call__(self) -> int:
        with self._lock:
            # Only a segment that was the newest at the last look can have grown.
            newest = max(self._read, default=self._journal)
            for file in sorted(file for file in self._journal.glob("*.log") if file >= newest):
                with file.open("rb") as stream:
                    stream.seek(self._read.get(file, 0))
                    self._count += stream.read().count(b"\n")
                    self._read[file] = stream.tell()
            return self._count


class Victim:
    """It signals only processes that it has seen descend from its own."""

    def __init__(self, settings: Sequence[str], log: Path) -> None:
        self._command = [sys.executable, "-m", "ch_ray", "run", *settings]
        self._log = log
        self.set_aside = 0
        self._family: set[psutil.Process] = set()
        self._killed: set[psutil.Process] = set()
        self.start()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command, stdout=log, stderr=log, env=keyless_environment(), start_new_session=True
            )

    @property
    def exit_status(self) -> int | None:
        """None while it plays. A run that gives up on so deadly a machine is given its command again."""
        if self._process.poll() == 1 and "was set aside" in self.last_words:
            self.set_aside += 1
            self.start()
        return self._process.returncode

    @property
    def last_words(self) -> str:
        return last_line(self._log.read_text(errors="replace"))

    def kill(self, target: str) -> bool:
        """False if there is no such process just now. After the group, the same command is given at once."""
        if self.exit_status is not None:
            return False
        members = self._members()
        if target == GROUP:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self.start()
            return True
        for member in set(members) - self._killed:
            with suppress(psutil.Error):
                if " ".join(member.cmdline()).startswith(f"ray::{target}"):
                    member.kill()
                    self._killed.add(member)
                    return True
        return False

    def bury(self) -> int:
        """End the run if it is live. Returns how many processes would not go by themselves."""
        if self._process.poll() is None:
            self._members()
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        deadline = time.monotonic() + _DYING_SECONDS
        while (left := list(filter(_is_alive, self._family))) and time.monotonic() < deadline:
            time.sleep(0.1)
        for member in left:
            with suppress(psutil.Error):
                member.kill()
        return len(left)

    def _members(self) -> list[psutil.Process]:
        members = []
        with suppress(psutil.Error):
            members = psutil.Process(self._process.pid).children(recursive=True)
        self._family.update(members)
        return members


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False
