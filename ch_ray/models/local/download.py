"""Downloads a model in a process of its own: the Hub's client cannot be interrupted, and a process can."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from ch_ray.errors import RunError, UsageError
from ch_ray.models.local.files import fetch_files
from ch_ray.paths import child_environment


def download(name: str, abandon: Callable[[], object]) -> None:
    """Returns early once `abandon` gives something true. Raises what `fetch_files` raises."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=child_environment(),
        start_new_session=True,
    ) as process:
        try:
            while process.poll() is None:
                if abandon():
                    return
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
        finally:
            process.kill()
        assert process.stdout
        said = process.stdout.read().decode(errors="replace").strip()
    if process.returncode:
        kind = UsageError if process.returncode == UsageError.exit_status else RunError
        raise kind(said or f"The download of {name} was cut short. The same command tries again.")


def _die_with_the_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_die_with_the_caller, daemon=True).start()
    try:
        fetch_files(sys.argv[1])
    except RunError as error:
        print(error)
        sys.exit(error.exit_status)
