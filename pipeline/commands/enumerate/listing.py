"""The job of `enumerate` that searches. It lists seeds or main classes, of all seeds or of one kind."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.space import KindSpace
from magicseeds.core.space import BlockLimits, SearchSpace, Space
from magicseeds.core.squares.symmetry import normalize_first_row

from ...choices import Kind
from ...display.amounts import format_approx, format_duration, format_size
from ...engine.memo import LazyList, per_job
from ...errors import InputError
from ...formats.columns import square_column
from ...job.base import MAX_BLOCKS, Plan, as_flags
from ...registry import BLOCK_ROWS
from ..count.kinds import KindCount
from .base import BLOCK_SECONDS, SeedsJob
from .rows import NOTICE_SECONDS, ListingSize

MIN_BLOCK_ROWS = 100  # it defines stored blocks, so never retune it

MAX_PLANNED_BLOCKS = 1_000_000  # every worker repeats the search that splits it into blocks, and holds its result
MAX_SEARCHED = 10**11  # rows, if disk space does not limit them: about a day's work


@dataclass(frozen=True)
class Enumeration(ListingSize, SeedsJob):
    """The base class of a listing and of a random sample."""

    order: int
    all_labellings: bool = False
    given: str | None = None
    limit: int | None = None
    by_first_row: bool = False

    @abstractmethod
    def selection_flags(self) -> str:
        """Returns the flags that choose the seeds, each after a space."""

    def describe(self) -> str:
        flags = as_flags(limit=self.limit, normalize=self.by_first_row and "row")
        command = f"enumerate {self.order}{self.selection_flags()}{flags}{self.describe_columns()}"
        return f"{command} --given - <<< {self.given}" if self.given else command

    def rows_of(self, squares: np.ndarray, *others: np.ndarray) -> pa.Table:
        return pa.table([square_column(self.in_normal_form(squares)), *others], names=self.base_columns())

    def row_limit(self) -> int | None:
        return self.limit

    def covers_all_seeds(self) -> bool:
        return not (self.all_labellings or self.given or self.limit or self.where or self.sample_size())

    def in_normal_form(self, squares: np.ndarray) -> np.ndarray:
        return normalize_first_row(squares) if self.by_first_row else squares

    def square_bytes(self) -> int:
        """Estimates the size of one stored square."""
        return self.order - 1  # zstd leaves 7 bytes of an order-8 square, which is much like its neighbours

    def estimated_bytes(self) -> int:
        return 0 if self.where else self.estimated_rows() * (self.square_bytes() + len(self.schema()) - 1)


@dataclass(frozen=True)
class Listing(Enumeration):
    """A block is some consecutive pieces of the search. With `classes`, a row stands for its main class."""

    classes: bool = False
    block_rows: int = BLOCK_ROWS

    @property
    def tag(self) -> str:
        return "enumerate" + "-kind" * bool(self.seed_kind) + "-classes" * self.classes

    def space(self) -> Space:
        if self.seed_kind:
            return KindSpace(self.order, self.seed_kind, self.given, self.all_labellings)
        return SearchSpace(self.order, self.given, self.all_labellings)

    def selection_flags(self) -> str:
        return as_flags(kind=self.seed_kind, all=self.all_labellings, classes=self.classes)

    def base_columns(self) -> tuple[str, ...]:
        return ("square", "class_size") if self.classes else ("square",)

    def weighted_by(self) -> str | None:
        return "class_size" if self.classes else None

    @per_job
    def _blocks(self) -> LazyList[list[object]]:
        affordable = BLOCK_SECONDS / self.seconds_per_row(self.order)
        limits = BlockLimits(self.block_rows, affordable, MIN_BLOCK_ROWS, MAX_BLOCKS, self.limit)
        return LazyList(lambda: self.space().blocks(limits, self.classes))

    def plan(self) -> Plan:
        return self.plan_of(self.space().plan_name, lambda: self._blocks().count())

    def has_unit(self, unit: int) -> bool:
        return self._blocks().get(unit) is not None

    def base_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        block = self._blocks().get(unit) or []
        if self.classes:
            return (None if found is None else self.rows_of(*found) for found in self.space().classes_in(block))
        return (None if seeds is None else self.rows_of(seeds) for seeds in self.space().seeds_in(block))

    def warm_up(self) -> None:
        super().warm_up()
        self.space().warm_up(self.classes)

    def candidates(self) -> int:
        return self.space().rough_rows(self.classes)

    def rough_seconds(self) -> float:
        whole = self.space().rough_seconds(self.classes) + self.candidates() * self.seconds_per_row(self.order)
        return self.fraction_searched() * whole

    def _advice(self) -> str:
        """Returns advice on how to get such rows with a shorter search."""
        if self.seed_kind:
            return "count its seeds with `count`" if self.classes else "fill in some cells with `given`"
        if kinds := self.required_kinds():
            return f"search for those seeds directly, with `kind='{kinds[0]}'`"
        replaced = " in place of `classes`" if self.classes else " in place of `all`" if self.all_labellings else ""
        return f"take random seeds with `sample`{replaced}"

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{cause}: stop early with a small `limit`, or {self._advice()}")

    def check_feasible(self, max_rows: int = MAX_PLANNED_BLOCKS * BLOCK_ROWS) -> None:
        if not self.limit and (cause := self.space().why_infeasible(MAX_PLANNED_BLOCKS)):
            self._refuse(cause)
        if (self.limit and self.limit <= max_rows) or (rows := self.estimated_rows()) <= max_rows:
            return
        if self.where:
            raise InputError(f"`where` would be tested on about {format_approx(rows)} seeds: {self._advice()}")
        size = format_size(self.estimated_bytes())
        self._refuse(f"that is about {format_approx(rows)} seeds, {size} even as Parquet")

    def cost_notice(self, fraction: float) -> str | None:
        if self.seed_kind:
            return self._kind_notice(self.seed_kind, fraction)
        if self.where and self.limit and (seeds := self.candidates()) > MAX_SEARCHED:
            return (
                f"`where` is tested on about {format_approx(seeds)} seeds in order, and consecutive seeds are "
                f"very similar. If few of them match, this will not end. For a search that does end, {self._advice()}."
            )
        return f"It is far faster to {self._advice()}." if self.required_kinds() else None

    def _kind_notice(self, kind: Kind, fraction: float) -> str | None:
        """The search for a kind may be far slower than its rough size suggests, so a long one is timed."""
        count = KindCount(self.order, kind, given=self.given)
        if not count.may_be_long():
            seconds = fraction * self.rough_seconds()
        else:
            seconds = fraction * (self.rough_seconds() + self.fraction_searched() * count.sampled_seconds().value)
        if seconds < NOTICE_SECONDS:
            return None
        cost = f"about {format_duration(seconds)} of CPU time, based on a quick sample"
        if self.limit and (self.where or not self.candidates()):
            return f"The whole search would take {cost}. If such seeds are rare, `limit` saves little of that."
        return f"This will take {cost}."
