"""The command `status`."""

from ..jobs.result import Result
from .common.stored import Run, surveyed


def status(folder: Run) -> Result:
    """Says how far a stored run is. The run may still be going.

    Args:
        folder: The run's folder or s3:// URL, or the result of the job that wrote it.

    Returns:
        A result of the same class as the job's own, with the rows that are stored so far.

    Example:
        >>> _ = count(7, out="half-of-7", part="0/2")
        >>> status("half-of-7").complete
        False
    """
    store, survey = surveyed(folder)
    return store.result(survey)
