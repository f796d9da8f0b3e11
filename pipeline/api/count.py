"""The command `count`."""

from typing import Unpack, cast

from magicseeds.core.quarters.board import patterns_of
from magicseeds.core.space import SearchSpace

from ..arguments import checks
from ..arguments.options import RunOptions, Selection, Settings, with_options
from ..errors import InputError
from ..jobs.count.base import CountJob
from ..jobs.count.methods import count_job, kind_count_job
from ..jobs.count.quarters import QuartersCount
from ..jobs.count.result import CountResult
from ..runner.run import run_job
from ..store.opening import stored_job
from .common.given import checked_kind, order_and_given
from .common.sources import Source, checked_reading

MAX_COUNT_ORDER = 10


@with_options
def count(
    order: int | None = None,
    *,
    kind: str | None = None,
    method: str = "auto",
    symmetry: bool = True,
    given: Source | None = None,
    input_base: int | None = None,
    input_format: str = "auto",
    empty: str | None = None,
    depth: int | None = None,
    pattern: int | None = None,
    **options: Unpack[RunOptions],
) -> CountResult:
    """Counts the seeds of an order exactly, or the completions of a partial square.

    Args:
        order: From 1 to 10. With `given` it may be left out, and goes up to 12. So it does with `kind`, and to 13
            for "pandiagonal".
        kind: Count only the seeds of this kind: "self_orthogonal", "doubly_self_orthogonal",
            "horizontally_symmetric", "doubly_symmetric", "centrally_symmetric" or "pandiagonal".
        method: "backtrack", "halves" or "quarters". "auto" takes that of the run that it resumes, or else the fastest.
        symmetry: Whether backtracking searches only one filling of the diagonals for each class of them.
        given: A partial square to complete. A cell is empty if it is masked, or holds -1, None or NaN.
        input_base: The lowest symbol of `given`, 0 or 1, where its symbols leave that open.
        input_format, empty: The form of a file, and its symbol for an empty cell, where the file leaves them open.
        depth: How many open cells a shard of backtracking fixes. The default suits the size of the search.
        pattern: In a count by quarters, do only the blocks of this pattern: 0, 1 or 2.

    Returns:
        The counts, as exact integers. Until a run is complete they are None, and it has a running estimate.

    Example:
        >>> count(7).normalized
        171200
        >>> count(given="0231" + "." * 12).count
        2
        >>> count(8, kind="self_orthogonal").normalized
        1152
    """
    kind = checked_kind(kind)
    if given is None and kind is None and order is not None:
        checks.whole("order", order, 1, MAX_COUNT_ORDER, " (with `given` or `kind`, up to 12)")
    order, partial = order_and_given(order, given, checked_reading(input_base, input_format, empty), kind)
    space = SearchSpace(order, partial, use_symmetry=checks.switch("symmetry", symmetry))
    depth = None if depth is None else checks.whole("depth", depth, 0, order * order)
    settings = Settings(**options)
    stored = stored_job(settings.out) if settings.out else None
    begun_by = stored.method if isinstance(stored, CountJob) else ""
    job = kind_count_job(space, kind, method, depth) if kind else count_job(space, method, depth, begun_by)
    if pattern is not None:
        if not isinstance(job, QuartersCount):
            raise InputError(f"only `method='quarters'` has patterns, and this count is by {job.method}")
        pattern = checks.whole("pattern", pattern, 0, max(patterns_of(order)))
        settings.selection = Selection(f"pattern {pattern}", job.blocks_of(pattern))
    return cast(CountResult, run_job(job, settings))
