"""The three places where a dataset's rows can go."""

from collections import Counter
from collections.abc import Callable

import pyarrow as pa

from ...arguments import checks
from ...arguments.options import Settings
from ...errors import InputError
from ...jobs.base import DatasetJob
from ...jobs.result import MOST_IN_MEMORY, Result, Rows, Totals
from ...jobs.spool import Inputs
from ...runner.local import run_locally
from ...runner.run import run_job

OnRows = Callable[[pa.Table], object]


def checked_limit(limit: int | None) -> int | None:
    return None if limit is None else checks.whole("limit", limit, 1, 10**15)


def refuse_a_part(job: DatasetJob, settings: Settings) -> None:
    if job.row_limit() and settings.parts > 1:
        raise InputError("`part` cannot go with `limit`: only a run from the start knows where the limit falls")


def made_here(job: DatasetJob, settings: Settings, on_rows: OnRows | None, inputs: Inputs | None) -> Totals:
    """Makes the rows on this thread. It passes them to `on_rows`, or else holds them."""
    pieces, held, tally = run_locally(job, settings, inputs), list[pa.Table](), Counter[str]()
    if on_rows is not None:
        on_rows(job.schema().empty_table())
    for piece in pieces:
        tally.update(job.tally(piece))
        if on_rows is not None:
            on_rows(piece)
        elif tally["rows"] > MOST_IN_MEMORY:
            raise InputError(f"over {MOST_IN_MEMORY:,} rows are too many to hold in memory: give a folder as `out`")
        else:
            held.append(piece)
    rows = Rows(job, tally["rows"], held.__iter__ if on_rows is None else None)
    return Totals(rows, tally, settings.is_whole, float(settings.is_whole))


def run_dataset(job: DatasetJob, settings: Settings, on_rows: OnRows | None, inputs: Inputs | None = None) -> Result:
    """Sends the job's rows to the folder `out`, or to `on_rows`, or else into memory."""
    if settings.out is None:
        totals = made_here(job, settings, on_rows, inputs)
        return job.summarise(totals).with_rows(totals.rows)
    if on_rows is not None:
        raise InputError("give either `out` or `on_rows`")
    return run_job(job, settings, inputs)
