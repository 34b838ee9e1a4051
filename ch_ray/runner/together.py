"""Tasks that stand or fall together."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from ch_ray.runner.crew import LostError

T = TypeVar("T")


@asynccontextmanager
async def together() -> AsyncIterator[asyncio.TaskGroup]:
    """A task group that raises one plain error: a lost actor if there is one, since the rest may follow."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        lost = (each for each in errors.exceptions if isinstance(each, LostError))
        error = next(lost, errors.exceptions[0])
        raise error from error.__cause__


async def all_of(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Their results, in order."""
    async with together() as group:
        tasks = [group.create_task(each) for each in work]
    return [task.result() for task in tasks]
