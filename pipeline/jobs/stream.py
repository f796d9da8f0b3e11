"""A job's rows in their order, on this thread, without a cluster or a store."""

from collections.abc import Iterable, Iterator
from itertools import count, takewhile

import pyarrow as pa

from .base import DatasetJob, Piece
from .spool import Inputs, unpack


def first_rows(pieces: Iterable[Piece], limit: int | None) -> Iterator[pa.Table]:
    """Yields the pieces that hold rows, up to a number of rows. It asks for no piece that it does not need."""
    for piece in pieces:
        if not isinstance(piece, pa.Table) or piece.num_rows == 0:
            continue
        yield piece.slice(0, limit)
        if limit is not None:
            limit -= piece.num_rows
            if limit <= 0:
                return


def pieces_of(job: DatasetJob, unit: int, inputs: Inputs | None) -> Iterator[Piece]:
    return job.compute(unit, unpack(inputs.packed(unit) if inputs else None))


def units_of_part(job: DatasetJob, part: int, parts: int) -> Iterator[int]:
    return takewhile(job.has_unit, count(part, parts))


def stream(job: DatasetJob, part: int = 0, parts: int = 1) -> Iterator[pa.Table]:
    pieces = (piece for unit in units_of_part(job, part, parts) for piece in job.compute(unit))
    return first_rows(pieces, job.row_limit())
