"""Reads the squares, counts their transversals, and sorts out the many that plainly have no mate."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from magicseeds.core.properties import mate_search, transversals
from magicseeds.core.properties.mates import try_quickly
from magicseeds.core.steps import finish

from ...errors import InputError
from ...formats.reading.reader import Reading
from ...jobs.magic.mates import MateListing
from ..common.sources import Source, batches_of, latin_symbols
from .answers import Mates

_SQUARES_AT_ONCE = {11: 200, 12: 10, 13: 1, 14: 1}  # so that answers keep coming


class Look(NamedTuple):
    square: np.ndarray
    so_far: Mates  # the whole answer, unless it needs a search
    needs_search: bool


def _looks_at(squares: np.ndarray, wheres: list[str], job: MateListing) -> Iterator[Look]:
    order = squares.shape[1]
    is_in_reach = order <= (mate_search.MAX_ORDER_WITH_A_LIMIT if job.limit else mate_search.MAX_ORDER)
    if order <= mate_search.MAX_ORDER:
        usable, counts = finish(try_quickly(squares, job.latin))
    else:
        usable = finish(transversals.count_transversals(squares, diagonal=not job.latin))
        counts = usable if is_in_reach else np.zeros_like(usable)
    diagonal = finish(transversals.count_transversals(squares, diagonal=True)) if job.latin else usable
    every = usable.tolist() if job.latin else [None] * len(squares)
    mates, none = 0 if is_in_reach else None, np.empty((0, order, order), np.int64)
    for k, size in enumerate(diagonal.tolist()):
        so_far = Mates(wheres[k], order, size, mates, is_in_reach, none, transversals=every[k])
        yield Look(squares[k], so_far, bool(counts[k]))


def first_looks(source: Source, reading: Reading, job: MateListing) -> Iterator[Look]:
    for batch in batches_of(source, reading):
        if (order := batch.values.shape[1]) > transversals.MAX_ORDER:
            raise InputError(
                f"{batch.wheres[0]}: order {order} is past the limits: "
                f"{transversals.MAX_ORDER} for diagonal transversals, and {mate_search.MAX_ORDER} for mates"
            )
        squares = latin_symbols(batch, reading.base, diagonals=False)
        size = _SQUARES_AT_ONCE.get(order, len(squares))
        for first in range(0, len(squares), size):
            yield from _looks_at(squares[first : first + size], batch.wheres[first : first + size], job)
