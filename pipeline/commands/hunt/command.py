"""The function `hunt`. It reads and validates all its input first, so a bad square stops it before any work."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Unpack

import numpy as np
import pyarrow as pa

from magicseeds.core.properties.mates import MAX_ORDER
from magicseeds.core.squares.main_classes import main_classes
from magicseeds.core.steps import finish

from ... import checks
from ...engine.inputs import Spool, pack, unpack
from ...engine.run import OnRows, run_job
from ...errors import InputError
from ...formats.columns import square_column
from ...formats.reading.reader import ReadSettings
from ...options import SourceOptions, with_options
from ..sources import Source, batches_up_to, checked_options, latin_symbols, name_of
from .job import INPUT, MAX_BLOCK_SQUARES, Hunt, HuntResult

DEFAULT_SQUARES = {7: 1000, 8: 100_000, 9: 1_000_000, 10: 1_000_000}  # by order, for those that random squares serve
MAX_SQUARES = 1_000_000 * MAX_BLOCK_SQUARES
MAX_EXCLUDED = 1_000_000  # every task carries them

# These constants define stored blocks, so never retune them. A block takes searches until their loads add up.
BLOCK_LOAD = 1000
SHARES_AND_LOAD = {11: (1, 250), 12: (128, 1000)}  # below these orders a square is one search, with a load of 1


def _latin_squares(source: Source, reading: ReadSettings, are_seeds: bool, shown: bool) -> Iterator[np.ndarray]:
    """Yields a source's valid squares in batches."""
    for batch in batches_up_to(MAX_ORDER, "a hunt", source, reading, shown):
        yield latin_symbols(batch, reading.base, diagonals=are_seeds)


def _known_classes(source: Source, reading: ReadSettings, shown: bool) -> list[str]:
    classes: set[str] = set()
    for seeds in _latin_squares(source, reading, True, shown):
        classes.update(square_column(finish(main_classes(seeds))[0]).to_pylist())
        if len(classes) > MAX_EXCLUDED:
            raise InputError(f"`exclude` takes at most {MAX_EXCLUDED:,} main classes: filter the finds afterwards")
    return sorted(classes)


def _spool_squares(batches: Iterator[np.ndarray], order: int | None, spool: Spool) -> Hunt:
    """Splits the user's squares into units, and returns the job that searches them."""
    digest, orders, squares = sha256(), set(), 0
    unit, loads = list[dict[str, object]](), 0
    for batch in batches:
        if order not in (None, batch.shape[1]):
            raise InputError(f"square {squares + 1} has order {batch.shape[1]}, not {order}")
        orders.add(batch.shape[1])
        shares, load = SHARES_AND_LOAD.get(batch.shape[1], (1, 1))
        for square in square_column(batch).to_pylist():
            digest.update(f"{square},".encode())
            squares += 1
            for share in range(shares):
                if loads + load > BLOCK_LOAD:
                    spool.add_unit([pa.Table.from_pylist(unit, INPUT)])
                    unit, loads = [], 0
                unit.append({"square": square, "share": share, "shares": shares})
                loads += load
    spool.add_unit([pa.Table.from_pylist(unit, INPUT)])
    return Hunt(orders.pop() if len(orders) == 1 else order, squares, digest=digest.hexdigest(), blocks=len(spool))


class _Inputs:
    """Adds the classes to leave out to each unit's own squares, if it has any."""

    def __init__(self, spool: Spool, known: list[str]) -> None:
        zeros = np.zeros(len(known), np.int32)
        self._spool, self._known = spool, pa.table([known, zeros, zeros], schema=INPUT)
        self._packed = pack(self._known)

    def packed(self, unit: int) -> bytes:
        if len(self._spool) == 0:
            return self._packed
        return pack(pa.concat_tables([*unpack(self._spool.packed(unit)), self._known]))


def _random_hunt(order: int | None, squares: int | None, seed: int | None) -> Hunt:
    if order is None:
        raise InputError("give an order, or your own Latin squares with `source`")
    own = f" (with your own squares as `source`, up to {MAX_ORDER})"
    order = checks.integer("order", order, min(DEFAULT_SQUARES), max(DEFAULT_SQUARES), own)
    squares = DEFAULT_SQUARES[order] if squares is None else checks.integer("squares", squares, 1, MAX_SQUARES)
    return Hunt(order, squares, checks.random_seed(seed))


@with_options
def hunt(
    order: int | None = None,
    *,
    squares: int | None = None,
    seed: int | None = None,
    source: Source | None = None,
    exclude: Source | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[SourceOptions],
) -> HuntResult:
    """Hunts for seeds that have a mate, among the relatives of random Latin squares or of your own.

    A relative of a Latin square is a seed that comes of permuting its rows and columns, after its symbols may have
    changed roles with either. A random square of order 10 has about 280.

    Args:
        order: From 7 to 10. With `source` it goes up to 12, and may be left out.
        squares: How many random Latin squares. The default is 1000 at order 7, 100,000 at 8, and then a million.
        seed: The random seed. The default is 0, and another gives other squares.
        source: Your own Latin squares: a file, a run's folder, an earlier result, strings or arrays.
        exclude: Seeds that you already know, in any of those forms. Their main classes are left out.
        on_rows: A function that gets the rows as they are found, as in `enumerate_seeds`.

    Returns:
        A result with `len`, `to_arrow()` and `to_pandas()`. It is a source for `graph`, `mates` and `magic`.

    Example:
        >>> hunt(source="0231310213202013").to_arrow().to_pylist()
        [{'square': '0231310213202013', 'mates': 1}]
    """
    settings, reading = checked_options(options)
    if source is not None and (squares is not None or seed is not None):
        raise InputError("`squares` and `seed` choose random squares, so they cannot go with `source`")
    if source is not None and exclude is not None and name_of(source) == name_of(exclude) == "-":
        raise InputError("standard input can be only one of `source` and `exclude`")
    with closing(Spool()) as spool:
        if source is None:
            job = _random_hunt(order, squares, seed)
        else:
            order = None if order is None else checks.integer("order", order, 1, MAX_ORDER)
            job = _spool_squares(_latin_squares(source, reading, False, settings.progress), order, spool)
            job = replace(job, source_name=name_of(source))
        known = [] if exclude is None else _known_classes(exclude, reading, settings.progress)
        if exclude is not None:
            job = replace(job, excluded=sha256(",".join(known).encode()).hexdigest(), exclude_name=name_of(exclude))
        return run_job(job, settings, _Inputs(spool, known), on_rows)
