"""Reads a table that has a square in each row, in one column or in n² numbered ones, and keeps its other columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..columns import storable
from .cells import HOLE, Rows, as_rows, is_flat_size, is_latin, is_packed_square, parse_cell, split_words
from .fast_path import magic_fields, packed_fields
from .heuristics import is_plausible
from .items import RawSquare
from .lines import with_holes
from .values import Batch, OnBad, in_batches, is_square_string

CHUNK_ROWS = 2000
_MAX_NAMES_SHOWN = 12


class Chunk(NamedTuple):
    """Consecutive rows of a table, with the location of each."""

    locations: list[str]
    table: pa.Table


def _columns_named(wanted: str, names: Sequence[str]) -> list[int]:
    """Returns the columns with this name, or else those that have it in another case."""
    exact = [k for k, name in enumerate(names) if name == wanted]
    return exact or [k for k, name in enumerate(names) if name.lower() == wanted.lower()]


def square_columns(names: Sequence[str], column: str | None) -> list[list[int]]:
    """Returns the columns of each square in a row, or an empty list. `column` may name several, with commas."""
    wanted = [column] if column and column in names else re.split(" *, *", column or "square")
    found = [_columns_named(name, names)[:1] for name in wanted]
    if all(found) or column:
        return found if all(found) else []
    series = defaultdict[str, dict[int, int]](dict)
    for k, name in enumerate(names):
        if numbered := re.fullmatch(r"([^\W\d]\D*)([0-9]{1,9})", name):
            series[numbered[1]][k] = int(numbered[2])
    flat = [group for group in series.values() if is_flat_size(len(group)) and len(group) < sum(map(bool, names))]
    return [sorted(flat[0], key=flat[0].__getitem__)] if len(flat) == 1 else []


def no_column(name: str, names: Sequence[str], column: str | None) -> InputError:
    shown = [repr(each[:40])[1:-1] for each in names[:_MAX_NAMES_SHOWN]] + ["…"] * (len(names) > _MAX_NAMES_SHOWN)
    return InputError(f"{name} has no column {column or 'square'}, but only {', '.join(shown)}: choose one as `column`")


def texts_of(column: pa.ChunkedArray) -> list[str]:
    return list(storable(column).cast(pa.string()).fill_null("").to_pylist())


def is_a_grid(table: pa.Table) -> bool:
    """Returns whether a table is a matrix of cells: one square, or a flat square in each row."""
    if square_columns(table.column_names, None) or not (table.shape[1] == len(table) or is_flat_size(table.shape[1])):
        return False
    columns = list(map(texts_of, table.columns))
    return None not in (parse_cell(text) for column in columns for text in column[:1]) or is_latin(columns)


def are_one_square(rows: Rows) -> bool:
    """Returns whether the first rows are one square of order n², rather than flat squares of order n."""
    order = len(rows[0]) if rows else 0
    return len(rows) >= order > 1 and is_plausible(rows[:order]) and not is_plausible(as_rows(list(rows[0])))


def raw_square(location: str, text: str, empty: str | None = None) -> RawSquare:
    """Reads the square in one field: a packed one, its packed rows, or its cells in any brackets."""
    text = (text if empty is None else with_holes(text, empty)).strip(" '")
    if is_square_string(text.lower()):
        return RawSquare(location, text)
    words, lists = split_words(text), re.findall(r"[\[{]([^\[\]{}]*)[\]}]", text)
    if set(map(len, words)) in ({len(words)}, {len(text)}) and is_packed_square(packed := "".join(words)):
        return RawSquare(location, packed)
    order = isqrt(len(words))
    has_even_rows = len(lists) < 2 or {len(split_words(row)) for row in lists} == {order}
    is_square = len(words) == order * order and order > (0 if lists else 1) and has_even_rows
    if is_square and (None not in map(parse_cell, set(words)) or is_latin(as_rows(words))):
        return RawSquare(location, words)
    return RawSquare(location, error=f"{text[:40]!r} is not a whole square" if text else "its square is missing")


def _square_texts(location: str, columns: list[pa.ChunkedArray]) -> list[str]:
    if len(columns) == 1:
        return texts_of(columns[0])
    rows = [[cell or HOLE for cell in row] for row in zip(*map(texts_of, columns), strict=True)]
    if are_one_square(rows):
        raise InputError(f"{location}: these rows may be one square, or one each: leave out the other columns")
    return list(map(" ".join, rows))


def table_batches(
    name: str, chunks: Iterable[Chunk], column: str | None, empty: str | None, on_bad: OnBad | None
) -> Iterator[Batch]:
    """Yields a table's squares, each with the other columns of its row."""
    for locations, table in chunks:
        names = distinct_names(table.column_names)
        if not (squares := square_columns(names, column)):
            raise no_column(name, names, column)
        if not column and len(matches := _columns_named("square", table.column_names)) > 1:
            choices = " or ".join(names[k] for k in matches)
            raise InputError(f"{name} has several columns that are called square: choose {choices} as `column`")
        kept = sorted(set(range(len(names))).difference(*squares))
        others = pa.table({names[k]: storable(table[k]) for k in kept})
        is_one_column = len(squares) == len(squares[0]) == 1 and empty is None
        found = (convert(table[squares[0][0]]) for convert in (packed_fields, magic_fields) if is_one_column)
        if (values := next((each for each in found if each is not None), None)) is not None:
            yield Batch(
                locations, values.astype(np.int64), np.zeros(values.shape, bool), columns=others if kept else None
            )
            continue
        texts = zip(*(_square_texts(name, table.select(group).columns) for group in squares), strict=True)
        raw = (raw_square(place, text, empty) for place, row in zip(locations, texts, strict=True) for text in row)
        index_of = {location: index for index, location in enumerate(locations)}
        for batch in in_batches(raw, on_bad):
            yield replace(batch, columns=others.take(list(map(index_of.get, batch.locations))) if kept else None)


def _as_arrow(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # such as matrices, or numbers among words
        return pa.array([None if value is None else str(np.ma.asarray(value).tolist()) for value in values])


def frame_as_arrow(frame: Any) -> pa.Table:
    """Converts a data frame of any library. A pandas index becomes columns, unless it is the default one."""
    if not hasattr(frame, "iloc"):
        return pa.table(frame)
    is_default = frame.index.names == [None] and list(frame.index) == list(range(len(frame)))
    frame = frame.reset_index(drop=is_default, allow_duplicates=True)
    return pa.table([_as_arrow(values) for _, values in frame.items()], [str(name) for name in frame])


def distinct_names(names: list[str]) -> list[str]:
    """Makes blank and repeated column names unique, by appending the column's number from 1."""
    distinct, taken = dict[str, None](), set(names)
    for number, name in enumerate(names, 1):
        free = name
        while not free or free in distinct or (free != name and free in taken):
            free = f"{free or 'column'}_{number}"
        distinct[free] = None
    return list(distinct)
