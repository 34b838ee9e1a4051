"""Turns a signal, or a failure of whoever waits for a folder's work, into a clean stop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar

from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop

T = TypeVar("T")

_ECHO_SECONDS = 0.1
"""A wrapper such as `uv run` passes on a Ctrl-C that its child got as well. That is not a second one."""


class ImpatienceError(KeyboardInterrupt):
    """A second Ctrl-C. The run has been asked to stop, and was not waited for."""


def see_through(work: Callable[[], T], folder: Folder, show: Callable[[], None], seconds: float) -> T:
    """Do the folder's work, and `show` it this often. If the caller fails, the work is stopped cleanly."""
    # On a thread of its own, it is not in the way of the display, or of a notebook's event loop.
    thread = ThreadPoolExecutor(1, thread_name_prefix="run")
    playing = thread.submit(work)
    thread.shutdown(wait=False)
    try:
        while wait([playing], timeout=seconds).not_done:
            show()
    except ImpatienceError:
        raise
    except BaseException:
        ask_to_stop(folder, "its caller failed")
        wait([playing])
        raise
    return playing.result()


@contextmanager
def stop_on_signals(folder: Folder) -> Iterator[None]:
    presses: list[float] = []

    def stop(number: int, _: object) -> None:
        if number == signal.SIGINT:
            presses.append(time.monotonic())
            if presses[-1] - presses[0] > _ECHO_SECONDS:
                raise ImpatienceError
        with suppress(RunError):
            ask_to_stop(
                folder,
                "Ctrl-C was pressed" if number == signal.SIGINT else f"it got {signal.Signals(number).name}",
            )

    main = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    numbers = [
        signal.SIGINT,
        signal.SIGTERM,
        *([] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]),
    ]
    before = {number: signal.signal(number, stop) for number in numbers if main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
