"""A **search space** says which seeds a count or a listing covers, and how to search for them.

`SearchSpace` covers all seeds, and `kinds.space.KindSpace` those of one kind. A listing uses either through the `Space`
interface.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from .backtrack import sampling, search
from .squares.board import empty_square, normalized_start
from .squares.fillings import each_filling_class, filling_classes
from .squares.main_classes import move_count, representatives
from .squares.notation import parse_unchecked
from .steps import finish

Piece = TypeVar("Piece")

SEEDS_PER_SECOND = 80_000_000  # roughly, for a count on one core
_LISTED_PER_SECOND = 3_000_000


class BlockLimits(NamedTuple):
    """How many table rows the blocks of a listing may have. These define the blocks of stored runs."""

    max_rows: int
    affordable_rows: float  # the rows whose properties fit in one block's time
    min_rows: int
    max_blocks: int  # blocks outgrow `affordable_rows` to stay within this number
    row_limit: int | None  # of the whole listing


class Space(Protocol):
    """What a listing needs of a search space. With `classes`, a table row is a main class, and otherwise a seed."""

    @property
    def plan_name(self) -> str:
        """The name of the plan: it identifies how `blocks` splits the search."""

    def blocks(self, limits: BlockLimits, classes: bool) -> Iterator[list[Any]]:
        """Splits the search into pieces, and yields the pieces of each block in turn."""

    def seeds_in(self, block: list[Any]) -> Iterator[np.ndarray | None]:
        """Yields a block's seeds in batches, with None as a heartbeat. The next batch may overwrite the last."""

    def classes_in(self, block: list[Any]) -> Iterator[tuple[np.ndarray, np.ndarray] | None]:
        """Yields one seed of each of a block's main classes, with their sizes, in the same way."""

    def rough_rows(self, classes: bool) -> int:
        """Estimates the rows of the whole listing."""

    def rough_seconds(self, classes: bool) -> float:
        """Estimates the CPU time of the whole listing, to within a small factor."""

    def why_infeasible(self, max_blocks: int) -> str | None:
        """Returns the reason if the search itself is too large to plan or finish, however few rows it gives."""

    def warm_up(self, classes: bool) -> None:
        """Compiles the kernels."""


def group_by_capacity(pieces: Iterable[tuple[Piece, float]], capacity: float) -> Iterator[list[Piece]]:
    """Groups consecutive pieces while their sizes fit the capacity. It yields at least one group."""
    group: list[Piece] = []
    load = 0.0
    for piece, size in pieces:
        if group and load + size > capacity:
            yield group
            group, load = [], 0
        group.append(piece)
        load += size
    yield group


@dataclass(frozen=True)
class SearchSpace:
    """All the seeds of an order, found by backtracking. A piece is a partial square to complete."""

    order: int
    given: str | None = None  # a partial square that every seed completes
    all_labellings: bool = False  # without this or `given`, the seeds are the normalized ones
    use_symmetry: bool = True  # whether a count may search one start for each class under the moves

    plan_name = "runs-of-prefixes-1"

    @property
    def is_unrestricted(self) -> bool:
        """Whether it covers all the normalized seeds of its order, and may use every symmetry."""
        return self.use_symmetry and self.given is None and not self.all_labellings

    def start(self) -> np.ndarray:
        """Returns the partial square whose completions are the seeds."""
        if self.given:
            return parse_unchecked(self.given)
        return empty_square(self.order) if self.all_labellings else normalized_start(self.order)

    def weighted_starts(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns partial squares and their weights. The sum of weight × completions is the number of seeds."""
        if self.is_unrestricted:
            return filling_classes(self.order)
        return self.start()[None], np.ones(1, np.int64)

    def blocks(self, limits: BlockLimits, classes: bool) -> Iterator[list[np.ndarray]]:
        """With `classes`, it searches only one filling of the diagonals from each class of fillings."""
        rows = self.rough_rows(classes)
        rows = min(rows, limits.row_limit or rows)
        size = min(limits.max_rows, max(int(limits.affordable_rows), rows // limits.max_blocks, limits.min_rows))
        starts = (filling for filling, _ in each_filling_class(self.order)) if classes else [self.start()]
        return group_by_capacity(
            (found for start in starts for found in search.small_prefixes(start, size, tries=128)), size
        )

    def seeds_in(self, block: list[np.ndarray]) -> Iterator[np.ndarray | None]:
        return (seeds if len(seeds) else None for seeds in search.list_in_steps(block))

    def classes_in(self, block: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray] | None]:
        for seeds in self.seeds_in(block):
            yield None if seeds is None else (yield from representatives(seeds))

    @lru_cache(maxsize=8)  # noqa: B019  # a space is a small value
    def rough_rows(self, classes: bool) -> int:
        return sampling.rough_count(self.start(), 4096) // (move_count(self.order) if classes else 1)

    def rough_seconds(self, classes: bool) -> float:
        return self.rough_rows(classes) / _LISTED_PER_SECOND * (10 if classes else 1)  # each class is found many times

    def why_infeasible(self, max_blocks: int) -> str | None:
        return None  # its time is proportional to its output

    def warm_up(self, classes: bool) -> None:
        seeds = next(seeds for seeds in search.list_in_steps([normalized_start(4)]) if len(seeds))
        if classes:
            finish(representatives(seeds[:1]))
