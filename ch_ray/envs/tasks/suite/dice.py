"""Gives each episode dice of its own in packages that use the global `random`, and keeps them from printing.

Seeding or swapping the global generator would disturb other threads. So the package's modules get a
stand-in for `random`, which is the real one except inside `lending`.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

_LENT: ContextVar[random.Random | None] = ContextVar("dice", default=None)


class _StandIn:
    def __getattr__(self, name: str) -> object:
        return getattr(_LENT.get(), name, None) or getattr(random, name)


def _print(*words: object, **options: Any) -> None:  # noqa: ANN401
    if _LENT.get() is None:
        print(*words, **options)


def isolate(*modules: str) -> None:
    for name in modules:
        names = vars(import_module(name))
        names["print"] = _print
        if names.get("random") is random:
            names["random"] = _StandIn()


@contextmanager
def lending(dice: random.Random) -> Iterator[None]:
    """On this thread, isolated modules roll these dice and print nothing."""
    token = _LENT.set(dice)
    try:
        yield
    finally:
        _LENT.reset(token)
