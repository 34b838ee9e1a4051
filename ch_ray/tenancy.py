"""What is too dear to build for each run, such as weights: the runs in one process have it in common."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Tenancy(Generic[K, T]):
    def __init__(self, build: Callable[[K], T]) -> None:
        self._build = build
        self._built: dict[K, T] = {}
        self._tenants: Counter[K] = Counter()
        self._keepers = 0
        self._lock = threading.Lock()

    def enter(self, key: K) -> T:
        with self._lock:
            if key not in self._built:
                self._built[key] = self._build(key)
            self._tenants[key] += 1
            return self._built[key]

    def leave(self, key: K) -> T | None:
        """The last to leave is given it, to close."""
        with self._lock:
            self._tenants[key] -= 1
            return None if self._tenants[key] or self._keepers else self._built.pop(key)

    @contextmanager
    def keeping(self, close: Callable[[T], object]) -> Iterator[None]:
        """What is built stays until the block ends, for tenants that come one after another."""
        with self._lock:
            self._keepers += 1
        try:
            yield
        finally:
            with self._lock:
                self._keepers -= 1
                vacant = [key for key in self._built if not (self._tenants[key] or self._keepers)]
                left = [self._built.pop(key) for key in vacant]
            for each in left:
                close(each)
