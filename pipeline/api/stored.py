"""Questions to a stored run."""

import logging

from .. import checks
from ..errors import RunError
from ..jobs.base import Result
from ..options import Location
from ..store.opening import open_run


def status(folder: Location) -> Result:
    """How far a run is, in the form of its job's result. It may be running."""
    store = open_run(checks.text("folder", folder))
    survey = store.survey()
    for stray in survey.strays:
        logging.getLogger("magicseeds").warning("Ignoring %s.", stray)
    if survey.damaged:
        others = f" (and {len(survey.damaged) - 1} more)" * (len(survey.damaged) > 1)
        raise RunError(f"the run is damaged: {survey.damaged[0]}{others}; its command computes that again")
    return store.job.summarise(survey.totals())
