"""Listing seeds: a block is a run of consecutive prefixes of the search sequence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NoReturn

import numpy as np
import pyarrow as pa

from magicseeds.core.backtrack.search import list_in_steps, small_prefixes
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.fillings import each_filling_class
from magicseeds.core.squares.main_classes import move_count, representatives
from magicseeds.core.squares.symmetry import normalize_first_row
from magicseeds.core.steps import finish

from ...display.amounts import roughly, size_in_words
from ...errors import InputError
from ...formats.columns import square_column
from ..memo import LazyList, per_job
from ..plan import MAX_PLANNED_BLOCKS, MOST_BLOCKS, FixedPlan, OpenPlan, Plan
from .base import BLOCK_SECONDS, SeedsJob

# These cut the blocks of stored runs, so they must not change.
BLOCK_ROWS = 2_500_000  # at most, as estimated: a file of about 15 MB
FEWEST_BLOCK_ROWS = 100

MOST_SEARCHED = 10**11  # rows, where no disk bounds them: about a day's worth


@dataclass(frozen=True)
class Enumeration(SeedsJob):
    """What the ways to run `enumerate` share."""

    order: int
    all_labellings: bool = False
    given: str | None = None
    limit: int | None = None
    by_first_row: bool = False

    def describe_selection(self) -> str:
        return " --all" if self.all_labellings else ""

    def describe(self) -> str:
        words = f"enumerate {self.order}{self.describe_selection()}"
        if self.limit:
            words += f" --limit {self.limit}"
        if self.by_first_row:
            words += " --normalize row"
        words += self.describe_columns()
        return f"{words} --given - <<< {self.given}" if self.given else words

    def space(self) -> SearchSpace:
        return SearchSpace(self.order, self.given, self.all_labellings)

    def plan_of(self, name: str, count_blocks: Callable[[], int]) -> Plan:
        """Makes the plan. With a limit it does not count the blocks, since there may be no end to them."""
        if self.limit:
            return OpenPlan(name, self.limit)
        blocks = count_blocks()
        return FixedPlan(name, blocks, blocks)

    def rows_of(self, squares: np.ndarray, *others: np.ndarray) -> pa.Table:
        return pa.table([square_column(self.in_normal_form(squares)), *others], names=self.own_columns())

    def row_limit(self) -> int | None:
        return self.limit

    def candidates(self) -> int:
        """Estimates how many rows there are, before the condition and the limit."""
        return self.space().rough_count(self.space().start(), 4096)

    def estimated_rows(self) -> int:
        rows = self.candidates()
        return min(rows, self.limit or rows)

    def is_whole(self) -> bool:
        return not (self.all_labellings or self.given or self.limit or self.where)

    def in_normal_form(self, squares: np.ndarray) -> np.ndarray:
        return normalize_first_row(squares) if self.by_first_row else squares

    def advice(self) -> str:
        """Says how to get such rows by a shorter search."""
        if self.seed_kind is None and (kinds := self.kinds_in_where()):
            return f"search for those seeds directly, with `kind='{kinds[0]}'`"
        return self.advice_to_narrow()

    def advice_to_narrow(self) -> str:
        return f"take random seeds with `sample`{' in place of `all`' if self.all_labellings else ''}"

    def refuse_endless(self, cause: str) -> NoReturn:
        raise InputError(f"{cause}: stop early with a small `limit`, or {self.advice()}")

    def refuse_size(self) -> NoReturn:
        rows = roughly(self.estimated_rows())
        if self.where:
            raise InputError(f"`where` would be tested on about {rows} seeds: {self.advice()}")
        self.refuse_endless(f"that is about {rows} seeds, {size_in_words(self.estimated_bytes())} even as Parquet")

    def cost_notice(self, share: float) -> str | None:
        """A limit does not bound a search for rows that are rare."""
        if not (self.where and self.limit) or (seeds := self.candidates()) <= MOST_SEARCHED:
            return f"It is far faster to {self.advice()}." if self.kinds_in_where() else None
        return (
            f"`where` is tested on about {roughly(seeds)} seeds in turn, and neighbours are near-copies. If few of "
            f"them match, this will not end. For a search that does end, {self.advice()}."
        )

    def estimated_bytes(self) -> int:
        row_bytes = self.order - 2 + len(self.schema())  # zstd leaves 7 bytes of an order-8 square
        return 0 if self.where else self.estimated_rows() * row_bytes


@dataclass(frozen=True)
class Listing(Enumeration):
    block_rows: int = BLOCK_ROWS

    kind: ClassVar[str] = "enumerate"

    def own_columns(self) -> tuple[str, ...]:
        return ("square",)

    def check_feasible(self) -> None:
        if not self.limit and self.estimated_rows() > MAX_PLANNED_BLOCKS * BLOCK_ROWS:
            self.refuse_size()

    def _starts(self) -> Iterable[np.ndarray]:
        return [self.space().start()]

    def _group_prefixes(self) -> Iterator[list[np.ndarray]]:
        fitting = int(BLOCK_SECONDS / self.seconds_for_a_row(self.order))
        most = min(self.block_rows, max(fitting, self.estimated_rows() // MOST_BLOCKS, FEWEST_BLOCK_ROWS))
        block: list[np.ndarray] = []
        rows = 0
        for prefix, size in (found for start in self._starts() for found in small_prefixes(start, most, tries=128)):
            if block and rows + size > most:
                yield block
                block, rows = [], 0
            block.append(prefix)
            rows += size
        yield block

    @per_job
    def _blocks(self) -> LazyList[list[np.ndarray]]:
        return LazyList(self._group_prefixes)

    def plan(self) -> Plan:
        return self.plan_of("runs-of-prefixes-1", self._blocks().count)

    def has_unit(self, unit: int) -> bool:
        return self._blocks().get(unit) is not None

    def _seeds(self, unit: int) -> Iterator[np.ndarray]:
        return self.space().list_in_steps(self._blocks().get(unit) or [])

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        return (self.rows_of(seeds) if len(seeds) else None for seeds in self._seeds(unit))

    def warm_up(self) -> None:
        super().warm_up()
        list(list_in_steps([normalized_start(4)]))


@dataclass(frozen=True)
class ClassListing(Listing):
    """Searches one filling of the diagonals for each class of them, and keeps the least seed of each main class."""

    kind: ClassVar[str] = "enumerate-classes"

    def describe_selection(self) -> str:
        return " --classes"

    def own_columns(self) -> tuple[str, ...]:
        return ("square", "class_size")

    def weighted_by(self) -> str:
        return "class_size"

    def advice_to_narrow(self) -> str:
        return "take random seeds with `sample` in place of `classes`"

    def _starts(self) -> Iterable[np.ndarray]:
        return (filling for filling, _ in each_filling_class(self.order))

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        for seeds in self._seeds(unit):
            yield self.rows_of(*(yield from representatives(seeds))) if len(seeds) else None

    def candidates(self) -> int:
        return super().candidates() // move_count(self.order)

    def warm_up(self) -> None:
        super().warm_up()
        finish(representatives(next(seeds for seeds in list_in_steps([normalized_start(4)]) if len(seeds))[:1]))
