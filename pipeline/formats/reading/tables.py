"""Reads a table that has a square in each row, and keeps its other columns.

It is a Parquet file, a data frame, or text under a header. A square is in one column, or in n² numbered ones.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..columns import storable
from .cells import HOLE, as_rows, is_flat_size, is_packed_square, is_plausible, parse_cell, split_words
from .items import RawSquare, bad_square
from .lines import with_holes
from .values import Batch, OnBad, in_batches, is_square_string

CHUNK_ROWS = 2000
_MAX_NAMES_SHOWN = 12


class Chunk(NamedTuple):
    """Consecutive rows of a table, with the location of each."""

    locations: list[str]
    rows: pa.Table


def square_columns(names: Sequence[str], column: str | None) -> list[list[str]]:
    """Returns the columns of each square in a row, or an empty list. `column` may name several, with commas."""
    if column and column in names:
        return [[column]]
    by_key, wanted = {name.lower(): name for name in names}, re.split(" *, *", (column or "square").lower())
    found = [[by_key[key]] for key in wanted if key in by_key]
    if found or column:
        return found if len(found) == len(wanted) else []
    numbered = {name: match for name in names if (match := re.fullmatch(r"(\D+)([0-9]+)", name))}
    is_one_series = len({match[1] for match in numbered.values()}) == 1 and len(numbered) < sum(map(bool, names))
    if is_one_series and is_flat_size(len(numbered)):
        return [sorted(numbered, key=lambda name: int(numbered[name][2]))]
    return []


def no_column(name: str, names: Sequence[str], column: str | None) -> InputError:
    shown = ", ".join(each[:40] for each in names[:_MAX_NAMES_SHOWN]) + ", …" * (len(names) > _MAX_NAMES_SHOWN)
    return InputError(f"{name} has no column {column or 'square'}, but only {shown}: choose one as `column`")


def is_a_grid(rows: pa.Table) -> bool:
    """Returns whether a table is a matrix of cells: one square, or a flat square in each row."""
    width, first_row = rows.num_columns, (cell for row in rows[:1].to_pylist() for cell in row.values())
    has_the_shape = width == rows.num_rows or is_flat_size(width)
    are_cells = all(cell is None or parse_cell(str(cell).lower()) for cell in first_row)
    return has_the_shape and are_cells and not square_columns(rows.column_names, None)


def are_one_square(records: Iterable[dict[str, Any]], columns: list[str]) -> bool:
    """Returns whether the records are the rows of one square of order n², rather than flat squares of order n."""
    rows = [[str(record.get(name, "")) for name in columns] for record in islice(records, len(columns))]
    return len(rows) == len(columns) > 1 and is_plausible(rows) and not is_plausible(as_rows(rows[0]))


def raw_square(where: str, text: str, empty: str | None) -> RawSquare:
    """Reads the square in one field: a packed one, its packed rows, or its cells in any brackets."""
    if is_square_string(text := (text if empty is None else with_holes(text, empty)).strip(" '").lower()):
        return RawSquare(where, text)
    words, lists = split_words(text), re.findall(r"[\[{]([^\[\]{}]*)[\]}]", text)
    if len(words) > 1 and {len(word) for word in words} == {len(words)} and is_packed_square("".join(words)):
        return RawSquare(where, "".join(words))
    cells, order = [cell for word in words if (cell := parse_cell(word))], isqrt(len(words))
    has_even_rows = len(lists) < 2 or {len(split_words(row)) for row in lists} == {order}
    if len(cells) == len(words) == order * order and order > (0 if lists else 1) and has_even_rows:
        return RawSquare(where, cells)
    return bad_square(where, f"{text[:40]!r} is not a whole square" if text else "its square is missing")


def _texts(rows: pa.Table, columns: list[str]) -> list[str]:
    if len(columns) == 1:
        return [text or "" for text in storable(rows[columns[0]]).cast(pa.string()).to_pylist()]
    cells = zip(*(rows[name].to_pylist() for name in columns), strict=True)
    return [" ".join(HOLE if cell in (None, "") else str(cell) for cell in row) for row in cells]


def table_batches(
    name: str, chunks: Iterable[Chunk], column: str | None, empty: str | None, on_bad: OnBad | None
) -> Iterator[Batch]:
    """Yields a table's squares, each with the other columns of its row."""
    for locations, rows in chunks:
        if not (squares := square_columns(rows.column_names, column)):
            raise no_column(name, rows.column_names, column)
        if are_one_square(rows[: len(squares[0])].to_pylist(), squares[0]):
            raise InputError(f"{locations[0]}: these rows may be one square, or one each: leave out the other columns")
        texts = zip(*(_texts(rows, columns) for columns in squares), strict=True)
        raw = (raw_square(where, text, empty) for where, own in zip(locations, texts, strict=True) for text in own)
        others = rows.drop_columns([name for columns in squares for name in columns])
        others = pa.table(list(map(storable, others.columns)), others.column_names)
        index_of = {where: index for index, where in enumerate(locations)}
        for batch in in_batches(raw, on_bad):
            yield replace(batch, columns=others.take(list(map(index_of.get, batch.locations))) if others else None)


def _as_arrow(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # such as matrices, or numbers among words
        return pa.array([None if value is None else str(np.ma.asarray(value).tolist()) for value in values])


def frame_as_arrow(frame: Any) -> pa.Table:
    """Converts a data frame of any library. An index of pandas becomes columns, if it has a name."""
    if not hasattr(frame, "iloc"):
        return pa.table(frame)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return pa.table([_as_arrow(values) for _, values in frame.items()], distinct_names([str(name) for name in frame]))


def distinct_names(names: list[str]) -> list[str]:
    """Gives a column whose name is blank or repeated its number, from 1."""
    return [name if name and name not in names[:k] else f"{name or 'column'}_{k + 1}" for k, name in enumerate(names)]
