"""Runs a job: into its store, where it may resume, or as a stream of rows to the caller."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, takewhile
from typing import Any

import pyarrow as pa

from ..display.amounts import format_percent
from ..display.progress import Progress, show_progress
from ..errors import InputError, RunError
from ..job.base import Job, Piece, RunTable, Totals, UnitMetadata
from ..job.mixins import costs_of
from ..job.result import MAX_ROWS_IN_MEMORY, AnyResult
from ..options import Settings
from ..store.manifest import Manifest
from ..store.opening import prepare_run
from ..store.store import Store
from ..store.survey import DamagedRun, Survey
from .dispatch import Backlog, Dispatcher, collector_for
from .executors import Call, serial, start_executor
from .inputs import Inputs, unpack
from .sink import MemorySink, ResultSink, result_of
from .task import first_rows, up_to

OnRows = Callable[[pa.Table], object]

# The first rows of a stream should not wait for the planning of later blocks, or of all, which only progress needs.
_PREFETCH_DELAY, _PLANNING_DELAY = 0.2, 2  # seconds
log = logging.getLogger("magicseeds")


def run_job(
    job: Job[AnyResult], settings: Settings, inputs: Inputs | None = None, on_rows: OnRows | None = None
) -> AnyResult:
    """Runs a job. Its rows go to the folder `settings.out`, or to `on_rows`, or else into the result.

    `inputs` gives each unit's input, for a job that takes any.
    """
    if settings.out is not None and on_rows is not None:
        raise InputError("give either `out` or `on_rows`")
    if job.row_limit() and settings.parts > 1:
        raise InputError("`part` cannot go with `limit`: only a run from the start knows where the limit falls")
    if settings.out is None and job.returns_rows:
        return _stream_rows(job, settings, inputs, on_rows)
    return _run_into_sink(job, settings, inputs)


def iter_rows(job: Job, part: int = 0, parts: int = 1) -> Iterator[pa.Table]:
    """Yields a dataset's rows on the calling thread. No work runs ahead, so the caller may stop at any point."""
    return first_rows(serial(_calls(job, part, parts, None)), job.row_limit())


def unit_pieces(job: Job, unit: int, source: bytes | None) -> Iterator[Piece]:
    """Yields a unit's pieces, with each fraction raised by the unit's number, to give a position in the plan."""
    yield float(unit)
    for piece in up_to(job.compute(unit, unpack(source)), job.row_limit()):
        yield unit + piece if isinstance(piece, float) else piece


def _calls(job: Job, part: int, parts: int, inputs: Inputs | None) -> Iterator[Call[Piece]]:
    units = takewhile(job.has_unit, count(part, parts))
    return (partial(unit_pieces, job, unit, inputs.packed(unit) if inputs else None) for unit in units)


def _with_progress(
    job: Job, pieces: Iterable[Piece], progress: Progress, shown: bool, tally: Counter[str]
) -> Generator[Piece, None, None]:
    """Passes the pieces on, and shows the stream's tally. It adds the units' metadata; the caller adds the rows."""
    limit, position, units = job.row_limit(), 0.0, 0
    for piece in pieces:
        yield piece
        if isinstance(piece, UnitMetadata):
            tally.update(piece.sums)
            progress.note = job.progress_note(tally, progress.elapsed())
        elif isinstance(piece, float):
            position = piece
        if shown and not (limit or units) and progress.elapsed() > _PLANNING_DELAY:
            units = job.plan().units
        progress.update(tally["rows"] / limit if limit else position / units if units else None, tally[job.rate_of])


def check_cluster_has_out(settings: Settings) -> None:
    if settings.is_remote and settings.out is None:
        raise InputError("a cluster needs `out`: without it, the rows are made on this machine")


def _stream_rows(job: Job[AnyResult], settings: Settings, inputs: Inputs | None, on_rows: OnRows | None) -> AnyResult:
    check_cluster_has_out(settings)
    with show_progress("Sizing the search", shown=settings.progress):
        costs_of(job).check_feasible()
        notice = costs_of(job).cost_notice(1 / settings.parts)
    if notice:
        log.warning(notice)
    held, tally = list[pa.Table](), Counter[str]()
    if on_rows is not None:
        on_rows(job.schema().empty_table())
    with (
        start_executor(settings, seconds=None) as executor,
        closing(executor.stream(_calls(job, settings.part, settings.parts, inputs), _PREFETCH_DELAY)) as pieces,
        show_progress(job.title(), job.rate_of, shown=settings.progress, bar=False) as progress,
    ):
        for rows in first_rows(_with_progress(job, pieces, progress, settings.progress, tally), job.row_limit()):
            tally.update(job.streamed_tally(rows))
            if on_rows is None and tally["rows"] > MAX_ROWS_IN_MEMORY:
                raise InputError(
                    f"over {MAX_ROWS_IN_MEMORY:,} rows are too many to hold in memory: give a folder as `out`"
                )
            (held.append if on_rows is None else on_rows)(rows)
    table, is_whole = RunTable(job, tally["rows"], held.__iter__ if on_rows is None else None), settings.runs_whole_job
    return job.summarise(Totals(table, tally, is_whole, float(is_whole)))._with_table(table)


