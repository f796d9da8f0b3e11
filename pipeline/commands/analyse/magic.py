"""Recognises and validates the magic squares in a source."""

import numpy as np

from magicseeds.core.all_magic.properties import counted_from_one
from magicseeds.core.magic.many import MAX_ORDER
from magicseeds.core.properties.inspection import inspect_squares
from magicseeds.core.squares.sums import are_magic

from ...errors import InputError
from ...formats.reading.values import Batch
from ...job.base import RunTable
from ..enumerate.magic import MagicJob
from ..magic.job import MagicListing


def carried_from(table: RunTable) -> tuple[str, ...]:
    """Returns the columns of a run of magic squares that are not its user's, and none for any other run."""
    if isinstance(table.job, MagicJob):
        return table.job.own_columns()
    return tuple(table.job.schema().names) if isinstance(table.job, MagicListing) else ()


def starts_with_magic(batch: Batch) -> bool:
    """Returns whether the first square is more like a magic square than a Latin one: most of its entries differ."""
    order = batch.values.shape[1]
    return 2 * len(np.unique(batch.values[0])) > order * order + order


def _why_not_magic(square: Batch) -> str:
    values = counted_from_one(square.values) if square.values.min() == 0 else square.values
    found = inspect_squares(values, square.empty, square.bases(None))
    if found.holds("latin")[0] and not square.empty.any():
        return "this is a Latin square, but magic squares are needed here"
    if values is not square.values and not square.empty.any():
        return f"it is not a magic square of 0 to {values.size - 1}: inspect says why"
    reason = found.reasons["normal"][0] or found.reasons["magic"][0]
    return f"it is not a magic square of 1 to {values.size}: {reason}"


def checked_magic_squares(batch: Batch) -> np.ndarray:
    """Returns a batch's squares as they are written. Each must be magic, with consecutive numbers from 0 or 1."""
    if (order := batch.values.shape[1]) > MAX_ORDER:
        raise InputError(f"{batch.locations[0]}: order {order} is past the limit for magic squares, order {MAX_ORDER}")
    squares = batch.values.clip(-1, order * order + 1).astype(np.int16)
    for index in np.flatnonzero(~are_magic(counted_from_one(squares)) | batch.empty.any(axis=(1, 2))).tolist():
        raise InputError(f"{batch.locations[index]}: {_why_not_magic(batch.slice(index, index + 1))}")
    return squares
