"""A job's rows in their order, on this thread, without a cluster or a store."""

from collections.abc import Iterable, Iterator
from itertools import count, takewhile

import pyarrow as pa

from .base import DatasetJob
from .spool import Spool, unpack


def first_rows(pieces: Iterable[pa.Table | None], limit: int | None) -> Iterator[pa.Table]:
    """Yields the pieces that hold rows, up to a number of rows. It asks for no piece that it does not need."""
    for piece in pieces:
        if piece is None or piece.num_rows == 0:
            continue
        yield piece.slice(0, limit)
        if limit is not None:
            limit -= piece.num_rows
            if limit <= 0:
                return


def pieces_of(job: DatasetJob, unit: int, spool: Spool | None) -> Iterator[pa.Table | None]:
    return job.compute(unit, unpack(spool.packed(unit) if spool else None))


def units_of_part(job: DatasetJob, part: int, parts: int) -> Iterator[int]:
    return takewhile(job.has_unit, count(part, parts))


def stream(job: DatasetJob, part: int = 0, parts: int = 1) -> Iterator[pa.Table]:
    pieces = (piece for unit in units_of_part(job, part, parts) for piece in job.compute(unit))
    return first_rows(pieces, job.row_limit())
