"""Runs a dataset job on this thread, for rows that are printed or held in memory as they are found."""

import logging
from collections.abc import Iterator

import pyarrow as pa

from ..arguments.options import Settings
from ..display.progress import show_progress
from ..errors import InputError
from ..jobs.base import DatasetJob, Piece
from ..jobs.plan import FixedPlan
from ..jobs.spool import Inputs
from ..jobs.stream import first_rows, pieces_of, units_of_part

_SECONDS_BEFORE_PLANNING = 2  # the first rows should not wait for a plan that only the progress needs


def run_locally(job: DatasetJob, settings: Settings, inputs: Inputs | None = None) -> Iterator[pa.Table]:
    if settings.needs_dask:
        raise InputError("a cluster needs `out`: without it, the rows are made on this machine")
    with show_progress("Sizing the search", shown=settings.progress):
        job.check_feasible()
    if notice := job.cost_notice(1 / settings.parts):
        logging.getLogger("magicseeds").warning(notice)
    return first_rows(_with_progress(job, settings, inputs), job.row_limit())


def _with_progress(job: DatasetJob, settings: Settings, inputs: Inputs | None) -> Iterator[Piece]:
    limit, rows, units = job.row_limit(), 0, 0
    with show_progress(job.describe(), "rows", shown=settings.progress, bar=False) as progress:
        for unit in units_of_part(job, settings.part, settings.parts):
            fraction = 0.0
            for piece in pieces_of(job, unit, inputs):
                if isinstance(piece, pa.Table):
                    rows += piece.num_rows
                elif piece is not None:
                    fraction = piece
                is_long = settings.progress and progress.elapsed() > _SECONDS_BEFORE_PLANNING
                if is_long and units == 0 and isinstance(plan := job.plan(), FixedPlan):
                    units = plan.units
                searched = (unit + fraction) / units if units else None
                progress.update(rows / limit if limit else searched, rows)
                yield piece
