"""Caches for what a job computes once in each process, or once in each thread."""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, wraps
from threading import Lock, RLock, local
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def per_job(method: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Caches a method by the job's value, since each task unpickles its own copy of the job."""
    cached, lock = lru_cache(maxsize=4)(method), RLock()

    @wraps(method)
    def once(job: Key) -> Value:
        with lock:
            return cached(job)

    return once


def per_thread(make: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Caches each thread's latest value, for buffers that threads cannot share."""
    state = local()

    def latest(key: Key) -> Value:
        if getattr(state, "key", None) != key:
            state.key, state.value = key, make(key)
        return state.value

    return latest


class LazyList(Generic[Value]):
    """A thread-safe list that takes items from an iterator only as far as they are requested."""

    def __init__(self, make: Callable[[], Iterator[Value]]) -> None:
        self._make, self._source, self._lock = make, make(), Lock()
        self._items: list[Value] = []

    def get(self, index: int) -> Value | None:
        with self._lock:
            try:
                while len(self._items) <= index and (item := next(self._source, None)) is not None:
                    self._items.append(item)
            except BaseException:  # an interrupted generator looks finished, which would truncate the plan
                self._source, self._items = self._make(), []
                raise
            return self._items[index] if index < len(self._items) else None

    def count(self) -> int:
        self.get(2**62)
        return len(self._items)
