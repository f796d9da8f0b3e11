"""What `count`, `enumerate` and `estimate` share for magic squares: their checks, and the choice of search."""

import logging
from typing import cast

import numpy as np

from magicseeds.core import published
from magicseeds.core.all_magic.by_cells import CellSearch
from magicseeds.core.all_magic.by_series import MAX_COUNT_ORDER, SeriesSearch
from magicseeds.core.all_magic.query import KINDS, MAX_ORDER, Query, Search
from magicseeds.core.all_magic.series import ORDERS as SERIES_ORDERS
from magicseeds.core.squares.board import EMPTY, first_cell
from magicseeds.core.squares.sums import check_sums

from .. import checks
from ..choices import MagicKind
from ..display.amounts import format_approx
from ..errors import InputError
from ..formats.reading.reader import ReadSettings
from ..formats.reading.values import Batch
from ..job.base import as_flags
from .sources import Source, prefix_errors, read_given

_SERIES_SECONDS = 5  # with given numbers, the search by series takes about this long however many there are


def _checked_kind(kind: object) -> MagicKind | None:
    if kind is None:
        return None
    names = {
        checks.choice("kind of magic square", name, KINDS) for name in checks.split_items("kind", str(kind).lower())
    }
    return cast(MagicKind, names.pop() if len(names) == 1 else "ultramagic")


def _given_numbers(batch: Batch, base: int | None) -> np.ndarray:
    """Returns a partial magic square with numbers from 1, and with 0 in each empty cell."""
    [values], order = batch.values, batch.values.shape[1]
    is_empty, lowest = batch.empty[0] | (values == EMPTY), 1 if base is None else base
    if batch.is_renamed:
        raise InputError("it has letters or words, but a magic square has numbers: mark empty cells with . or `empty`")
    if (
        base is None
        and np.count_nonzero((values == 0) & ~is_empty) == 1
        and (is_empty.any() or check_sums(values).magic)
    ):
        raise InputError("0 may be a number or an empty cell: give `input_base=0` for the first, or 1 for the second")
    is_empty |= (values == 0) & (lowest == 1)
    if cell := first_cell(~is_empty & ((values < lowest) | (values >= lowest + order**2))):
        raise InputError(f"cell {cell} holds {values[cell]}, which is outside {lowest} to {lowest + order**2 - 1}")
    numbers, counts = np.unique(values[~is_empty], return_counts=True)
    for number in numbers[counts > 1]:
        first, second, *_ = map(tuple, np.argwhere(~is_empty & (values == number)).tolist())
        raise InputError(f"cells {first} and {second} both hold {number}, but a magic square has each number once")
    if lowest == 0:
        logging.getLogger("magicseeds").warning("1 is added to each given number, so that they start at 1.")
    return np.where(is_empty, 0, values + 1 - lowest)


def checked_query(order: object, kind: object, given: Source | None, reading: ReadSettings) -> Query:
    """Validates the arguments that say which magic squares are meant."""
    known_kind = _checked_kind(kind)
    if given is None:
        if order is None:
            raise InputError("give an order, or a partial square with `given`")
        return Query(checks.integer("order", order, 1, MAX_ORDER, " with `magic`"), known_kind)
    with read_given(given, reading, order) as batch, prefix_errors(batch.locations[0]):
        if (own := batch.values.shape[1]) > MAX_ORDER:
            raise InputError(f"order {own} is past the limit for completing a magic square, order {MAX_ORDER}")
        return Query(own, known_kind, tuple(_given_numbers(batch, reading.base).ravel().tolist()))


def suits_series(query: Query) -> bool:
    """Returns whether the search by series can answer a query."""
    return query.kind is None and query.order in SERIES_ORDERS and not (query.given and query.order > MAX_COUNT_ORDER)


def is_faster_by_series(query: Query) -> bool:
    return suits_series(query) and (not query.given or CellSearch(query).rough_size().seconds > _SERIES_SECONDS)


def search_for(query: Query, by_series: bool) -> Search:
    return SeriesSearch(query) if by_series else CellSearch(query)


def describe(command: str, query: Query, flags: str = "") -> str:
    """Returns a command line for `Job.describe`."""
    text = f"{command} {query.order} --magic{as_flags(kind=query.kind)}{flags}"
    numbers = " ".join(str(number or ".") for number in query.given or ())
    return f"{text} --given - <<< '{numbers}'" if query.given else text


def published_figure(query: Query) -> str:
    """Returns a clause for the end of a refusal, with the published number of the query's squares if there is one."""
    sequence, squares = published.MAGIC[query.kind], "up to rotation and reflection"
    if query.given:
        return ""
    if query.order in sequence.values:
        return f"; the published count is {sequence.values[query.order]:,}, {squares} (OEIS {sequence.oeis})"
    if estimate := published.MAGIC_ESTIMATES[query.kind].get(query.order):
        return f"; the published estimate is {format_approx(estimate)}, {squares}"
    return ""
