"""The methods that count seeds, and the choice among them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from magicseeds.core.completions.lists import MAX_ORDER as MAX_COMPLETED_ORDER
from magicseeds.core.completions.prefixes import only_names_symbols
from magicseeds.core.halves.geometry import ORDERS as HALVES_ORDERS
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.quarters.board import ORDERS as QUARTERS_ORDERS
from magicseeds.core.space import SearchSpace

from ... import checks
from ...choices import Kind
from ...errors import InputError
from ...job.base import Job
from .backtrack import BacktrackCount
from .base import CountJob
from .completions import CompletionsCount
from .folding import FoldingCount
from .halves import HalvesCount
from .kinds import KindCount
from .quarters import QuartersCount

MAX_COUNT_ORDER = 10
_ONLY_UNRESTRICTED = "without `given`, `symmetry=False` or `depth`"
_MIN_COMPLETIONS_BY_HALVES = 300_000_000  # backtracking counts fewer in a few seconds


class Method(NamedTuple):
    """One way to count the seeds in a space, of a kind or, if that is None, of any."""

    job: Callable[[SearchSpace, Any], CountJob]  # it gets only a kind that it supports
    supports: Callable[[SearchSpace, Kind | None], bool]
    counts: str  # the orders and kinds that it supports, for error messages
    is_fastest: Callable[[SearchSpace], bool]  # if not, a later method is faster
    restriction: str = _ONLY_UNRESTRICTED


def _search(space: SearchSpace, kind: Kind | None) -> CountJob:
    return KindCount(space.order, kind, space.is_unrestricted, space.given) if kind else BacktrackCount.of_space(space)


METHODS = {
    "quarters": Method(
        job=lambda space, kind: QuartersCount(space.order),
        supports=lambda space, kind: not kind and space.is_unrestricted and space.order in QUARTERS_ORDERS,
        counts="orders 6, 8 and 10",
        is_fastest=lambda space: space.order >= 10,
    ),
    "halves": Method(
        job=lambda space, kind: CompletionsCount(space.order, space.given) if space.given else HalvesCount(space.order),
        supports=lambda space, kind: (
            not kind
            and space.use_symmetry
            and space.order in (range(MAX_COMPLETED_ORDER + 1) if space.given else HALVES_ORDERS)
        ),
        counts=f"orders 5 to 10, or with `given` up to {MAX_COMPLETED_ORDER}",
        is_fastest=lambda space: (
            space.rough_rows(classes=False) > _MIN_COMPLETIONS_BY_HALVES if space.given else space.order >= 9
        ),
        restriction="without `symmetry=False` or `depth`",
    ),
    "folding": Method(
        job=lambda space, kind: FoldingCount(space.order, kind),
        supports=lambda space, kind: (
            space.is_unrestricted and space.order <= (KINDS[kind].highest_folded if kind else 0)
        ),
        counts="a horizontally, doubly or centrally symmetric `kind`",
        is_fastest=lambda space: space.order >= 8,
    ),
    "backtrack": Method(
        job=_search,
        supports=lambda space, kind: not kind or space.order <= KINDS[kind].highest_order,
        counts="no symmetric `kind` above order 12",
        is_fastest=lambda space: True,
    ),
}


def _is_whole_count(space: SearchSpace, kind: Kind | None, resumed: Job | None) -> bool:
    """Returns whether a given square's completions follow from the count of its order, unless a run searches them."""
    is_searched = isinstance(resumed, CountJob) and not resumed.named
    is_countable = space.use_symmetry and (kind is not None or space.order <= MAX_COUNT_ORDER)
    return space.given is not None and is_countable and not is_searched and only_names_symbols(space.start())


def count_job(
    space: SearchSpace,
    kind: Kind | None = None,
    method: str = "auto",
    depth: int | None = None,
    resumed: Job | None = None,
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
    if depth is None and _is_whole_count(space, kind, resumed):
        return replace(count_job(SearchSpace(space.order), kind, method, resumed=resumed), named=space.given)
    supported = {name: row for name, row in METHODS.items() if row.supports(space, kind) and depth is None}
    if kind and not supported:
        raise InputError(
            f"above order {KINDS[kind].highest_order} only folding counts this `kind`, {_ONLY_UNRESTRICTED}"
        )
    if method == "auto":
        fastest = next(name for name, row in supported.items() if row.is_fastest(space))
        method = resumed.method if isinstance(resumed, CountJob) and resumed.method in supported else fastest
    if method not in supported:
        restriction = "" if space.is_unrestricted and depth is None else f", {METHODS[method].restriction}"
        raise InputError(f"{method} counts {METHODS[method].counts}{restriction}")
    return supported[method].job(space, kind)
