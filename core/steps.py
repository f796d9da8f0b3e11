"""Runs long computations that can be cancelled.

Each is a generator, of type `Steps`, that yields regularly and returns its result. It yields the fraction done if it
knows that, and otherwise None as a heartbeat.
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


def as_part(steps: Steps[Value], before: float, span: float) -> Steps[Value]:
    """Runs one part of a larger computation, and rescales its progress to `before + span * fraction`."""
    while True:
        try:
            fraction = next(steps)
        except StopIteration as end:
            return end.value
        yield None if fraction is None else before + span * fraction


def as_heartbeats(steps: Steps[Value]) -> Steps[Value]:
    """Runs a part whose share of a larger computation is unknown, so that its fractions would mislead."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
        yield None
