"""The counting methods, and the choice among them."""

from collections.abc import Callable
from typing import NamedTuple

from magicseeds.core.halves.geometry import ORDERS as HALVES_ORDERS
from magicseeds.core.quarters.board import ORDERS as QUARTERS_ORDERS
from magicseeds.core.space import SearchSpace

from ...arguments import checks
from ...errors import InputError
from .backtrack import BacktrackCount
from .base import CountJob
from .halves import HalvesCount
from .kinds import KindCount
from .quarters import QuartersCount


class Method(NamedTuple):
    job: Callable[[SearchSpace], CountJob]
    supports: Callable[[SearchSpace], bool]
    counts: str  # what it supports, in words
    fastest_from: int  # below this order, a later method is faster


_ONLY_WHOLE = "without `given`, `symmetry=False` or `depth`"

METHODS = {
    "quarters": Method(
        job=lambda space: QuartersCount(space.order),
        supports=lambda space: space.is_whole and space.order in QUARTERS_ORDERS,
        counts=f"orders 6, 8 and 10, {_ONLY_WHOLE}",
        fastest_from=10,
    ),
    "halves": Method(
        job=lambda space: HalvesCount(space.order),
        supports=lambda space: space.is_whole and space.order in HALVES_ORDERS,
        counts=f"orders 5 to 10, {_ONLY_WHOLE}",
        fastest_from=9,
    ),
    "backtrack": Method(BacktrackCount.of_space, supports=lambda space: True, counts="anything", fastest_from=1),
}


def count_job(space: SearchSpace, method: str = "auto", depth: int | None = None, begun_by: str = "") -> CountJob:
    """Makes the job that counts a space. "auto" takes the method that a stored run was `begun_by`, or the fastest."""
    checks.choice("method", method, ("auto", *METHODS))
    if depth is not None and method in ("auto", "backtrack"):
        return BacktrackCount.of_space(space, depth)
    able = {name: row for name, row in METHODS.items() if row.supports(space) and depth is None}
    if method == "auto":
        fastest = next(name for name, row in able.items() if space.order >= row.fastest_from)
        method = begun_by if begun_by in able else fastest
    if method not in able:
        raise InputError(f"{method} counts {METHODS[method].counts}")
    return able[method].job(space)


def kind_count_job(space: SearchSpace, kind: str, method: str = "auto", depth: int | None = None) -> CountJob:
    if checks.choice("method", method, ("auto", *METHODS)) not in ("auto", KindCount.method):
        raise InputError(f"{method} counts all seeds, and cannot keep to a `kind`: leave out `method`")
    if depth is not None:
        raise InputError("`depth` cannot go with `kind`, whose shards fix whole symbols and not cells")
    return KindCount(space.order, kind, space.is_whole, space.given)
