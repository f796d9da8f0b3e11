"""The search for one square's mates, cut into pieces by its first choices, so that workers can share it."""

from collections.abc import Generator, Iterator
from math import prod

import numpy as np

from ..partitions.options import as_latin_squares, as_seeds, columns_of, rule_of
from ..partitions.search import all_partitions, count_partitions
from ..partitions.sizes import Deals, Size, after_deals, pieces, rough_size
from ..squares.symmetry import in_sequence
from .transversals import find_transversals, new_meeting

MAX_ORDER, MAX_ORDER_WITH_A_LIMIT = 12, 13

# These cut the blocks of stored runs, so they must not change.
_PIECE = Size(choices=20_000_000, partitions=200_000)  # some tenths of a second
_MOST_PIECES = 4096


def may_be_long(order: int, latin: bool) -> bool:
    """Tells whether a square of this order can be worth more than one piece."""
    return order >= (9 if latin else 11)


def share_of(deals: Deals) -> float:
    """Gives a piece's share of its search. The shares of one deal are alike, as hands of cards are."""
    return 1 / prod(shares for _, shares in deals)


class MateSearch:
    """It has a list of transversals for each cell of one row: the row of the cell that the fewest of them hold."""

    def __init__(self, square: np.ndarray, latin: bool = False) -> None:
        self.order, self.latin, self.rule = len(square), latin, rule_of(len(square))
        meeting, square = new_meeting(self.order), np.ascontiguousarray(square, np.int8)
        found = np.empty(find_transversals(meeting, square, not latin, np.empty(0, np.int64)), np.int64)
        find_transversals(meeting, square, not latin, found)
        columns = columns_of(found, self.order)
        row = np.argmin([np.bincount(taken, minlength=self.order).min() for taken in columns.T])
        self.lists = [np.sort(found[columns[:, row] == column]) for column in range(self.order)]

    def rough_size(self) -> Size:
        return rough_size(self.rule, self.lists)

    def large_pieces(self) -> Iterator[tuple[Deals, float]]:
        """Yields a bounded number of pieces, each with its rough size, of 1 at most."""
        choices = max(self.rough_size().choices / _MOST_PIECES, _PIECE.choices)
        return pieces(self.rule, self.lists, _PIECE._replace(choices=choices))

    def pieces(self, within: Deals = ()) -> Iterator[Deals]:
        """Cuts the search, or one of its large pieces, into pieces of about a second."""
        if not may_be_long(self.order, self.latin):
            return iter([within])
        return (deals for deals, _ in pieces(self.rule, after_deals(self.rule, self.lists, within), _PIECE, within))

    def count(self, deals: Deals) -> Generator[None, None, int]:
        return count_partitions(self.rule, after_deals(self.rule, self.lists, deals))

    def mates(self, deals: Deals) -> Generator[None, None, np.ndarray]:
        """Returns a piece's mates, sorted. Their main diagonals ascend, or the first rows of Latin mates."""
        partitions = yield from all_partitions(self.rule, after_deals(self.rule, self.lists, deals))
        return in_sequence((as_latin_squares if self.latin else as_seeds)(self.rule, partitions))
