"""Opens a stored run to ask it questions."""

import logging

from ...arguments import checks
from ...arguments.options import Location
from ...errors import RunError
from ...jobs.result import Result
from ...store.opening import open_run
from ...store.store import Store
from ...store.survey import Survey

Run = Location | Result  # a run's folder, or the result of a job that was given one


def folder_of(run: Run) -> str:
    return checks.text("folder", run.table.folder if isinstance(run, Result) else run)


def surveyed(run: Run) -> tuple[Store, Survey]:
    store = open_run(folder_of(run))
    survey = store.survey()
    for stray in survey.strays:
        logging.getLogger("magicseeds").warning("Ignoring %s.", stray)
    if survey.damaged:
        others = f" (and {len(survey.damaged) - 1} more)" if len(survey.damaged) > 1 else ""
        raise RunError(f"the run is damaged: {survey.damaged[0]}{others}; `verify(repair=True)` sets that aside")
    return store, survey
