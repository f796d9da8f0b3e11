"""`analyse`. It reads and checks all of its source first, so that a bad square stops it before any work."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Unpack, cast

import numpy as np
import pyarrow as pa

from magicseeds.core.errors import InputError
from magicseeds.core.properties.registry import check_order, need_seeds
from magicseeds.core.properties.transversals import MAX_ORDER

from ..arguments import checks
from ..arguments.options import RunOptions, settings_from, split_options
from ..formats.columns import runs_of_one_order, square_column
from ..formats.values import Batch
from ..jobs.digest import Digest
from ..jobs.seeds.analysis import Analysis
from ..jobs.seeds.base import BLOCK_SECONDS, SeedsJob, SeedsResult
from ..jobs.spool import MOST_ROWS, Spool
from ..runner.run import run_job
from .datasets import Columns, check_local, checked_columns, in_memory
from .sources import Source, batches_of, latin_symbols, naming
from .status import surveyed

Runs = Iterator[tuple[pa.Table, int]]  # rows, and the order of their squares


class AnalysisOptions(Columns, RunOptions, total=False):
    pass


def _checked_squares(batch: Batch, job: Analysis, input_base: int | None) -> np.ndarray:
    with naming(batch.wheres[0]):
        if (order := batch.values.shape[1]) > MAX_ORDER:
            raise InputError(f"order {order} is past the limit for properties, order {MAX_ORDER}")
        check_order(order, job.added_columns())
    return latin_symbols(batch, input_base, diagonals=need_seeds(job.added_columns()))


def _from_squares(source: Source, job: Analysis, input_base: int | None) -> Runs:
    before = 0
    for batch in batches_of(source, input_base):
        squares = _checked_squares(batch, job, input_base)
        positions = before + 1 + np.arange(len(squares))
        yield pa.table([square_column(squares), positions], names=job.carried), squares.shape[1]
        before += len(squares)


def _from_run(pieces: Iterator[pa.Table], folder: str, job: Analysis, lists_seeds: bool) -> Runs:
    for rows, squares in (run for piece in pieces for run in runs_of_one_order(piece)):
        if not lists_seeds:
            _checked_squares(Batch([folder] * len(squares), squares, squares < 0), job, 0)
        yield rows, squares.shape[1]


def _open_source(source: Source, columns: Columns, input_base: int | None) -> tuple[Analysis, Runs]:
    folder = checks.text("source", source) if isinstance(source, str | os.PathLike) else ""
    if not (folder.startswith("s3://") or os.path.isdir(os.path.expanduser(folder))):
        job = Analysis(None, *checked_columns(columns, Analysis.carried))
        return job, _from_squares(source, job, input_base)
    store, survey = surveyed(folder)
    if not isinstance(earlier := store.job, SeedsJob):
        raise InputError(f"{folder} holds no squares: it is the run of {earlier.describe()}")
    if not survey.totals().complete:
        raise InputError(f"the run in {folder} is unfinished: finish it first")
    carried = tuple(earlier.schema().names)
    job = Analysis(earlier.order, *checked_columns(columns, carried), carried, earlier.weighted_by())
    return job, _from_run(store.read_rows(survey.blocks()), folder, job, earlier.lists_seeds)


def _spooled(job: Analysis, runs: Runs, spool: Spool) -> Analysis:
    """Cuts the rows into units of like cost. The cuts depend on the rows alone, and not on how they arrive."""
    own = pa.schema(map(job.schema().field, job.carried))
    digest, orders, total, unit, room = Digest(own), set(), 0, [own.empty_table()], MOST_ROWS
    for rows, order in runs:
        rows = pa.table(rows.columns, schema=own)
        digest.add(rows)
        orders.add(order)
        total += rows.num_rows
        cost = min(1 + int(MOST_ROWS * job.seconds_for_a_row(order) / BLOCK_SECONDS), MOST_ROWS)
        while rows.num_rows:
            if room < cost:
                spool.add_unit(unit)
                unit, room = [], MOST_ROWS
            unit.append(rows.slice(0, room // cost))
            rows, room = rows.slice(unit[-1].num_rows), room - cost * unit[-1].num_rows
    spool.add_unit(unit)
    only_order = orders.pop() if len(orders) == 1 else job.order
    return replace(job, order=only_order, digest=digest.value().hex(), source_rows=total, blocks=len(spool))


@contextmanager
def analysis_job(
    source: Source, input_base: int | None, **columns: Unpack[Columns]
) -> Iterator[tuple[Analysis, Spool]]:
    job, runs = _open_source(source, columns, input_base)
    if not job.properties and not job.where:
        raise InputError("analyse needs properties to add, such as --with transversals,mates")
    with closing(Spool()) as spool:
        yield _spooled(job, runs, spool), spool


def analyse(source: Source, *, input_base: int | None = None, **options: Unpack[AnalysisOptions]) -> SeedsResult:
    """Adds properties to the squares of a file, an array or a run. Without `out`, the result holds the `columns`."""
    columns, running = split_options(options, Columns)
    settings = settings_from(running)
    if settings.out is None:
        check_local(settings)
    with analysis_job(source, input_base, **columns) as (job, spool):
        if settings.out is None:
            return in_memory(job, settings, spool)
        return cast(SeedsResult, run_job(job, settings, spool))
