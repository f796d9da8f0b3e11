"""Reads and validates the squares that a user passes to a command, in any of the forms of `Source`."""

import io
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol, get_args, runtime_checkable

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from magicseeds.core.kinds.table import KINDS
from magicseeds.core.squares.board import (
    MAX_SEARCH_ORDER,
    are_full_latin,
    as_partial_square,
    as_squares_with_gaps,
    check_latin,
    is_integer_stack,
    possibly_not_latin,
    ranks_of,
)
from magicseeds.core.squares.notation import to_string
from magicseeds.core.squares.sums import check_sums

from .. import checks
from ..choices import Kind, MagicKind
from ..display.progress import show_progress
from ..errors import InputError
from ..formats.columns import one_square_per_row, split_by_order
from ..formats.reading.reader import INPUT_FORMATS, ReadSettings, read_batches
from ..formats.reading.tables import CHUNK_ROWS, Chunk, frame_as_arrow, is_a_grid, table_batches
from ..formats.reading.values import Batch, batches_of_array, batches_of_strings, is_square_string
from ..job.base import RunTable
from ..job.result import Result
from ..options import Location, ReadingOptions, Settings

log = logging.getLogger("magicseeds")


@runtime_checkable
class HoldsSquares(Protocol):
    """A result that holds squares, and so can be the source of another command."""

    def _held_squares(self, as_seeds: bool) -> np.ndarray:
        """Returns the squares to pass on. `as_seeds` says that the next command works on Latin squares."""


# A file, "-" for standard input, or a run's folder; a square as a string, an array, an earlier result, or a list
# or Series of those; or a table with a column `square`.
Source = Location | npt.ArrayLike | Result | HoldsSquares | Iterable[Any]


def checked_reading(
    input_base: int | None = None,
    input_format: str = "auto",
    empty: str | int | None = None,
    column: str | None = None,
    encoding: str | None = None,
) -> ReadSettings:
    base = None if input_base is None else checks.integer("input_base", input_base, 0, 1)
    if empty is not None and (isinstance(empty, bool) or len(str(empty).split()) != 1):
        raise InputError(f"`empty` must be one symbol, such as x or 0, not {empty!r}")
    known_format = checks.choice("input format", str(input_format).lower().replace("_", "-"), INPUT_FORMATS)
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if encoding is None else str(encoding))
    except (LookupError, ValueError):
        raise InputError(f"`encoding` must name one, such as utf-8, cp1251 or shift_jis, not {encoding!r}") from None
    empty, column, encoding = (None if value is None else str(value) for value in (empty, column, encoding))
    return ReadSettings(base, known_format, empty and empty.strip(), column, encoding)


def checked_options(options: Mapping[str, object]) -> tuple[Settings, ReadSettings]:
    """Validates a job's options, as those for running it and those for reading its squares."""
    running: dict[str, Any] = dict(options)
    reading = {name: running.pop(name) for name in ReadingOptions.__annotations__ if name in running}
    return Settings(**running), checked_reading(**reading)


@contextmanager
def prefix_errors(location: str) -> Iterator[None]:
    """Prefixes any InputError with a square's location, such as its file and line."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def name_of(source: Source) -> str:
    """Returns the source's file or folder as the user wrote it, if it has one."""
    if isinstance(source, Result):
        return source._table.folder or ""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def opened(source: Source) -> Source:
    """Returns the result in a run's folder, and any other source as it is. Opening a run reads each block's footer."""
    if isinstance(source, str | os.PathLike):
        name = checks.path_or_name("source", source)
        if name.startswith("s3://") or os.path.isdir(os.path.expanduser(name)):
            from ..store.opening import is_plain_parquet  # most sources are files, which need not load the store
            from .runs import status

            return source if is_plain_parquet(name) else status(name)
    return source


def table_of_run(source: Source) -> RunTable | None:
    """Returns the table of a source that is a job's result or a run's folder, and None for any other source."""
    source = opened(source)
    if not isinstance(source, Result):
        return None
    table = source._table
    if not {"square", "first"} & set(table.job.schema().names):
        raise InputError(f"{table.folder or 'that result'} holds no squares: it is the run of {table.job.describe()}")
    if table.folder and not source._is_finished:
        raise InputError(f"the run in {table.folder} is unfinished: finish it first")
    return table


def _from_run(table: RunTable) -> Iterator[Batch]:
    """A fast path for a run's table, whose squares need no parsing. A row with a pair gives two squares."""
    before = 0
    for piece in table.pieces():
        for first in range(0, piece.num_rows, CHUNK_ROWS):
            chunk = piece.slice(first, CHUNK_ROWS)
            for group, squares in split_by_order(one_square_per_row(chunk)):
                locations = [f"square {before + 1 + k}" for k in range(len(squares))]
                others = group.drop_columns("square")
                yield Batch(locations, squares.astype(np.int64), np.zeros(squares.shape, bool), columns=others)
                before += len(squares)


