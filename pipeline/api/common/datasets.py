"""What `enumerate` and `analyse` share: the columns that they add, and the three places where rows can go."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import pyarrow as pa

from magicseeds.core.properties.registry import PROPERTIES

from ...arguments import checks
from ...arguments.options import Settings
from ...errors import InputError
from ...formats.columns import squares_of
from ...jobs.result import MOST_IN_MEMORY, Rows
from ...jobs.seeds.base import COLUMN_TYPES, SeedsJob
from ...jobs.seeds.conditions import checked_condition
from ...jobs.seeds.result import SeedsInMemory, SeedsResult
from ...jobs.spool import Spool
from ...runner.local import run_locally
from ...runner.run import run_job

Properties = str | Sequence[str]  # names, or one text with commas between them
OnRows = Callable[[pa.Table], object]


def checked_columns(
    properties: Properties | None, where: str | None, own: Sequence[str]
) -> tuple[tuple[str, ...], str | None]:
    """Checks the properties and the condition, for rows that have the columns `own` already."""
    items = properties if isinstance(properties, list | tuple) else [properties or ""]
    words = [word.replace("-", "_") for item in items for word in re.findall(r"[^\s,]+", str(item))]
    names = tuple(dict.fromkeys(checks.choice("property", word, PROPERTIES) for word in words))
    if where is not None:
        where = checked_condition(where, {name: COLUMN_TYPES[name] for name in (*own, *PROPERTIES)})
    return names, where


def _warn_of_varying(job: SeedsJob) -> None:
    if varying := job.varying(job.schema().names):
        logging.getLogger("magicseeds").warning(
            "Warning: %s can differ within a main class, so weighting by class_size gives wrong totals. "
            "`enumerate(kind='%s', classes=True)` gives right ones.",
            " and ".join(varying),
            varying[0],
        )


def run_dataset(job: SeedsJob, settings: Settings, on_rows: OnRows | None, spool: Spool | None = None) -> SeedsResult:
    """Sends the job's rows to the folder `out`, or to `on_rows`, or else into memory."""
    _warn_of_varying(job)
    if settings.out is not None:
        if on_rows is not None:
            raise InputError("give either `out` or `on_rows`")
        return cast(SeedsResult, run_job(job, settings, spool))
    pieces = run_locally(job, settings, spool)
    if on_rows is None:
        return _in_memory(job, pieces, settings.is_whole)
    return _streamed(job, pieces, on_rows, settings.is_whole)


def _streamed(job: SeedsJob, pieces: Iterator[pa.Table], on_rows: OnRows, complete: bool) -> SeedsResult:
    on_rows(job.schema().empty_table())
    rows, seeds = 0, job.seeds_in([])
    for piece in pieces:
        on_rows(piece)
        rows += piece.num_rows
        if seeds is not None:
            seeds += job.seeds_in([piece]) or 0
    result = SeedsResult(complete, float(complete), job.order, rows, seeds=seeds, kind=job.seed_kind)
    return result.with_rows(Rows(job, rows))


def _in_memory(job: SeedsJob, pieces: Iterator[pa.Table], complete: bool) -> SeedsInMemory:
    held, rows = [], 0
    for piece in pieces:
        held.append(piece)
        rows += piece.num_rows
        if rows > MOST_IN_MEMORY:
            raise InputError(f"over {MOST_IN_MEMORY:,} rows are too many to hold in memory: give a folder as `out`")
    table = pa.concat_tables([job.schema().empty_table(), *held])
    columns = {
        name: squares_of(table[name], job.order) if COLUMN_TYPES[name] is str and job.order else table[name].to_numpy()
        for name in table.column_names
    }
    result = SeedsInMemory(
        complete, float(complete), job.order, rows, columns, seeds=job.seeds_in(held), kind=job.seed_kind
    )
    return result.with_rows(Rows(job, rows, held.__iter__))
