"""The function `count`, and its choice of a method."""

from collections.abc import Callable
from typing import NamedTuple, Unpack, cast

from magicseeds.core.halves.geometry import ORDERS as HALVES_ORDERS
from magicseeds.core.quarters.board import ORDERS as QUARTERS_ORDERS
from magicseeds.core.space import SearchSpace

from ... import checks
from ...engine.run import run_job
from ...errors import InputError
from ...options import RunOptions, Settings, with_options
from ...store.opening import stored_job
from ..sources import Source, checked_kind, checked_reading, order_and_given
from .backtrack import BacktrackCount
from .base import CountJob, CountResult
from .halves import HalvesCount
from .kinds import KindCount
from .quarters import QuartersCount

MAX_COUNT_ORDER = 10


class Method(NamedTuple):
    job: Callable[[SearchSpace], CountJob]
    supports: Callable[[SearchSpace], bool]
    counts: str  # what it supports, for error messages
    fastest_from: int  # below this order, a later method is faster


_ONLY_UNRESTRICTED = "without `given`, `symmetry=False` or `depth`"

METHODS = {
    "quarters": Method(
        job=lambda space: QuartersCount(space.order),
        supports=lambda space: space.is_unrestricted and space.order in QUARTERS_ORDERS,
        counts=f"orders 6, 8 and 10, {_ONLY_UNRESTRICTED}",
        fastest_from=10,
    ),
    "halves": Method(
        job=lambda space: HalvesCount(space.order),
        supports=lambda space: space.is_unrestricted and space.order in HALVES_ORDERS,
        counts=f"orders 5 to 10, {_ONLY_UNRESTRICTED}",
        fastest_from=9,
    ),
    "backtrack": Method(BacktrackCount.of_space, supports=lambda space: True, counts="anything", fastest_from=1),
}


def count_job(space: SearchSpace, method: str = "auto", depth: int | None = None, stored_method: str = "") -> CountJob:
    """Returns the job that counts a space. "auto" takes the method of the run being resumed, or else the fastest."""
    checks.choice("method", method, ("auto", *METHODS))
    if depth is not None and method in ("auto", "backtrack"):
        return BacktrackCount.of_space(space, depth)
    supported = {name: row for name, row in METHODS.items() if row.supports(space) and depth is None}
    if method == "auto":
        fastest = next(name for name, row in supported.items() if space.order >= row.fastest_from)
        method = stored_method if stored_method in supported else fastest
    if method not in supported:
        raise InputError(f"{method} counts {METHODS[method].counts}")
    return supported[method].job(space)


def kind_count_job(space: SearchSpace, kind: str, method: str = "auto", depth: int | None = None) -> CountJob:
    if checks.choice("method", method, ("auto", *METHODS)) not in ("auto", KindCount.method):
        raise InputError(f"{method} counts all seeds, and cannot be restricted to a `kind`: leave out `method`")
    if depth is not None:
        raise InputError("`depth` cannot go with `kind`, whose shards fix whole symbols and not cells")
    return KindCount(space.order, kind, space.is_unrestricted, space.given)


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

    A seed is normalized if its main diagonal reads 0 to n − 1. Each normalized seed stands for n! seeds, one for every
    way to rename its symbols. The result has both numbers, as `normalized` and `count`.

    Args:
        order: From 1 to 10. With `given` or `kind` it goes up to 12, and to 13 for "pandiagonal". With `given` it
            may be left out.
        kind: Count only the seeds of this kind, such as "self_orthogonal" or "pandiagonal".
            `magicseeds count --help` and docs/kinds.md list them all.
        method: "backtrack", "halves" or "quarters". "auto" takes a resumed run's method, or else the fastest.
        symmetry: Whether to skip cases that are equal by symmetry. Turn it off to cross-check a count.
        given: A partial square to complete. A cell is empty if it is masked, or holds -1, None or NaN.
        input_base: The lowest symbol of `given`, 0 or 1, if that is ambiguous.
        input_format, empty: The file's format, and its symbol for an empty cell, if they cannot be detected.
        depth: Split backtracking into subproblems that each fix this many empty cells. The default is automatic.
        pattern: With the method "quarters", compute only this term of its sum: 0, 1 or 2.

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
        checks.integer("order", order, 1, MAX_COUNT_ORDER, " (with `given` or `kind`, up to 12)")
    order, partial = order_and_given(order, given, checked_reading(input_base, input_format, empty), kind)
    space = SearchSpace(order, partial, use_symmetry=checks.boolean("symmetry", symmetry))
    depth = None if depth is None else checks.integer("depth", depth, 0, order * order)
    settings = Settings(**options)
    stored = stored_job(settings.out) if settings.out else None
    stored_method = stored.tag.removeprefix("count-") if stored else ""
    job = kind_count_job(space, kind, method, depth) if kind else count_job(space, method, depth, stored_method)
    if pattern is not None:
        settings.selection = job.pattern_blocks(pattern)
    return cast(CountResult, run_job(job, settings))