def _from_table(pieces: Iterable[pa.Table], reading: ReadSettings) -> Iterator[Batch]:
    before = 0
    for piece in pieces:
        for first in range(0, max(piece.num_rows, 1), CHUNK_ROWS):
            rows = piece.slice(first, CHUNK_ROWS)
            chunk = Chunk([f"square {before + 1 + k}" for k in range(len(rows))], rows)
            yield from table_batches("the table", [chunk], reading.column, reading.empty, reading.on_bad)
            before += len(rows)


def _from_frame(frame: Any, reading: ReadSettings) -> Iterator[Batch]:
    rows = frame_as_arrow(frame)
    is_a_square = len(rows) == len(frame.columns) and is_a_grid(rows.select(range(rows.num_columns)[-len(rows) :]))
    return _from_array(frame) if is_a_square and reading.column is None else _from_table([rows], reading)


def _from_array(array: object) -> Iterator[Batch]:
    if is_integer_stack(array):  # as one batch of int64, many seeds would take several times 8 bytes a cell
        yield from batches_of_array(array, "")
        return
    values, empty = as_squares_with_gaps(array)
    if len(values):
        yield Batch([f"square {number + 1}" for number in range(len(values))], values, empty)


def _from_items(items: list[Any], as_seeds: bool) -> Iterator[Batch]:
    """Yields the squares in a list of whole squares, of any orders, or of earlier results."""
    squares = 0
    for item in items:
        is_string = isinstance(item, str)
        for batch in batches_of_strings([item]) if is_string else batches_of(item, ReadSettings(), as_seeds):
            yield replace(batch, locations=[f"square {squares + 1 + k}" for k in range(len(batch.locations))])
            squares += len(batch.locations)


def _is_whole_square(item: Any) -> bool:
    if isinstance(item, str | Result | HoldsSquares):
        return True
    is_rows = isinstance(item, list | tuple) and len(item) > 0 and isinstance(item[0], list | tuple | np.ndarray)
    return is_rows or (isinstance(item, np.ndarray) and item.ndim >= 2)


def _from_list(items: list[Any], as_seeds: bool) -> Iterator[Batch]:
    if all(isinstance(item, str) for item in items):
        return batches_of_strings(items)
    if not _is_whole_square(items[0]):
        return _from_array(items)
    are_plain = all(isinstance(item, list | np.ndarray) and np.ndim(item[:1]) == 2 for item in items)
    return _from_array(items) if are_plain and len(set(map(len, items))) == 1 else _from_items(items, as_seeds)


def batches_of(source: Any, reading: ReadSettings, as_seeds: bool = True) -> Iterator[Batch]:
    """Yields the squares of any source, in batches that each have one order."""
    if table := table_of_run(source):
        return _from_run(table) if reading.column is None else _from_table(table.pieces(), reading)
    if isinstance(source, str) and is_square_string(source) and not os.path.exists(source):
        return batches_of_strings([source])
    if isinstance(source, str | os.PathLike):
        if (name := os.fspath(source)).endswith(".parquet") or os.path.isdir(os.path.expanduser(name)):
            from ..store.opening import check_blocks_at  # other files need not load the store

            check_blocks_at(name)
        return read_batches(name, reading)
    if isinstance(source, HoldsSquares):
        return _from_array(source._held_squares(as_seeds))
    if hasattr(source, "columns"):
        return _from_frame(source, reading)
    if isinstance(source, pa.Array | pa.ChunkedArray):
        return _from_list(source.to_pylist(), as_seeds)
    if isinstance(source, Iterable) and getattr(source, "ndim", 1) == 1:
        return _from_list(list(source), as_seeds)
    return _from_array(source)


def batches_up_to(max_order: int, purpose: str, source: Source, reading: ReadSettings, shown: bool) -> Iterator[Batch]:
    """Yields a source's batches, and shows the progress. It refuses an order past the limit for `purpose`."""
    squares = 0
    with show_progress(f"Reading {name_of(source)}", "squares", shown=shown) as progress:
        for batch in batches_of(source, reading):
            if (order := batch.values.shape[1]) > max_order:
                raise InputError(
                    f"{batch.locations[0]}: order {order} is past the limit for {purpose}, order {max_order}"
                )
            yield batch
            progress.update(None, squares := squares + len(batch.locations))


@contextmanager
def read_few_squares(source: Source, reading: ReadSettings, max_squares: int, too_many: str) -> Iterator[list[Batch]]:
    """Yields a list with a batch for each square. `too_many` is the error beyond `max_squares`.

    The notices about what was read are logged only after the `with` block, so that an error there is the only output.
    """
    found: list[Batch] = []
    notices: list[str] = []
    for batch in batches_of(source, reading._replace(on_summary=notices.append)):
        if len(found) + len(batch.locations) > max_squares:
            raise InputError(f"{batch.locations[max_squares - len(found)]}: {too_many}")
        found += [batch.slice(index, index + 1) for index in range(len(batch.locations))]
    if not found:
        raise InputError("a square is needed, but none was given")
    yield found
    for notice in notices:
        reading.on_summary(notice)


