"""The command `pairs`, which lists orthogonal pairs of seeds.

It searches one seed of each main class for mates, and maps the pairs to the rest of the class by symmetry. Each block
covers one block of the listing of main classes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Unpack

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.table import KINDS
from magicseeds.core.magic.pairs import built_pair, class_of, moved_pairs
from magicseeds.core.properties.mates import MAX_ORDER, MateSearch, count_mates_quickly
from magicseeds.core.squares.board import are_orthogonal
from magicseeds.core.steps import finish

from .. import checks
from ..choices import Kind
from ..display.amounts import pluralize
from ..engine.memo import per_job
from ..engine.run import OnRows, run_job
from ..errors import InputError
from ..formats.columns import flaw_in_squares, pairs_of, square_column, squares_of
from ..job.base import Job, Piece, Plan, Totals, as_flags
from ..job.mixins import CostModel, Validator
from ..job.result import Result
from ..options import RunOptions, Settings, with_options
from ..store.digest import UNIQUE
from .enumerate.listing import MAX_PLANNED_BLOCKS, Listing
from .mates.search import find_mates
from .sources import checked_kind

MAX_WHOLE_ORDER = 8  # a higher order needs a kind or a limit
_PLAN = "mates-of-classes-1"


@dataclass(frozen=True, repr=False)
class PairsResult(Result):
    """The result of `pairs`.

    Attributes:
        order: The order of the seeds.
        rows: How many rows there are.
        kind: The kind of every first seed, or None.
        pairs: With `classes`, the ordered normalized pairs that the rows stand for. Otherwise it is None.
    """

    order: int
    rows: int
    kind: Kind | None
    pairs: int | None

    _in_repr = ("order", "rows", "complete")

    def to_numpy(self) -> np.ndarray:
        """Returns the pairs in the shape (k, 2, n, n). Their type is int8: widen them before arithmetic."""
        return pairs_of(self.to_arrow(), self.order)

    def _findings(self) -> Iterator[str]:
        found = pluralize(self.rows if self.pairs is None else self.pairs, "ordered normalized pair")
        if self.pairs is not None:
            found = f"{pluralize(self.rows, 'row')}, standing for {found}"
        if self.kind:
            found += f" whose first seed is {self.kind}"
        yield f"Order {self.order}: {found}{self._limit_note()}."


@dataclass(frozen=True)
class PairListing(Job[PairsResult], CostModel, Validator):
    order: int
    seed_kind: Kind | None = None
    classes: bool = False
    limit: int | None = None

    tag = "pairs"

    def describe(self) -> str:
        return f"pairs {self.order}{as_flags(kind=self.seed_kind, classes=self.classes, limit=self.limit)}"

    def schema(self) -> pa.Schema:
        columns = [pa.field(name, pa.string(), metadata=UNIQUE) for name in ("first", "second")]
        return pa.schema([*columns, pa.field("class_size", pa.int64())] if self.classes else columns)

    def pairs_are_rare(self) -> bool:
        """Returns whether a plain search might never find a pair. Block 0 is then a constructed seed's class."""
        return self.seed_kind is None and self.order > MAX_WHOLE_ORDER

    def _listing(self, kind: Kind | None) -> Listing:
        return Listing(self.order, properties=("mates",), limit=self.limit, classes=True, seed_kind=kind)

    def _classes(self) -> Listing:
        return self._listing(self.seed_kind)

    def _takes_self_orthogonal_first(self) -> bool:
        """At orders 9 and 10 few seeds have a mate, but self-orthogonal seeds do, and are quick to find."""
        return self.pairs_are_rare() and self.order in (9, 10)

    def _block_of(self, unit: int) -> tuple[Listing, int]:
        """Returns the listing and the block that a unit takes its classes from."""
        if not self.pairs_are_rare():
            return self._classes(), unit
        first, block = self._listing("self_orthogonal"), unit - 1
        if self._takes_self_orthogonal_first():
            if first.has_unit(block):
                return first, block
            block -= next(end for end in count() if not first.has_unit(end))
        return self._classes(), block

    def _is_already_listed(self, members: np.ndarray, unit: int) -> bool:
        """Returns whether a class came earlier, as the constructed one or as a self-orthogonal one."""
        if not self.pairs_are_rare() or unit == 0:
            return False
        is_past_self_orthogonal = self._takes_self_orthogonal_first() and self._block_of(unit)[0].seed_kind is None
        was_listed = is_past_self_orthogonal and KINDS["self_orthogonal"].holds(members).any()
        return bool(was_listed) or np.array_equal(members[0], self._constructed_representative())

    def plan(self) -> Plan:
        if self.limit:
            return Plan(_PLAN, limit=self.limit)
        plan = self._classes().plan()
        return Plan(_PLAN, plan.units, plan.blocks)

    def has_unit(self, unit: int) -> bool:
        return self.pairs_are_rare() or self._classes().has_unit(unit)

    def row_limit(self) -> int | None:
        return self.limit

    @per_job
    def _constructed_representative(self) -> np.ndarray:
        return np.asarray(class_of(built_pair(self.order)[0].astype(np.int8), None)[0][0])

    def _candidate_seeds(self, unit: int) -> Iterator[np.ndarray | None]:
        if self.pairs_are_rare() and unit == 0:
            yield self._constructed_representative()
            return
        listing, block = self._block_of(unit)
        for rows in listing.base_rows(block, ()):
            yield None
            if rows is not None:
                seeds = squares_of(rows["square"], self.order)
                _, mates = yield from count_mates_quickly(seeds)
                yield from seeds[mates != 0]

    def _pairs_of_a_class(self, seed: np.ndarray, unit: int) -> Iterator[Piece]:
        members = None
        for found in find_mates(MateSearch(seed)):
            if found is None or found.mates is None or found.number == 0:
                yield None
                continue
            members = members or class_of(seed, self.seed_kind)
            firsts, to_firsts = members
            if self._is_already_listed(firsts, unit):
                return
            shown = slice(1 if self.classes else None)
            for both in moved_pairs(firsts[shown], to_firsts[shown], found.mates):
                sizes = [np.full(len(both[0]), len(firsts))] if self.classes else []
                yield pa.table([*map(square_column, both), *sizes], schema=self.schema())

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        for seed in self._candidate_seeds(unit):
            yield None
            if seed is not None:
                yield from self._pairs_of_a_class(seed, unit)

    def tally(self, rows: pa.Table) -> Counter[str]:
        pairs = int(rows["class_size"].to_numpy().sum()) if self.classes else rows.num_rows
        return Counter(rows=rows.num_rows, pairs=pairs)

    def find_flaw(self, rows: pa.Table) -> str | None:
        for name, kind in (("first", self.seed_kind), ("second", None)):
            if flaw := flaw_in_squares(rows[name], are_seeds=True, order=self.order, kind=kind):
                return flaw
        first, second = pairs_of(rows, self.order).swapaxes(0, 1)
        if len(wrong := np.flatnonzero(~are_orthogonal(first, second))):
            return f"{rows['first'][wrong[0]]} and {rows['second'][wrong[0]]} are not orthogonal"
        return None

    def check_feasible(self) -> None:
        if self.seed_kind is None:
            if self.pairs_are_rare() and not self.limit:
                raise InputError(
                    f"past order {MAX_WHOLE_ORDER} there are too many seeds to search for all pairs: "
                    "give a `kind` or a `limit`"
                )
        elif not self.limit and (cause := self._classes().space().why_infeasible(MAX_PLANNED_BLOCKS)):
            raise InputError(f"{cause}: stop early with a `limit`")

    def rough_seconds(self) -> float:
        return inf if self.pairs_are_rare() else 2 * self._classes().rough_seconds()

    def cost_notice(self, fraction: float) -> str | None:
        return self._classes().cost_notice(fraction) if self.seed_kind else None

    def estimated_bytes(self) -> int:
        return (self.limit or 0) * self.order**2 // 2 if self.pairs_are_rare() else 0

    def summarise(self, totals: Totals) -> PairsResult:
        rows, pairs = totals.tally["rows"], totals.tally["pairs"] if self.classes else None
        return PairsResult(totals.complete, totals.fraction_done, self.order, rows, self.seed_kind, pairs)

    def warm_up(self) -> None:
        self._classes().warm_up()
        finish(MateSearch(built_pair(4)[0]).mates(()))


@with_options
def pairs(
    order: int,
    *,
    kind: Kind | None = None,
    classes: bool = False,
    limit: int | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[RunOptions],
) -> PairsResult:
    """Lists the orthogonal pairs of an order: each normalized seed with each of its normalized mates.

    Args:
        order: From 1 to 8, or to 12 with `kind` or `limit`.
        kind: List only the pairs whose first seed is of this kind, as in `enumerate_seeds`.
        classes: List the mates of only one seed of each main class, with its `class_size`.
        limit: Stop after this many rows.
        on_rows: A function that gets the rows as they are found, as in `enumerate_seeds`.

    Returns:
        A result with `len`, `to_arrow()`, `to_pandas()` and `to_numpy()`. `magic` takes it as its `source`.

    Example:
        >>> pairs(4).to_arrow().to_pylist()[0]
        {'first': '0231310213202013', 'second': '0312213030211203'}
    """
    order, classes = checks.integer("order", order, 1, MAX_ORDER), checks.boolean("classes", classes)
    job = PairListing(order, checked_kind(kind), classes, checks.limit(limit))
    return run_job(job, Settings(**options), on_rows=on_rows)
