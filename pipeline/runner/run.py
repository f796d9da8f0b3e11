"""Runs a job on a cluster, from wherever its store has got to."""

import logging

from ..arguments.options import Settings
from ..display.amounts import share_in_words
from ..display.progress import show_progress
from ..errors import RunError
from ..jobs.base import DatasetJob, Job
from ..jobs.plan import FixedPlan, OpenPlan
from ..jobs.result import Result
from ..jobs.spool import Inputs
from ..store.keeper import Keeper
from ..store.manifest import Manifest
from ..store.opening import prepare_run
from ..store.survey import Survey
from ..store.unkept import Unkept
from .backlog import Backlog
from .collect import collector_for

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
