"""Tasks that stand or fall together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ch_ray.runner.crew import LostError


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
