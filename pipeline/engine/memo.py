"""What a process works out once for a job: for all its threads, or for each."""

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
    """Keeps each thread's latest value, for buffers that threads cannot share."""
    own = local()

    def latest(key: Key) -> Value:
        if getattr(own, "key", None) != key:
            own.key, own.value = key, make(key)
        return own.value

    return latest


class LazyList(Generic[Value]):
    """The items of an iterator, by number, made only as far as they are asked for."""

    def __init__(self, make: Callable[[], Iterator[Value]]) -> None:
        self._make, self._source, self._lock = make, make(), Lock()
        self._items: list[Value] = []

    def get(self, index: int) -> Value | None:
        with self._lock:
            try:
                while len(self._items) <= index and (item := next(self._source, None)) is not None:
                    self._items.append(item)
            except BaseException:  # an interrupted generator looks finished, which would cut the plan short
                self._source, self._items = self._make(), []
                raise
            return self._items[index] if index < len(self._items) else None

    def count(self) -> int:
        self.get(2**62)
        return len(self._items)
