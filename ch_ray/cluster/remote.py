"""Calls on an object that an actor hosts, as if it were here."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ray.exceptions import RayActorError, RayError, RayTaskError, UnserializableException

from ch_ray.errors import RunError
from ch_ray.runner.crew import LostError
from ch_ray.values import last_line, shorten


class Remote:
    """Stands for the object that an actor holds under a key. It can be sent to other actors."""

    def __init__(self, actor: Any, key: str) -> None:  # noqa: ANN401 - Ray's handles are not typed
        self._actor = actor
        self._key = key

    def __getattr__(self, method: str) -> Callable[..., Awaitable[object]]:
        if method.startswith("_"):
            raise AttributeError(method)

        async def call(*args: object) -> object:
            with plain_errors():
                return await self._actor.call.remote(self._key, method, args)

        return call


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise what the remote code raised, and `LostError` for anything that went wrong in Ray."""
    try:
        yield
    except RayError as error:
        raise _plain(error.cause if isinstance(error, RayTaskError) else error) from error


def _plain(error: BaseException) -> BaseException:
    if not isinstance(error, RayError):
        return error
    # These two stand for an exception that pickle could not carry. A new actor would only raise it again.
    if type(error) in (RayError, UnserializableException):
        return RunError(f"An actor failed with {_last_line(error)}")
    if isinstance(error, RayActorError) and error.actor_init_failed:
        return LostError(f"it could not start: {_last_line(error)}")
    return LostError(type(error).__name__)


def _last_line(error: RayError) -> str:
    """Ray's message ends with the traceback, and that with the cause."""
    return shorten(last_line(str(error)), 300)
