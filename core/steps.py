"""A long computation is a generator: it yields now and then so that it can be stopped, and returns its answer."""

from collections.abc import Generator
from concurrent.futures import CancelledError
from threading import Event
from typing import TypeVar

Value = TypeVar("Value")


def finish(steps: Generator[None, None, Value], stopping: Event | None = None) -> Value:
    while not (stopping and stopping.is_set()):
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    raise CancelledError
