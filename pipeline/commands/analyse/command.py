"""The command `analyse`. It reads and validates all its input first, so a bad square stops it before any work."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import Unpack, overload

import numpy as np
import pyarrow as pa

from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES
from magicseeds.core.properties.registry import PROPERTIES, check_order, need_seeds
from magicseeds.core.squares.board import batch_size
from magicseeds.core.squares.notation import MAX_STRING_ORDER

from ... import checks
from ...display.progress import show_progress
from ...engine.inputs import Spool
from ...engine.run import OnRows, run_job
from ...errors import InputError
from ...formats.columns import numbers_column, split_by_order, square_column
from ...formats.reading.reader import ReadSettings
from ...formats.reading.values import Batch
from ...job.base import RunTable
from ...options import InMemoryOptions, Location, SourceOptions, with_options
from ..enumerate.base import SeedsJob, checked_columns, run_seeds
from ..enumerate.conditions import Properties, names_used
from ..enumerate.magic import checked_magic_columns
from ..enumerate.results import SeedsInMemory, SeedsResult
from ..sources import Source, batches_of, checked_options, latin_symbols, name_of, opened, prefix_errors, table_of_run
from .job import Analysis, MagicAnalysis, RowBatches, spool_input
from .magic import carried_from, checked_magic_squares, starts_with_magic

log = logging.getLogger("magicseeds")


class _InMemoryOptions(InMemoryOptions, total=False):
    skip_bad: bool
    properties: Properties | None
    where: str | None


@overload
def analyse(source: Source, **options: Unpack[_InMemoryOptions]) -> SeedsInMemory: ...
@overload
def analyse(
    source: Source, *, out: Location | None = None, on_rows: OnRows | None = None, **options: Unpack[_InMemoryOptions]
) -> SeedsResult: ...
@with_options
def analyse(
    source: Source,
    *,
    skip_bad: bool = False,
    properties: Properties | None = None,
    where: str | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[SourceOptions],
) -> SeedsResult:
    """Computes properties of your own Latin squares or magic squares.

    Args:
        source: A file, a run's folder, an earlier result, strings or arrays. A run, a result or a table keeps
            its columns. One whose name is needed for a new column gets the prefix source_.
        skip_bad: Warn of each square that cannot be read or is not valid, and skip it. It counts in `position`.
        properties: Columns to add, such as "mates" or ["transversals", "canonical"]. Magic squares have
            "pandiagonal", "associative", "most_perfect", "bimagic" and "from_seeds".
        where: Keep only the rows that meet this condition, such as "mates > 0".
        on_rows: A function that gets the rows as they are computed, as in `enumerate_seeds`.

    Returns:
        A result like that of `enumerate_seeds`. For magic squares it is a `MagicSquaresResult`.

    Example:
        >>> analyse("0231310213202013", properties=["transversals", "mates"]).to_arrow().to_pylist()
        [{'square': '0231310213202013', 'position': 1, 'transversals': 8, 'mates': 1}]
        >>> analyse([[8, 1, 6], [3, 5, 7], [4, 9, 2]], properties="associative").columns["associative"].tolist()
        [True]
    """
    settings, reading = checked_options(options)
    skip_bad = checks.boolean("skip_bad", skip_bad)
    name, source = name_of(source), opened(source)
    earlier = table_of_run(source) if reading.column is None else None
    job: Analysis | MagicAnalysis
    batches: RowBatches
    if earlier and (carried := carried_from(earlier)):
        job = MagicAnalysis(
            getattr(source, "order", None), *checked_magic_columns(properties, where, carried), carried=carried
        )
        batches = ((rows, squares.shape[1]) for piece in earlier.pieces() for rows, squares in split_by_order(piece))
        name = earlier.folder or ""
    elif earlier and isinstance(source, SeedsResult) and isinstance(earlier.job, SeedsJob):
        carried = earlier.job.own_columns()
        job = Analysis(earlier.job.order, *checked_columns(properties, where, carried), carried=carried)
        job = replace(job, weights=earlier.job.weighted_by(), seed_kind=earlier.job.seed_kind)
        is_whole = earlier.job.covers_all_seeds() and source.complete  # a part may be in memory
        job = replace(job, source_is_whole=is_whole, source_where=earlier.job.member_condition())
        job = job.match_any_class_member()
        check_order(job.order or 0, job.added_columns())
        batches, name = _from_run(earlier, job, earlier.job.lists_seeds), earlier.folder or ""
    else:
        job, batches = _from_squares(source, properties, where, reading, skip_bad)
    if not job.properties and not job.where:
        example = "transversals,mates" if isinstance(job, Analysis) else "bimagic,from_seeds"
        raise InputError(f"analyse needs properties to add, such as `properties='{example}'`")
    with closing(Spool()) as spool:
        job = spool_input(replace(job, source_name=name), _with_progress(batches, name, settings.progress), spool)
        return (
            run_seeds(job, settings, on_rows, spool)
            if isinstance(job, Analysis)
            else run_job(job, settings, spool, on_rows)
        )


def _with_progress(batches: RowBatches, name: str, shown: bool) -> Iterator[tuple[pa.Table, int]]:
    squares = 0
    with show_progress(f"Reading {name}", "squares", shown=shown) as progress:
        for rows, order in batches:
            squares += rows.num_rows
            progress.update(None, squares)
            yield rows, order


def _checked_squares(batch: Batch, job: Analysis, base: int | None) -> np.ndarray:
    with prefix_errors(batch.locations[0]):
        check_order(order := batch.values.shape[1], job.added_columns())
        if order > MAX_STRING_ORDER:  # a condition may name no property
            raise InputError(f"order {order} is past the limit for a dataset, order {MAX_STRING_ORDER}")
    return latin_symbols(batch, base, diagonals=need_seeds(job.added_columns()))


def _valid_squares(batch: Batch, check: Callable[[Batch], np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
    """Returns runs of a batch's valid squares, and their indices. It logs the others, which it finds by bisection."""
    count = len(batch.locations)
    try:
        return [check(batch)], np.arange(count)
    except InputError as error:
        if count == 1:
            log.warning("Skipping %s.", error)
            return [], np.arange(0)
    halves = [_valid_squares(batch.slice(start, end), check) for start, end in pairwise((0, count // 2, count))]
    return halves[0][0] + halves[1][0], np.concatenate([halves[0][1], count // 2 + halves[1][1]])


def _from_squares(
    source: Source, properties: Properties | None, where: str | None, reading: ReadSettings, skip_bad: bool
) -> tuple[Analysis | MagicAnalysis, RowBatches]:
    """Returns the job and the rows for a source that is no run. The properties say if its squares are magic ones.

    If both have all the properties named, its first square says so.
    """
    before, names = 0, set(names_used(properties, where))

    def skip(error: InputError) -> None:
        nonlocal before
        log.warning("Skipping %s.", error)
        before += 1

    def rows_in(batches: Iterable[Batch]) -> RowBatches:
        nonlocal before
        for batch in batches:
            runs, indices = _valid_squares(batch, check) if skip_bad else ([check(batch)], np.arange(len(batch.values)))
            if len(indices):
                others = pa.table({}) if batch.columns is None else batch.columns
                columns = [column_of(np.concatenate(runs)), before + 1 + indices]
                columns += (each.take(indices) for each in others.columns)
                yield pa.table(columns, names=[*job.carried, *others.column_names]), batch.values.shape[1]
            before += len(batch.locations)

    is_magic = bool(names & (MAGIC_PROPERTIES.keys() - PROPERTIES))
    is_undecided = not is_magic and not names & (PROPERTIES.keys() - MAGIC_PROPERTIES)
    batches = batches_of(source, reading._replace(on_bad=skip if skip_bad else None), as_seeds=not is_magic)
    head = list(islice(batches, is_undecided))
    job: Analysis | MagicAnalysis
    check: Callable[[Batch], np.ndarray]
    if is_magic or any(map(starts_with_magic, head)):
        job = MagicAnalysis(None, *checked_magic_columns(properties, where, MagicAnalysis.carried))
        check, column_of = checked_magic_squares, numbers_column
    else:
        job = Analysis(None, *checked_columns(properties, where, Analysis.carried))
        check, column_of = partial(_checked_squares, job=job, base=reading.base), square_column
    return job, rows_in(chain(head, batches))


def _from_run(earlier: RunTable, job: Analysis, are_seeds: bool) -> RowBatches:
    for piece in earlier.pieces():
        for rows, squares in split_by_order(piece):
            size = batch_size(squares.shape[1])
            for part in () if are_seeds else np.split(squares, range(size, len(squares), size)):
                _checked_squares(Batch([earlier.folder or "the earlier result"] * len(part), part, part < 0), job, 0)
            yield rows, squares.shape[1]
