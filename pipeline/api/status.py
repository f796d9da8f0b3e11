"""Questions to a stored run."""

import logging
from typing import NamedTuple

from ..arguments import checks
from ..arguments.options import Location
from ..errors import RunError
from ..jobs.base import Result
from ..store.opening import open_run
from ..store.store import Store
from ..store.survey import Survey


class Report(NamedTuple):
    path: str
    result: Result


def surveyed(folder: Location) -> tuple[Store, Survey]:
    store = open_run(checks.text("folder", folder))
    survey = store.survey()
    for stray in survey.strays:
        logging.getLogger("magicseeds").warning("Ignoring %s.", stray)
    if survey.damaged:
        others = f" (and {len(survey.damaged) - 1} more)" * (len(survey.damaged) > 1)
        raise RunError(f"the run is damaged: {survey.damaged[0]}{others}; verify --repair sets that aside")
    return store, survey


def status(folder: Location) -> Result:
    """How far a run is, in the form of its job's result. It may be running."""
    store, survey = surveyed(folder)
    return store.job.summarise(survey.totals())


def report(folder: Location) -> Report:
    """Writes the run's report, one self-contained HTML page, into its folder."""
    from ..reports.page import render  # matplotlib is slow to import

    store, survey = surveyed(folder)
    result = store.job.summarise(survey.totals())
    return Report(store.put_report(render(store, survey, result)), result)