@contextmanager
def read_given(given: Source, reading: ReadSettings, order: object) -> Iterator[Batch]:
    """Yields the one square of `given`, and afterwards checks that it has the order, if that is not None."""
    with read_few_squares(given, reading, 1, "a second square starts here, but `given` takes one") as [batch]:
        yield batch
        if order is not None and order != (own := batch.values.shape[1]):
            raise InputError(f"{batch.locations[0]}: the square has order {own}, not {order}")


def _refuse_magic(batch: Batch) -> None:
    """Refuses a magic square by name. Otherwise the error would only be about one of its numbers."""
    order = batch.values.shape[1]
    for index in np.flatnonzero(batch.values.max(axis=(1, 2)) > order)[:1]:
        square = batch.values[index]
        if len(np.unique(square)) > order and not batch.empty[index].any() and check_sums(square).magic:
            raise InputError(
                f"{batch.locations[index]}: this is a magic square, but a Latin square is needed here: "
                "inspect takes either, and analyse has properties of magic squares"
            )


def _with_usual_symbols(batch: Batch) -> Batch:
    """Numbers from 0 the symbols of each Latin square that has other numbers than 0 to n − 1 or 1 to n."""
    values, order = batch.values, batch.values.shape[1]
    lowest, highest = values.min(axis=(1, 2)), values.max(axis=(1, 2))
    unusual = np.flatnonzero(((lowest != 0) & (lowest != 1)) | (highest - lowest >= order))
    if not len(unusual) or not len(unusual := unusual[are_full_latin(values[unusual], batch.empty[unusual])]):
        return batch
    symbols = ", ".join(map(str, np.unique(values[unusual[0]])))
    log.warning("%s: the symbols %s are renamed 0 to %d.", batch.locations[unusual[0]], symbols, order - 1)
    values = values.copy()
    values[unusual] = ranks_of(values[unusual], batch.empty[unusual])
    return replace(batch, values=values)


def full_symbols(batch: Batch, base: int | None) -> np.ndarray:
    """Returns the symbols, from 0, of squares that are meant to be full and Latin. It does not check that they are."""
    _refuse_magic(batch)
    return (batch if base is not None else _with_usual_symbols(batch)).symbols(base)


def latin_symbols(batch: Batch, base: int | None, diagonals: bool) -> np.ndarray:
    """Returns a batch's squares with symbols from 0. Each must be Latin, and with `diagonals` a seed."""
    squares = full_symbols(batch, base)
    for index in possibly_not_latin(squares, diagonals):
        with prefix_errors(batch.locations[index]):
            check_latin(squares[index], diagonals)
    return squares.astype(np.int8)


def checked_kind(kind: str | None) -> Kind | None:
    if (name := str(kind).lower().replace("-", "_")) in set(get_args(MagicKind)) - set(get_args(Kind)):
        raise InputError(f"{name} is a kind of magic square, and not of seed: `count(magic=True)` takes it")
    return None if kind is None else checks.choice("kind", name, get_args(Kind))


def _check_is_not_magic(given: Batch) -> None:
    """Refuses a square whose numbers are all different, and too high for a seed."""
    order, numbers = given.values.shape[1], given.values[~given.empty & (given.values > 0)]
    if numbers.max(initial=0) > order and len(np.unique(numbers)) == len(numbers):
        raise InputError(
            f"{given.locations[0]}: with numbers up to {numbers.max()}, this looks like a magic square, and not "
            f"a seed of {order} symbols: `magic` completes it"
        )


def _warn_of_renaming(given: Batch, base: int | None) -> None:
    order = given.values.shape[1]
    if given.is_renamed:
        log.warning("The given symbols are renamed 0 to %d, in alphabetical order.", order - 1)
    elif given.bases(base)[0]:
        log.warning("The given symbols 1 to %d are renamed 0 to %d, unless printed with --base 1.", order, order - 1)


def order_and_given(
    order: int | None,
    given: Source | None,
    reading: ReadSettings,
    kind: str | None = None,
    may_fold: bool = False,
    lists: bool = False,
    max_order: int = MAX_SEARCH_ORDER,
) -> tuple[int, str | None]:
    """Validates what a search starts from. Returns the order, and any partial square as a string.

    With `may_fold`, a whole order may be as high as folding can count. With `lists`, it warns if the completions
    will have other symbols than the user's square. `max_order` is the limit without a kind, since each has its own.
    """
    highest = KINDS[kind].highest_order if kind else max_order
    if given is None:
        if order is None:
            raise InputError("give an order, or a partial square with `given`")
        folded = KINDS[kind].highest_folded if kind and may_fold else 0
        return checks.integer("order", order, 1, max(highest, folded)), None
    with read_given(given, reading, order) as batch:
        _check_is_not_magic(batch)
        [symbols] = batch.symbols(reading.base)
        with prefix_errors(batch.locations[0]):
            square = as_partial_square(symbols, highest)
    if lists:
        _warn_of_renaming(batch, reading.base)
    return len(square), to_string(square)
