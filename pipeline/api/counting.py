"""`count`."""

from typing import Unpack, cast

from .. import checks
from ..jobs.backtrack import BacktrackCount
from ..jobs.count import CountResult
from ..options import RunOptions, settings_from
from ..runner.run import run_job
from .given import Given, order_and_given

MAX_COUNT_ORDER = 10


def count(
    order: int | None = None,
    *,
    method: str = "auto",
    symmetry: bool = True,
    given: Given = None,
    input_base: int | None = None,
    depth: int | None = None,
    **options: Unpack[RunOptions],
) -> CountResult:
    """Counts the seeds of an order, or the completions of a given square: a file, or rows with -1 if empty."""
    if given is None and order is not None:
        checks.whole("order", order, 1, MAX_COUNT_ORDER, " (with --given, up to 12)")
    order, partial = order_and_given(order, given, input_base)
    checks.choice("method", method, ("auto", "backtrack"))
    symmetry = checks.switch("symmetry", symmetry) and partial is None
    depth = None if depth is None else checks.whole("depth", depth, 0, order * order)
    job = BacktrackCount(order, symmetry, partial, depth)
    return cast(CountResult, run_job(job, settings_from(options)))
