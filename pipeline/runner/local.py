"""Runs a dataset job on this thread, for rows that are printed or held in memory as they are found."""

import logging
from collections.abc import Iterator

import pyarrow as pa

from ..arguments.options import Settings
from ..display.progress import show_progress
from ..errors import InputError
from ..jobs.base import DatasetJob
from ..jobs.plan import FixedPlan
from ..jobs.spool import Spool
from ..jobs.stream import first_rows, pieces_of, units_of_part

_SECONDS_BEFORE_PLANNING = 2  # the first rows should not wait for a plan that only the progress needs


def run_locally(job: DatasetJob, settings: Settings, spool: Spool | None = None) -> Iterator[pa.Table]:
    if settings.scheduler or settings.cluster is not None:
        raise InputError("a cluster needs `out`: without it, the rows are made on this machine")
    if notice := job.cost_notice(1 / settings.parts):
        logging.getLogger("magicseeds").warning(notice)
    return first_rows(_with_progress(job, settings, spool), job.row_limit())


def _with_progress(job: DatasetJob, settings: Settings, spool: Spool | None) -> Iterator[pa.Table | None]:
    limit, rows = job.row_limit(), 0
    with show_progress(job.describe(), "rows", shown=settings.progress, bar=False) as progress:
        for unit in units_of_part(job, settings.part, settings.parts):
            searched = None
            is_long = settings.progress and progress.elapsed() > _SECONDS_BEFORE_PLANNING
            if is_long and isinstance(plan := job.plan(), FixedPlan):
                searched = unit / plan.units
            for piece in pieces_of(job, unit, spool):
                rows += 0 if piece is None else piece.num_rows
                progress.update(rows / limit if limit else searched, rows)
                yield piece
