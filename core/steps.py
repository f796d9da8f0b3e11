"""Runs long computations. Each is a generator that yields so that it can be stopped, and returns its answer."""

from collections.abc import Generator
from concurrent.futures import CancelledError
from threading import Event
from typing import TypeVar

Value = TypeVar("Value")


def finish(steps: Generator[None, None, Value], stopping: Event | None = None) -> Value:
    """Runs a computation to its end and returns its answer. Raises CancelledError once `stopping` is set."""
    while not (stopping and stopping.is_set()):
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    raise CancelledError
