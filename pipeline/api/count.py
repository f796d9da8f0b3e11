"""`count`."""

from typing import Unpack, cast

from magicseeds.core.errors import InputError
from magicseeds.core.halves.geometry import ORDERS

from ..arguments import checks
from ..arguments.options import RunOptions, settings_from
from ..jobs.count.backtrack import BacktrackCount
from ..jobs.count.base import CountJob, CountResult
from ..jobs.count.halves import HalvesCount
from ..runner.run import run_job
from ..store.opening import stored_job
from .given import order_and_given
from .sources import Source

MAX_COUNT_ORDER = 10
HALVES_FASTER_FROM = 9


def fastest_count(order: int) -> CountJob:
    return HalvesCount(order) if order >= HALVES_FASTER_FROM else BacktrackCount(order)


def count(
    order: int | None = None,
    *,
    method: str = "auto",
    symmetry: bool = True,
    given: Source | None = None,
    input_base: int | None = None,
    depth: int | None = None,
    **options: Unpack[RunOptions],
) -> CountResult:
    """Counts the seeds of an order, or the completions of a given square: a file, or rows with -1 if empty."""
    if given is None and order is not None:
        checks.whole("order", order, 1, MAX_COUNT_ORDER, " (with --given, up to 12)")
    order, partial = order_and_given(order, given, input_base)
    symmetry = checks.switch("symmetry", symmetry) and partial is None
    depth = None if depth is None else checks.whole("depth", depth, 0, order * order)
    settings, job = settings_from(options), cast(CountJob, BacktrackCount(order, symmetry, partial, depth))
    halves_can = symmetry and depth is None and order in ORDERS
    if checks.choice("method", method, ("auto", "backtrack", "halves")) == "auto":
        stored = stored_job(settings.out) if settings.out else None
        like = stored if isinstance(stored, CountJob) else fastest_count(order)
        method = like.method if halves_can else "backtrack"
    if method == "halves":
        if not halves_can:
            raise InputError("halves counts orders 5 to 10, without --given, --no-symmetry or --depth")
        job = HalvesCount(order)
    return cast(CountResult, run_job(job, settings))
