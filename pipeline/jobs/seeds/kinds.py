"""Listing the seeds of one kind. A block is some pieces of the search, and each piece's seeds are sorted."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import ClassVar

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.classes import kind_representatives
from magicseeds.core.kinds.space import KindSpace
from magicseeds.core.partitions.sizes import Deals, Size, after_deals, pieces
from magicseeds.core.squares.main_classes import move_count
from magicseeds.core.stats.estimates import from_sample
from magicseeds.core.stats.shuffle import shuffled
from magicseeds.core.steps import finish

from ...display.amounts import time_in_words
from ..count.kinds import CHOICES_IN_A_SHARD, KindCount
from ..memo import LazyList, per_job
from ..plan import MAX_PLANNED_BLOCKS, MOST_BLOCKS, Plan
from .base import BLOCK_SECONDS
from .listing import BLOCK_ROWS, FEWEST_BLOCK_ROWS, Enumeration

# These cut the blocks of stored runs, so they must not change.
MOST_SORTED = 200_000  # seeds in a piece, roughly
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
            if size.partitions > MAX_PLANNED_BLOCKS * MOST_SORTED:
                return f"order {self.order} has too many {self.seed_kind} seeds to go through one by one"
            if size.choices > MAX_CHOICES:
                return f"the search for the {self.seed_kind} seeds of order {self.order} would take years of core time"
        return None

    def check_feasible(self) -> None:
        if cause := self.why_infeasible():
            self.refuse_endless(cause)

    def _largest_piece(self, start: int) -> Size:
        whole = Size(0, 0) if self.limit else self.kind_space().rough_size()
        rows = min(BLOCK_ROWS, max(BLOCK_SECONDS / self.seconds_for_a_row(self.order), FEWEST_BLOCK_ROWS))
        seeds = max(rows / self._rows_for_a_seed(start), whole.partitions / MOST_BLOCKS, 1)
        choices = CHOICES_BEFORE_A_LIMIT if self.limit else max(CHOICES_IN_A_SHARD, whole.choices / MOST_BLOCKS)
        return Size(choices, min(seeds, MOST_SORTED))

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
