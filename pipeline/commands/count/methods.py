"""The methods that count seeds, and the choice among them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from magicseeds.core.halves.geometry import ORDERS as HALVES_ORDERS
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.quarters.board import ORDERS as QUARTERS_ORDERS
from magicseeds.core.space import SearchSpace

from ... import checks
from ...choices import Kind
from ...errors import InputError
from .backtrack import BacktrackCount
from .base import CountJob
from .folding import FoldingCount
from .halves import HalvesCount
from .kinds import KindCount
from .quarters import QuartersCount

MAX_COUNT_ORDER = 10


class Method(NamedTuple):
    """One way to count the seeds in a space, of a kind or, if that is None, of any."""

    job: Callable[[SearchSpace, Any], CountJob]  # it gets only a kind that it supports
    supports: Callable[[SearchSpace, Kind | None], bool]
    counts: str  # the orders and kinds that it supports, for error messages
    fastest_from: int  # below this order, a later method is faster


def _search(space: SearchSpace, kind: Kind | None) -> CountJob:
    return KindCount(space.order, kind, space.is_unrestricted, space.given) if kind else BacktrackCount.of_space(space)


_ONLY_UNRESTRICTED = "without `given`, `symmetry=False` or `depth`"

METHODS = {
    "quarters": Method(
        job=lambda space, kind: QuartersCount(space.order),
        supports=lambda space, kind: not kind and space.is_unrestricted and space.order in QUARTERS_ORDERS,
        counts="orders 6, 8 and 10",
        fastest_from=10,
    ),
    "halves": Method(
        job=lambda space, kind: HalvesCount(space.order),
        supports=lambda space, kind: not kind and space.is_unrestricted and space.order in HALVES_ORDERS,
        counts="orders 5 to 10",
        fastest_from=9,
    ),
    "folding": Method(
        job=lambda space, kind: FoldingCount(space.order, kind),
        supports=lambda space, kind: (
            space.is_unrestricted and space.order <= (KINDS[kind].highest_folded if kind else 0)
        ),
        counts="a horizontally, doubly or centrally symmetric `kind`",
        fastest_from=8,
    ),
    "backtrack": Method(
        job=_search,
        supports=lambda space, kind: not kind or space.order <= KINDS[kind].highest_order,
        counts="no symmetric `kind` above order 12",
        fastest_from=1,
    ),
}


def count_job(
    space: SearchSpace,
    kind: Kind | None = None,
    method: str = "auto",
    depth: int | None = None,
    resumed: str = "",
) -> CountJob:
    """Returns the job that counts a space. "auto" takes the method of the run being resumed, or else the fastest."""
    if method == "series":
        raise InputError("series counts magic squares, and not seeds: give `magic`")
    checks.choice("method", method, ("auto", *METHODS))
    if kind and method in ("halves", "quarters"):
        raise InputError(f"{method} counts all seeds, and cannot be restricted to a `kind`: leave out `method`")
    if kind and depth is not None:
        raise InputError("`depth` cannot go with `kind`, whose shards fix whole symbols and not cells")
    if depth is not None and method in ("auto", "backtrack"):
        return BacktrackCount.of_space(space, depth)
    supported = {name: row for name, row in METHODS.items() if row.supports(space, kind) and depth is None}
    if kind and not supported:
        raise InputError(
            f"above order {KINDS[kind].highest_order} only folding counts this `kind`, {_ONLY_UNRESTRICTED}"
        )
    if method == "auto":
        fastest = next(name for name, row in supported.items() if space.order >= row.fastest_from)
        method = resumed if resumed in supported else fastest
    if method not in supported:
        restriction = "" if space.is_unrestricted and depth is None else f", {_ONLY_UNRESTRICTED}"
        raise InputError(f"{method} counts {METHODS[method].counts}{restriction}")
    return supported[method].job(space, kind)
