"""The `ch` command in a process of its own, as a user runs it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from uuid import uuid4

import psutil

CH = (sys.executable, "-m", "ch_ray")


def ch(*arguments, **options):
    return subprocess.run([*CH, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Launched(subprocess.Popen):
    """In a process group of its own. All that it starts inherits a mark by which it can be found."""

    def __init__(self, *arguments):
        self.mark = uuid4().hex
        super().__init__(
            [*CH, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            env=os.environ | {"CH_TEST_MARK": self.mark},
        )
        self._seen = set()

    def family(self):
        """Every live process that came of this one, whoever its parent is now."""
        with suppress(psutil.Error):
            self._seen.update(psutil.Process(self.pid).children(recursive=True))
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("CH_TEST_MARK") == self.mark:
                    self._seen.add(process)
        return [process for process in self._seen if _alive(process)]

    def actor(self, name):
        for process in self.family():
            with suppress(psutil.Error):
                if " ".join(process.cmdline()).startswith(f"ray::{name}"):
                    return process
        return None

    def signal_group(self, number):
        self.family()
        os.killpg(self.pid, number)

    def finish(self):
        output, _ = self.communicate(timeout=240)
        return output


def _alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def launched(*arguments):
    with Launched(*arguments) as process:
        try:
            yield process
        finally:
            for member in process.family():
                with suppress(psutil.Error):
                    member.send_signal(signal.SIGKILL)
