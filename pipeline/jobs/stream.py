"""A job's rows without a cluster or a store."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import count, takewhile
from threading import Event
from typing import TypeVar

import pyarrow as pa

from .base import Job

Value = TypeVar("Value")


def first_rows(pieces: Iterable[pa.Table | None], limit: int | None) -> Iterator[pa.Table]:
    """The pieces that hold rows, up to a number of rows. It asks for no piece that it does not need."""
    for piece in pieces:
        if piece is None or piece.num_rows == 0:
            continue
        yield piece.slice(0, limit)
        if limit is not None and (limit := limit - piece.num_rows) <= 0:
            return


def stream(job: Job, part: int = 0, parts: int = 1) -> Iterator[pa.Table]:
    units = takewhile(job.has_unit, count(part, parts))
    return first_rows((piece for unit in units for piece in job.compute(unit)), job.row_limit())


def finish(steps: Generator[None, None, Value], stopping: Event | None = None) -> Value:
    """Runs a stoppable computation to its end."""
    while not (stopping and stopping.is_set()):
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    raise CancelledError
