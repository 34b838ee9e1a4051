"""Ray's driver, as `launcher` starts it: it plays the runs that it is sent, all at once."""

import asyncio
import logging
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import psutil
import ray
from ray.exceptions import AuthenticationError, RayError

from ch_ray.cluster.pool import Pool
from ch_ray.cluster.protocol import Attempt, ClusterError, Outcome
from ch_ray.errors import RunError
from ch_ray.runner.crew import LostError
from ch_ray.values import shorten

_OBJECT_STORE_BYTES = 256 << 20
_ENDING = threading.Event()


def serve(descriptor: str, scratch: str, mode: str) -> None:
    threading.Thread(target=_die_with_the_caller, args=(scratch,), daemon=True).start()
    pipe = Connection(int(descriptor))
    os.set_inheritable(pipe.fileno(), False)
    charter = pipe.recv()
    try:
        _attach() if mode == "attach" else _start(scratch)
    except ClusterError as error:
        for message in _messages(pipe):
            if isinstance(message, Attempt):
                pipe.send((str(message.folder), _traced(error)))
    except Exception as error:
        # On a busy machine it may time out. The supervisor tries again.
        print(f"Ray did not start: {shorten(str(error), 160)}", flush=True)
        os.killpg(0, signal.SIGKILL)
    else:
        asyncio.run(_Desk(pipe, Pool(charter, attached=mode == "attach")).serve())
    _ENDING.set()
    ray.shutdown(wait_for_processes=True)


class _Desk:
    """An `Attempt` is played, and answered with how it ended. The name of its folder abandons it."""

    def __init__(self, pipe: "Connection[Any, Any]", pool: Pool) -> None:
        self._pipe = pipe
        self._pool = pool
        self._playing: dict[str, asyncio.Task[object]] = {}

    async def serve(self) -> None:
        tidying, messages = asyncio.create_task(self._pool.tidy()), _messages(self._pipe)
        while message := await asyncio.to_thread(next, messages, None):
            if isinstance(message, Attempt):
                run = str(message.folder)
                self._say(run, "")
                self._playing[run] = asyncio.create_task(self._pool.play(message, partial(self._say, run)))
                self._playing[run].add_done_callback(partial(self._answer, run))
            elif message in self._playing:
                self._playing[message].cancel()
        tidying.cancel()

    def _say(self, run: str, news: Outcome | BaseException | str) -> None:
        self._pipe.send((run, news))

    def _answer(self, run: str, playing: asyncio.Task[object]) -> None:
        del self._playing[run]
        error = LostError("the actors did not stop") if playing.cancelled() else playing.exception()
        self._say(run, _traced(error) if error else Outcome(playing.result()))


def _messages(pipe: "Connection[Any, Any]") -> Iterator[Attempt | str]:
    with suppress(EOFError, OSError):
        yield from iter(pipe.recv, None)


def _traced(error: BaseException) -> BaseException:
    """With its traceback as a note, and in a form that reaches the caller."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RunError(f"{type(error).__name__}: {error}")
    error.add_note(trace)
    return error


def _die_with_the_caller(scratch: str) -> None:
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _start(scratch: str) -> None:
    ray.init(
        address="local",
        include_dashboard=False,
        # Looking for TPUs can ask a metadata address too.
        resources={"TPU": 0},
        object_store_memory=_OBJECT_STORE_BYTES,
        logging_level=logging.ERROR,
        _temp_dir=scratch,
    )
    vital = [child for child in psutil.Process().children() if child.name() in ("raylet", "gcs_server")]
    threading.Thread(target=_die_with_ray, args=(vital,), daemon=True).start()


def _die_with_ray(vital: list[psutil.Process]) -> None:
    """Without one of these, a new actor would wait for ever. The supervisor starts a whole new Ray."""
    with suppress(psutil.Error):
        while all(process.status() != psutil.STATUS_ZOMBIE for process in vital):
            time.sleep(0.25)
    if not _ENDING.is_set():
        print("its raylet or its control service had died", flush=True)
        os.killpg(0, signal.SIGKILL)


def _attach() -> None:
    if os.environ.get("RAY_ADDRESS") == "local":
        raise ClusterError("RAY_ADDRESS=local would start a new Ray. Unset it, or leave cluster=attach out.")
    try:
        # Ray itself prefers RAY_ADDRESS to this, unless it is empty.
        ray.init(address="auto", logging_level=logging.ERROR)
    except AuthenticationError:  # It is a ConnectionError too.
        raise ClusterError(
            "cluster=attach was refused by that Ray. Set RAY_AUTH_TOKEN to what `ray get-auth-token` prints "
            "on its head, or RAY_AUTH_MODE=disabled if it has no token."
        ) from None
    except ConnectionError:
        raise ClusterError("cluster=attach found no running Ray. Start one, or set RAY_ADDRESS.") from None
    except (RayError, RuntimeError, ValueError) as error:
        raise ClusterError(f"cluster=attach could not join that Ray: {shorten(str(error), 300)}") from None
    # To stop a job, Ray signals all its processes. The actors would die with this one, and not stop cleanly.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


if __name__ == "__main__":
    serve(*sys.argv[1:])
