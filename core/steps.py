"""Runs long computations. Each is a generator that yields so that it can be stopped, and returns its answer.

One that knows how far it has come yields that fraction. The others yield None.
"""

from collections.abc import Generator
from concurrent.futures import CancelledError
from threading import Event
from typing import TypeVar

Value = TypeVar("Value")
Steps = Generator[float | None, None, Value]


def finish(steps: Steps[Value], stopping: Event | None = None) -> Value:
    """Runs a computation to its end and returns its answer. Raises CancelledError once `stopping` is set."""
    while not (stopping and stopping.is_set()):
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    raise CancelledError


def as_part(steps: Steps[Value], before: float, share: float) -> Steps[Value]:
    """Runs a computation that is a share of a larger one, and yields the fractions of that larger one."""
    while True:
        try:
            fraction = next(steps)
        except StopIteration as end:
            return end.value
        yield None if fraction is None else before + share * fraction
