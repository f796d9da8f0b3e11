"""The command `report`."""

from typing import NamedTuple

from ..jobs.result import Result
from ..store.report_file import put_report
from .common.stored import Run, surveyed


class Report(NamedTuple):
    """The answer of `report`: where the page is, and the run's result."""

    path: str
    result: Result


def report(folder: Run) -> Report:
    """Writes a run's report into its folder, as one HTML page that opens offline.

    Args:
        folder: The run's folder or s3:// URL, or the result of the job that wrote it.

    Returns:
        The page's path, and the run's result. The page is report.html, unless a file of yours has that name.

    Example:
        >>> report(count(5, out="count-5")).path
        'count-5/report.html'
    """
    from ..reports.page import render  # matplotlib is slow to import

    store, survey = surveyed(folder)
    result = store.result(survey)
    return Report(put_report(store.folder, render(store, survey, result)), result)
