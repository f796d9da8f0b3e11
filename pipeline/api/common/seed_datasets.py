"""What `enumerate` and `analyse` share: the columns that they add, and their answer."""

import logging
import re
from collections.abc import Sequence
from typing import cast

import pyarrow as pa

from magicseeds.core.properties.registry import PROPERTIES

from ...arguments import checks
from ...arguments.options import Settings
from ...formats.columns import squares_of
from ...jobs.seeds.base import COLUMN_TYPES, SeedsJob
from ...jobs.seeds.conditions import checked_condition
from ...jobs.seeds.result import SeedsInMemory, SeedsResult
from ...jobs.spool import Spool
from .datasets import OnRows, made_here, run_dataset

Properties = str | Sequence[str]  # names, or one text with commas between them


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


def run_seeds(job: SeedsJob, settings: Settings, on_rows: OnRows | None, spool: Spool | None = None) -> SeedsResult:
    _warn_of_varying(job)
    if settings.out is not None:
        return cast(SeedsResult, run_dataset(job, settings, on_rows, spool))
    return _in_memory(job, settings, spool) if on_rows is None else _streamed(job, settings, on_rows, spool)


def _streamed(job: SeedsJob, settings: Settings, on_rows: OnRows, spool: Spool | None) -> SeedsResult:
    seeds = job.seeds_in([])

    def pass_on(piece: pa.Table) -> None:
        nonlocal seeds
        on_rows(piece)
        if seeds is not None:
            seeds += job.seeds_in([piece]) or 0

    totals = made_here(job, settings, pass_on, spool)
    figures = (totals.complete, totals.fraction_done, job.order, totals.rows.size)
    return SeedsResult(*figures, seeds=seeds, kind=job.seed_kind).with_rows(totals.rows)


def _in_memory(job: SeedsJob, settings: Settings, spool: Spool | None) -> SeedsInMemory:
    totals = made_here(job, settings, None, spool)
    table = pa.concat_tables([job.schema().empty_table(), *totals.rows.pieces()])
    columns = {
        name: squares_of(table[name], job.order) if COLUMN_TYPES[name] is str and job.order else table[name].to_numpy()
        for name in table.column_names
    }
    figures = (totals.complete, totals.fraction_done, job.order, totals.rows.size, columns)
    return SeedsInMemory(*figures, seeds=job.seeds_in([table]), kind=job.seed_kind).with_rows(totals.rows)
