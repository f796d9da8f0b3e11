"""An archive as the rows of a table. A unit's input and its output both have this form."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.spectra.archive import Archive, sorted_keys
from magicseeds.core.squares.symmetry import normalize

from ...formats.columns import square_column, squares_of
from ...store.digest import UNIQUE

START, KEY, VALUE = "start", "key", "value"
ROWS = pa.schema(
    [
        pa.field("unit", pa.int64()),
        pa.field("kind", pa.string()),  # KEY or VALUE; in the input, START for a square of the user's
        pa.field("number", pa.int64()),  # the key or the value
        pa.field("visits", pa.int64()),  # to a key
        pa.field("square", pa.string(), metadata=UNIQUE),  # a key's elite or a value's seed, or ""
        pa.field("mate", pa.string(), metadata=UNIQUE),  # of a seed that must have one, or ""
    ]
)


def _strings(numbers: np.ndarray, squares: dict[int, np.ndarray], are_seeds: bool) -> pa.Array:
    """Returns the square of each of some ascending numbers, or "". Seeds are normalized."""
    own, positions = sorted_keys(squares), np.full(len(numbers), len(squares))
    positions[numbers.searchsorted(own)] = np.arange(len(own))
    strings = [pa.array([""])]
    if squares:
        stacked = np.stack([squares[number] for number in own.tolist()])
        strings.insert(0, square_column(normalize(stacked) if are_seeds else stacked))
    return pa.concat_arrays(strings).take(positions)


def _table(unit: int, kind: str, numbers: np.ndarray, visits: np.ndarray, *strings: pa.Array) -> pa.Table:
    return pa.table(
        [np.full(len(numbers), unit), pa.repeat(kind, len(numbers)), numbers, visits, *strings], schema=ROWS
    )


def starts_as_rows(unit: int, squares: np.ndarray) -> pa.Table:
    zeros = np.zeros(len(squares), np.int64)
    return _table(unit, START, zeros, zeros, square_column(squares), pa.repeat("", len(squares)))


def as_rows(unit: int, archive: Archive) -> pa.Table:
    keys, values = archive.keys, np.union1d(archive.values, sorted_keys(archive.seeds))
    elites = _strings(keys, archive.elites, are_seeds=False), pa.repeat("", len(keys))
    seeds = (_strings(values, squares, are_seeds=True) for squares in (archive.seeds, archive.mates))
    return pa.concat_tables(
        [_table(unit, KEY, keys, archive.visits, *elites), _table(unit, VALUE, values, np.zeros_like(values), *seeds)]
    )


def of_kind(rows: pa.Table, kind: str) -> pa.Table:
    return rows.filter(pc.field("kind") == kind)


def having(rows: pa.Table, column: str) -> pa.Table:
    """Returns the rows that have a square in this column."""
    return rows.filter(pc.field(column) != "")


def _squares(rows: pa.Table, column: str, order: int) -> dict[int, np.ndarray]:
    rows = having(rows, column)
    return dict(zip(rows["number"].to_pylist(), squares_of(rows[column], order), strict=True))


def as_archive(rows: pa.Table, order: int) -> Archive:
    """Returns the archive in the rows of one unit."""
    keys, values = of_kind(rows, KEY), of_kind(rows, VALUE)
    squares = _squares(keys, "square", order), _squares(values, "square", order), _squares(values, "mate", order)
    return Archive(*squares, keys["number"].to_numpy(), keys["visits"].to_numpy(), values["number"].to_numpy())
