"""Runs a job from wherever its store has got to."""

import logging

from ..arguments.options import Settings
from ..display.amounts import share_in_words
from ..display.progress import show_progress
from ..errors import RunError
from ..jobs.base import Job, Result
from ..jobs.spool import Spool
from ..store.manifest import Manifest
from ..store.opening import prepare_run
from ..store.store import Store
from ..store.survey import Survey
from ..store.unkept import Unkept
from .backlog import Backlog
from .collect import collector_for

log = logging.getLogger("magicseeds")


def run_job(job: Job, settings: Settings, spool: Spool | None = None) -> Result:
    store = prepare_run(settings.out, job, settings.parts) if settings.out else Unkept(Manifest(job, job.plan()))
    survey = store.survey()
    if isinstance(store, Store):
        _clear_damage(store, survey)
    backlog = Backlog(survey, settings, singly=spool is not None)
    if not survey.totals().complete and (job.row_limit() or backlog.done < backlog.size):
        if survey.units_done:
            log.info("Resuming %s from %s.", settings.out, share_in_words(survey.totals().fraction_done))
        _work_through(backlog, store, survey, settings, spool)
        survey = store.survey()
    store.begin()  # a part with no blocks, or a finished run that lost its manifest, has not written one
    store.tidy(survey)
    if backlog.given_up:
        unit, cause = min(backlog.given_up.items())
        others = f", and so do {len(backlog.given_up) - 1} more" * (len(backlog.given_up) > 1)
        raise RunError(f"{job.name_of(unit)} keeps failing ({cause}){others}; the rest of the work is done")
    if survey.damaged:
        raise RunError(f"{survey.damaged[0]}; the same command computes it again")
    if settings.parts == 1 and not survey.totals().complete:
        raise RunError(f"files went missing from {settings.out} during the run; the same command computes them again")
    return job.summarise(survey.totals())


def _clear_damage(store: Store, survey: Survey) -> None:
    for stray in survey.strays:
        log.warning("Ignoring %s.", stray)
    while survey.damaged:
        problem = survey.damaged.pop()
        log.warning("Setting aside %s.", problem)
        store.set_aside(problem.file)


def _work_through(
    backlog: Backlog, store: Store | Unkept, survey: Survey, settings: Settings, spool: Spool | None
) -> None:
    from .cluster import connect  # Dask takes a second to import, which bad input need not wait for
    from .dispatch import Dispatcher

    job = store.job
    job.warm_up()
    with connect(settings) as (client, most_cores):
        if notice := job.cost_notice((backlog.size - backlog.done) / (store.plan.units or 1)):
            log.warning("%s%s", notice, " Without --out, an interrupt loses all of it." * (not settings.out))
        store.begin()
        dispatcher = Dispatcher(client, backlog, collector_for(store, survey), most_cores, spool)
        with show_progress(job.describe(), job.rate_of, dispatcher.fraction_done(), settings.progress) as show:
            dispatcher.run(show)
