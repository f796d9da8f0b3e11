"""A job's rows without a cluster or a store."""

from collections.abc import Iterable, Iterator
from itertools import count, takewhile

import pyarrow as pa

from .base import Job
from .spool import Spool, unpack


def first_rows(pieces: Iterable[pa.Table | None], limit: int | None) -> Iterator[pa.Table]:
    """The pieces that hold rows, up to a number of rows. It asks for no piece that it does not need."""
    for piece in pieces:
        if piece is None or piece.num_rows == 0:
            continue
        yield piece.slice(0, limit)
        if limit is not None and (limit := limit - piece.num_rows) <= 0:
            return


def stream(job: Job, part: int = 0, parts: int = 1, spool: Spool | None = None) -> Iterator[pa.Table]:
    units = takewhile(job.has_unit, count(part, parts))
    pieces = (piece for unit in units for piece in job.compute(unit, unpack(spool.packed(unit) if spool else None)))
    return first_rows(pieces, job.row_limit())