class _CostNotice:
    """Warns of a long job, but only once."""

    def __init__(self, job: Job, settings: Settings) -> None:
        self._costs, self._is_stored, self._is_due = costs_of(job), bool(settings.out), True

    def warn(self, fraction: float) -> None:
        if self._is_due and (notice := self._costs.cost_notice(fraction)):
            log.warning(notice if self._is_stored else f"{notice} Without `out`, an interrupt loses all of it.")
        self._is_due = False


def _sink_for(job: Job, settings: Settings, notice: _CostNotice) -> ResultSink:
    if settings.out is None:
        costs_of(job).check_feasible()
        return MemorySink(Manifest(job, job.plan()), partial(iter_rows, job, settings.part, settings.parts))
    if job.is_summed:
        return prepare_run(settings.out, job, settings.parts)
    # A huge dataset is slow even to plan, so its notice comes first.
    return prepare_run(settings.out, job, settings.parts, before_planning=lambda: notice.warn(1 / settings.parts))


def _is_own(block: int, settings: Settings) -> bool:
    return block % settings.parts == settings.part


def _check_stored(store: Store, settings: Settings) -> tuple[Survey, Any]:
    """Checks every byte that is stored, and quarantines what is damaged. A finished run gives its result too.

    A part checks the rows of only its own blocks, or a job array would read a large dataset once for each part.
    """
    result = None
    with store.checked.show_progress("Checking the stored files", settings.progress):
        survey = store.survey()
        if survey.is_complete():  # some totals read every row, so those blocks need not be read twice
            with suppress(DamagedRun):
                result = result_of(store, survey)
        survey.damaged += store.check_rest(block for block in survey.blocks() if _is_own(block, settings))
    is_damaged = bool(survey.damaged)
    store.handle_problems(survey)
    if is_damaged:
        with show_progress("Planning", shown=settings.progress):
            survey, result = store.survey(footers_only=True), None
    return survey, result


def _run_into_sink(job: Job[AnyResult], settings: Settings, inputs: Inputs | None) -> AnyResult:
    notice = _CostNotice(job, settings)
    with show_progress("Planning", shown=settings.progress):
        sink = _sink_for(job, settings, notice)
    survey, result = _check_stored(sink, settings) if isinstance(sink, Store) else (sink.survey(), None)
    backlog = Backlog(survey, settings, has_input=inputs is not None)
    if (sink.manifest.plan.limit or backlog.done < backlog.size) and not survey.is_complete():
        if survey.units_done:
            log.info("Resuming %s from %s of the whole run.", settings.out, format_percent(survey.fraction_done()))
        _dispatch(backlog, sink, survey, settings, inputs, notice)
        with show_progress("Adding up", shown=settings.progress):
            survey = sink.survey()
    sink.begin()  # a part with no blocks, or a finished run that lost its manifest, has not written one
    sink.clean_staging(survey)
    _check_finished(job, backlog, survey, settings)
    with show_progress("Adding up", shown=settings.progress):
        result = result or result_of(sink, survey)
    if isinstance(sink, Store) and not all(_is_own(b, settings) or b in sink.checked for b in survey.blocks()):
        log.info("Of the blocks of other parts, only the footers were checked: `verify` checks every byte.")
    if flaws := result._flaws():
        raise RunError(
            f"the run fails its own check, so there is no total: {flaws[0]}; `verify(recompute=1)` finds the cause"
        )
    return result


def _dispatch(
    backlog: Backlog, sink: ResultSink, survey: Survey, settings: Settings, inputs: Inputs | None, notice: _CostNotice
) -> None:
    job, plan = sink.manifest.job, sink.manifest.plan
    fraction = 1 if plan.limit else (backlog.size - backlog.done) / plan.units
    with show_progress("Loading the kernels", shown=settings.progress):
        job.warm_up()
        seconds = fraction * costs_of(job).rough_seconds()
    with start_executor(settings, seconds, costs_of(job).worker_bytes()) as executor:
        with show_progress("Estimating the cost", shown=settings.progress):
            notice.warn(fraction)
        sink.begin()
        dispatcher = Dispatcher(executor, backlog, collector_for(sink, survey), inputs)
        title, done = settings.title_for(job.title()), dispatcher.fraction_done()
        with show_progress(title, job.rate_of, shown=settings.progress, done_before=done) as progress:
            dispatcher.run(progress)


def check_none_abandoned(job: Job, backlog: Backlog) -> None:
    if backlog.abandoned:
        unit, cause = min(backlog.abandoned.items())
        others = f", and so do {len(backlog.abandoned) - 1} more" if len(backlog.abandoned) > 1 else ""
        raise RunError(f"{job.name_of(unit)} keeps failing ({cause}){others}; the rest of the work is done")


def check_complete(survey: Survey, location: str | None) -> None:
    if not survey.is_complete():
        raise RunError(f"files went missing from {location} during the run; the same command computes them again")


def _check_finished(job: Job, backlog: Backlog, survey: Survey, settings: Settings) -> None:
    check_none_abandoned(job, backlog)
    if survey.damaged:
        raise RunError(f"{survey.damaged[0]}; the same command computes it again")
    if settings.runs_whole_job:
        check_complete(survey, settings.out)
