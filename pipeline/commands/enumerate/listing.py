"""Listing seeds: a block is a run of consecutive prefixes of the search sequence.

Listing the seeds of one kind. A block is some pieces of the search, and each piece's seeds are sorted.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import ClassVar, NoReturn

import numpy as np
import pyarrow as pa

from magicseeds.core.backtrack.search import list_in_steps, small_prefixes
from magicseeds.core.kinds.space import KindSpace, kind_representatives
from magicseeds.core.partitions.sizes import Deals, Size, after_deals, pieces
from magicseeds.core.space import SearchSpace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.fillings import each_filling_class
from magicseeds.core.squares.main_classes import move_count, representatives
from magicseeds.core.squares.symmetry import normalize_first_row
from magicseeds.core.stats import from_sample, shuffled
from magicseeds.core.steps import finish

from ...display.amounts import roughly, size_in_words, time_in_words
from ...engine.job import MAX_BLOCKS, MAX_PLANNED_BLOCKS, FixedPlan, OpenPlan, Plan
from ...engine.memo import LazyList, per_job
from ...errors import InputError
from ...formats.columns import square_column
from ..count.kinds import CHOICES_IN_A_SHARD, KindCount
from .base import BLOCK_SECONDS, SeedsJob

# These cut the blocks of stored runs, so they must not change.
BLOCK_ROWS = 2_500_000  # at most, as estimated: a file of about 15 MB
MIN_BLOCK_ROWS = 100

MAX_SEARCHED = 10**11  # rows, where no disk bounds them: about a day's worth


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
        if not (self.where and self.limit) or (seeds := self.candidates()) <= MAX_SEARCHED:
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
        most = min(self.block_rows, max(fitting, self.estimated_rows() // MAX_BLOCKS, MIN_BLOCK_ROWS))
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


# These cut the blocks of stored runs, so they must not change.
MAX_SORTED = 200_000  # seeds in a piece, roughly
CHOICES_BEFORE_A_LIMIT = 10_000_000  # in a piece, so that the first rows come soon

MAX_CHOICES = 10**15  # in a search: some years of core time
_SAMPLES, _NOTICE_SECONDS = 16, 600
_SEED_SECONDS = 1e-6  # to spell out and sort a seed that the search finds

SearchPiece = tuple[int, Deals]  # a start, and the deals that lead to the piece


@dataclass(frozen=True)
class KindListing(Enumeration):
    kind: ClassVar[str] = "enumerate-kind"

    def describe_selection(self) -> str:
        return f" --kind {self.seed_kind}{super().describe_selection()}"

    def own_columns(self) -> tuple[str, ...]:
        return ("square",)

    def kind_space(self) -> KindSpace:
        return KindSpace(self.order, str(self.seed_kind), self.given, self.all_labellings)

    def why_infeasible(self) -> str | None:
        for size in () if self.limit else self.kind_space().rough_sizes():
            if size.partitions > MAX_PLANNED_BLOCKS * MAX_SORTED:
                return f"order {self.order} has too many {self.seed_kind} seeds to go through one by one"
            if size.choices > MAX_CHOICES:
                return f"the search for the {self.seed_kind} seeds of order {self.order} would take years of core time"
        return None

    def check_feasible(self) -> None:
        if cause := self.why_infeasible():
            self.refuse_endless(cause)

    def _largest_piece(self, start: int) -> Size:
        whole = Size(0, 0) if self.limit else self.kind_space().rough_size()
        rows = min(BLOCK_ROWS, max(BLOCK_SECONDS / self.seconds_for_a_row(self.order), MIN_BLOCK_ROWS))
        seeds = max(rows / self._rows_for_a_seed(start), whole.partitions / MAX_BLOCKS, 1)
        choices = CHOICES_BEFORE_A_LIMIT if self.limit else max(CHOICES_IN_A_SHARD, whole.choices / MAX_BLOCKS)
        return Size(choices, min(seeds, MAX_SORTED))

    def _rows_for_a_seed(self, start: int) -> int:
        return self.kind_space().weight(start)

    def _group_pieces(self) -> Iterator[list[SearchPiece]]:
        """The starts are shuffled, since the first ones are the most symmetric, and often have no seeds."""
        space, block, load = self.kind_space(), list[SearchPiece](), 0.0
        for start in shuffled(np.arange(len(space.starts())), len(space.starts())).tolist():
            for deals, size in pieces(space.rule(), space.lists(start), self._largest_piece(start)):
                if block and load + size > 1:
                    yield block
                    block, load = [], 0
                block.append((start, deals))
                load += size
        yield block

    @per_job
    def _blocks(self) -> LazyList[list[SearchPiece]]:
        return LazyList(self._group_pieces)

    def plan(self) -> Plan:
        return self.plan_of("pieces-of-options-1", self._blocks().count)

    def has_unit(self, unit: int) -> bool:
        return self._blocks().get(unit) is not None

    def _seeds(self, piece: SearchPiece) -> Generator[None, None, np.ndarray]:
        space, (start, deals) = self.kind_space(), piece
        return space.seeds_of(after_deals(space.rule(), space.lists(start), deals))

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        for piece in self._blocks().get(unit) or []:
            seeds = yield from self._seeds(piece)
            yield from map(self.rows_of, self.kind_space().spelled_out(piece[0], seeds))

    @per_job
    def _sampled(self) -> tuple[float, float]:
        """Estimates the seeds of the whole search, and its seconds."""
        count = KindCount(self.order, str(self.seed_kind), given=self.given)
        count.warm_up()
        costs, units = list(islice(count.sample_costs(0), _SAMPLES)), count.plan().units
        seeds = from_sample([cost.seeds or 0 for cost in costs], units).value
        labellings = self.kind_space().labellings() if self.all_labellings else 1
        return seeds * labellings, from_sample([cost.seconds for cost in costs], units).value

    def candidates(self) -> int:
        return int(self._sampled()[0])

    def cost_notice(self, share: float) -> str | None:
        rows, spelled = self.candidates(), self.kind_space().rough_size().partitions
        seconds = share * (self._sampled()[1] + spelled * _SEED_SECONDS + rows * self.seconds_for_a_row(self.order))
        if self.limit and rows and not self.where:
            seconds *= min(self.limit / rows, 1)
        if seconds < _NOTICE_SECONDS:
            return None
        cost = f"about {time_in_words(seconds)} of core time, to judge by a quick sample"
        if self.limit and (self.where or not rows):
            return f"The whole search would take {cost}. If such seeds are rare, `limit` saves little of that."
        return f"This will take {cost}."

    def advice_to_narrow(self) -> str:
        return "fill in some cells with `given`"

    def warm_up(self) -> None:
        super().warm_up()
        small = KindSpace(4, "self_orthogonal")
        small.rough_size()
        finish(kind_representatives(small.kind, finish(small.seeds_of(small.lists(0)))))


@dataclass(frozen=True)
class KindClassListing(KindListing):
    """A row is a seed of the kind, and stands for all the seeds of the kind in its main class."""

    kind: ClassVar[str] = "enumerate-kind-classes"

    def describe_selection(self) -> str:
        return f"{super().describe_selection()} --classes"

    def own_columns(self) -> tuple[str, ...]:
        return ("square", "class_size")

    def weighted_by(self) -> str:
        return "class_size"

    def _rows_for_a_seed(self, start: int) -> int:
        return 1

    def _largest_piece(self, start: int) -> Size:
        return Size(inf, inf) if self.kind_space().kind.on_a_torus else super()._largest_piece(start)

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        for piece in self._blocks().get(unit) or []:
            if len(seeds := (yield from self._seeds(piece))):
                yield self.rows_of(*(yield from kind_representatives(self.kind_space().kind, seeds)))

    def candidates(self) -> int:
        return -(-super().candidates() // move_count(self.order))

    def advice_to_narrow(self) -> str:
        return "count its seeds with `count`"
