"""The two sides of a bisection, and a perfect hash of the sets of cells that the first half may cover on each.

A half with k symbols has k cells in every line. A folded line is **shared** if both sides have cells in it, and a set's
**profile** is its number of cells in each shared line. So the profile of a top set determines that of the bottom sets
that are compatible with it. Counts are packed as hexadecimal digits, and the profile is the low ones.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, unsigned
from ..compiler.jit import inline, kernel
from ..squares.bit_sets import subset_sums
from .board import Board

TOP, BOTTOM = 0, 1
DIGIT_STARTS = 0x1111_1111_1111_1110  # the bits that a borrow between digits changes


def packed(counts: np.ndarray) -> np.ndarray:
    """Packs the counts on the last axis as hexadecimal digits, the first lowest."""
    return np.asarray(counts @ 16 ** np.arange(counts.shape[-1], dtype=np.int64))


def fits(part: np.ndarray | int, whole: np.ndarray | int) -> np.ndarray:
    """Returns whether no digit of `part` is greater than that of `whole`."""
    return np.asarray((part ^ whole ^ (whole - part)) & DIGIT_STARTS == 0)


class Ranking(NamedTuple):
    """The tables that number a side's sets. A set is split into low and high bits, and high parts are grouped by count.

    Attributes:
        own: The counts that every set must have in the folded lines that are not shared.
        low_counts, high_counts: The counts of every low part, and of every high part.
        lows, highs: The parts that some set may have. The high ones are sorted by their counts.
        groups, group_starts: The distinct counts of those high parts, and where each starts and the last ends.
    """

    own: int
    low_bits: int
    low_counts: np.ndarray
    high_counts: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    groups: np.ndarray
    group_starts: np.ndarray


class Index(NamedTuple):
    """Numbers the sets of one profile. A set's number is `offsets` of its low bits plus `ranks` of its high bits.

    Attributes:
        flipped: 0 to number the cells that a union covers, or all bits to number the others.
        ranks, group_sizes: The position of each high part among those with its counts, and their number.
        largest_group: The highest of those numbers.
    """

    offsets: np.ndarray
    flipped: int
    low_bits: int
    ranks: np.ndarray
    group_sizes: np.ndarray
    largest_group: int


@inline
def lower_bound(values: np.ndarray, low: int, high: int, wanted: int) -> int:
    """Returns the first position from `low` to `high` whose value is at least `wanted`, in ascending values."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[unsigned(middle)] < wanted else (low, middle)
    return low


@kernel
def number_sets(ranking: Ranking, profile: int, offsets: np.ndarray, sets: np.ndarray) -> int:
    """Numbers the sets of one profile, and returns how many there are.

    Args:
        ranking: That of the side.
        profile: The packed profile.
        offsets: Receives `Index.offsets`, with an entry for each low part.
        sets: Receives the sets, in the order of their numbers. It needs `Side.max_sets` entries.
    """
    size = 0
    for low in ranking.lows:
        wanted = ranking.own + profile - ranking.low_counts[low]
        group = lower_bound(ranking.groups, as_int64(0), len(ranking.groups) - 1, wanted)
        if ranking.groups[group] == wanted:
            offsets[low] = size
            for position in range(ranking.group_starts[group], ranking.group_starts[group + 1]):
                sets[size] = low | ranking.highs[position] << ranking.low_bits
                size += 1
    return size


class Side:
    """The top or the bottom of a bisection.

    Attributes:
        cells: The indices of its folded cells. A set of them has one bit for each, and `all_cells` is all of them.
        full_profile: The profile of all those cells.
        own_lines: A mask of the folded lines that have cells on this side only.
        profiles: Each profile that the first half's sets can have, ascending.
        sizes, examples: The number of sets with each of those, and one of them. `max_sets` is the highest number.
    """

    def __init__(self, board: Board, cells: np.ndarray, shared: np.ndarray, needed: np.ndarray) -> None:
        """`shared` is a mask of folded lines, and `needed` has the first half's number of plain cells in each."""
        counts = board.plain_counts[cells]
        self.cells, self.all_cells, self.own_lines = cells, (1 << len(cells)) - 1, counts.any(axis=0) & ~shared
        lines = np.concatenate([shared.nonzero()[0], self.own_lines.nonzero()[0]])
        self._profile_mask = 16 ** int(shared.sum()) - 1
        self.ranking = ranking = self._ranking(packed(counts[:, lines]), int(packed(needed[lines])))
        low_groups, low_firsts, low_sizes = np.unique(
            ranking.low_counts[ranking.lows], return_index=True, return_counts=True
        )
        sums = low_groups[:, None] + ranking.groups
        low, high = np.nonzero(sums & ~self._profile_mask == ranking.own)
        self.profiles, firsts, which = np.unique(
            sums[low, high] & self._profile_mask, return_index=True, return_inverse=True
        )
        self.sizes = np.bincount(which, low_sizes[low] * np.diff(ranking.group_starts)[high]).astype(np.int64)
        low_parts, high_parts = ranking.lows[low_firsts[low[firsts]]], ranking.highs[ranking.group_starts[high[firsts]]]
        self.max_sets = int(self.sizes.max(initial=0))
        self.full_profile = int(ranking.low_counts[-1] + ranking.high_counts[-1]) & self._profile_mask
        self.examples = low_parts | high_parts << ranking.low_bits

    def _ranking(self, counts: np.ndarray, need: int) -> Ranking:
        own, low_bits = need & ~self._profile_mask, len(counts) // 2
        low_counts, high_counts = subset_sums(counts[:low_bits]), subset_sums(counts[low_bits:])
        lows, highs = (
            np.flatnonzero(fits(sums, need) & fits(own, sums + others[-1]))
            for sums, others in [(low_counts, high_counts), (high_counts, low_counts)]
        )
        highs = highs[high_counts[highs].argsort(kind="stable")]
        groups, starts = np.unique(high_counts[highs], return_index=True)
        return Ranking(own, low_bits, low_counts, high_counts, lows, highs, groups, np.append(starts, len(highs)))

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray, int]:
        """The last fields of `Index`. They cover every high part, since the second half's unions need them too."""
        by_counts = self.ranking.high_counts.argsort(kind="stable")
        _, starts, sizes = np.unique(self.ranking.high_counts[by_counts], return_index=True, return_counts=True)
        ranks, group_sizes = np.zeros((2, len(by_counts)), np.uint32)
        ranks[by_counts], group_sizes[by_counts] = np.arange(len(by_counts)) - starts.repeat(sizes), sizes.repeat(sizes)
        return ranks, group_sizes, int(sizes.max())

    def index(self, offsets: np.ndarray, flipped: int) -> Index:
        """Returns the numbering for the `offsets` that `number_sets` gave."""
        return Index(offsets, flipped, self.ranking.low_bits, *self._groups)

    def profile_of(self, sets: np.ndarray) -> np.ndarray:
        """Returns the packed profile of each set."""
        high, low = np.divmod(sets, 1 << self.ranking.low_bits)
        return np.asarray(self.ranking.low_counts[low] + self.ranking.high_counts[high] & self._profile_mask)
