"""Runs a job on a cluster, from wherever its store has got to.

Runs a dataset job on this thread, for rows that are printed or held in memory as they are found.

The three places where a dataset's rows can go.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator

import pyarrow as pa

from .. import checks
from ..display.amounts import share_in_words
from ..display.progress import show_progress
from ..errors import InputError, RunError
from ..options import Settings
from ..store.manifest import Manifest
from ..store.opening import prepare_run
from ..store.survey import Survey
from .dispatch import Backlog, collector_for
from .inputs import Inputs
from .job import DatasetJob, FixedPlan, Job, OpenPlan, Piece, first_rows, pieces_of, units_of_part
from .keeper import Keeper, Unkept
from .result import MAX_ROWS_IN_MEMORY, Result, Rows, Totals

log = logging.getLogger("magicseeds")


class _CostNotice:
    """Warns of a long job, but only once."""

    def __init__(self, job: Job, settings: Settings) -> None:
        self._job, self._is_stored, self._is_due = job, bool(settings.out), True

    def give(self, share: float) -> None:
        if self._is_due and (words := self._job.cost_notice(share)):
            log.warning(words if self._is_stored else f"{words} Without `out`, an interrupt loses all of it.")
        self._is_due = False


def run_job(job: Job, settings: Settings, inputs: Inputs | None = None) -> Result:
    notice = _CostNotice(job, settings)
    with show_progress("Planning", shown=settings.progress):
        store = _keeper_for(job, settings, notice)
        survey = store.survey()
    for stray in survey.strays:
        log.warning("Ignoring %s.", stray)
    store.clear_damage(survey)
    backlog = Backlog(survey, settings, singly=inputs is not None)
    has_work = isinstance(store.manifest.plan, OpenPlan) or backlog.done < backlog.size
    if has_work and not survey.is_complete():
        if survey.units_done:
            log.info("Resuming %s from %s of the whole run.", settings.out, share_in_words(survey.fraction_done()))
        _work_through(backlog, store, survey, settings, inputs, notice)
        survey = store.survey()
    store.begin()  # a part with no blocks, or a finished run that lost its manifest, has not written one
    store.tidy(survey)
    _check_ending(job, backlog, survey, settings)
    result = store.result(survey)
    if flaws := result.flaws():
        raise RunError(
            f"the run fails its own check, so there is no total: {flaws[0]}; `verify(recompute=1)` finds the cause"
        )
    return result


def _keeper_for(job: Job, settings: Settings, notice: _CostNotice) -> Keeper:
    if settings.out and isinstance(job, DatasetJob):  # the plan of an endless listing is itself long in the making
        return prepare_run(settings.out, job, settings.parts, lambda: notice.give(1 / settings.parts))
    if settings.out:
        return prepare_run(settings.out, job, settings.parts)
    return Unkept(Manifest(job, job.plan()), settings.part, settings.parts)


def _check_ending(job: Job, backlog: Backlog, survey: Survey, settings: Settings) -> None:
    if backlog.given_up:
        unit, cause = min(backlog.given_up.items())
        others = f", and so do {len(backlog.given_up) - 1} more" if len(backlog.given_up) > 1 else ""
        raise RunError(f"{job.name_of(unit)} keeps failing ({cause}){others}; the rest of the work is done")
    if survey.damaged:
        raise RunError(f"{survey.damaged[0]}; the same command computes it again")
    if settings.is_whole and not survey.is_complete():
        raise RunError(f"files went missing from {settings.out} during the run; the same command computes them again")


def _work_through(
    backlog: Backlog, store: Keeper, survey: Survey, settings: Settings, inputs: Inputs | None, notice: _CostNotice
) -> None:
    from .cluster import connect  # Dask takes a second to import, which bad input need not wait for
    from .dispatch import Dispatcher

    job, plan = store.manifest.job, store.manifest.plan
    with show_progress("Getting the kernels ready", shown=settings.progress):
        job.warm_up()
    with connect(settings, job.worker_bytes()) as workers:
        share = (backlog.size - backlog.done) / plan.units if isinstance(plan, FixedPlan) else 1
        with show_progress("Judging the cost", shown=settings.progress):
            notice.give(share)
        store.begin()
        dispatcher = Dispatcher(workers, backlog, collector_for(store, survey), inputs)
        title, done = settings.title_for(job.describe()), dispatcher.fraction_done()
        with show_progress(title, job.rate_of, shown=settings.progress, done_before=done) as progress:
            dispatcher.run(progress)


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
        elif tally["rows"] > MAX_ROWS_IN_MEMORY:
            raise InputError(f"over {MAX_ROWS_IN_MEMORY:,} rows are too many to hold in memory: give a folder as `out`")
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
