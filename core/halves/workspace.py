"""Builds and joins tables in reusable buffers, and checks that nothing overflows."""

from typing import NamedTuple, cast

import numpy as np

from .geometry import Half, geometry_of
from .join import PADDING, join, new_join_buffers, placements_of
from .layout import Layout, LayoutBuilder, new_layout
from .tables import new_match_buffers, tabulate
from .transversals import transversals_of

_DIGIT_BITS = 15


class Table(NamedTuple):
    """The number of ways for each footprint, with the layout and the offsets that give a footprint's index."""

    layout: Layout
    part_offsets: np.ndarray
    ways: np.ndarray


class Factor(NamedTuple):
    """A table to multiply by, split into 15-bit digits that fit the lanes of a vector. Most have one digit."""

    part_offsets: np.ndarray
    digits: list[tuple[np.ndarray, int]]  # each with its largest entry


def as_factor(table: Table) -> Factor:
    """Splits a table's entries into digits, and returns it as a factor."""
    shifts = range(0, max(int(table.ways.max()).bit_length(), 1), _DIGIT_BITS)
    digits = [((table.ways >> shift) & ((1 << _DIGIT_BITS) - 1)).astype(np.uint16) for shift in shifts]
    return Factor(table.part_offsets, [(digit, int(digit.max())) for digit in digits])


def check_overflow(passed: bool, what: str) -> None:
    """Raises an OverflowError that names `what`, unless the check passed."""
    if not passed:
        raise OverflowError(f"{what} overflowed")


class Workspace:
    """The buffers for the tables of one order. Each thread needs its own.

    Buffers are reused: a new source invalidates the previous source, and a new target the previous target's layout.
    """

    def __init__(self, order: int) -> None:
        self.board, self.transversals = geometry_of(order), transversals_of(order)
        self._layout_builder = LayoutBuilder(order)
        self._match_buffers, self._join_buffers = new_match_buffers(), new_join_buffers()
        self._source_layout, self._target_layout = new_layout(), new_layout()
        self._source_offsets = self._layout_builder.new_part_offsets()
        self._board_numbers = int(self.board.numbers.sum())

    def new_source(self, symbols: tuple[int, ...], held: int) -> Table:
        """Returns an empty table to join from, for symbols that hold these fixed cells."""
        layout, part_offsets = self._source_layout, self._source_offsets
        size = self._layout_builder.lay_out(symbols, held, layout, part_offsets)
        return Table(layout, part_offsets, np.zeros(size + PADDING, np.uint16))

    def new_target(self, symbols: tuple[int, ...], held: int, dtype: type) -> Table:
        """Returns an empty table to join to. Its offsets are reset, since a join also looks up absent parts."""
        layout, part_offsets = self._target_layout, self._layout_builder.new_part_offsets()
        size = self._layout_builder.lay_out(symbols, held, layout, part_offsets)
        # np.full touches every page now, which keeps the page faults out of a timed sample.
        return Table(layout, part_offsets, np.full(size + PADDING, 0, dtype))

    def fill(self, table: Table, half: Half, held: int, weights: np.ndarray | None = None) -> int:
        """Fills an empty table with the ways of a half's tabulated symbols, and returns their sum.

        `weights` multiplies the ways by a number for each key of the first two symbols.
        """
        if len(table.ways) == PADDING:
            return 0
        no_symbol = self.board.order
        symbols = cast(tuple[int, int, int, int], (*half.tabulated, *[no_symbol] * 4)[:4])
        weights = np.empty(0, np.uint8) if weights is None else weights
        added = tabulate(self._match_buffers, self.transversals, symbols, held, weights, table.part_offsets, table.ways)
        check_overflow(added == table.ways.sum(dtype=np.int64), "a table")  # an entry that overflowed lowers the sum
        return added

    def add(self, source: Table, group: int, target: Table) -> int:
        """Joins one group of transversals to the source, adds the result to the target, and returns the ways added."""
        return join(
            self._join_buffers,
            source.layout,
            source.ways,
            placements_of(self.board.order, group),
            board_numbers=self._board_numbers,
            multiplying=False,
            vector_edges=0,
            part_offsets=target.part_offsets,
            other=target.ways,
        )

    def multiply(self, source: Table, ways: int, group: int, factor: Factor) -> int:
        """Joins one group of transversals to the source, and multiplies the result by the factor.

        It returns the sum of each entry times the factor's entry for the remaining cells. `ways` is the source's sum.
        """
        first, end = self.transversals.start[group : group + 2].tolist()
        placements, total = placements_of(self.board.order, group), 0
        check_overflow(ways * (end - first) < 2 ** (63 - _DIGIT_BITS), "a sum of products")
        source_max = int(source.ways.max())
        for position, (digits, largest) in enumerate(factor.digits):
            # A 32-bit lane takes two products from each edge.
            edges = (2**31 - 1) // max(source_max * largest, 1)
            product = join(
                self._join_buffers,
                source.layout,
                source.ways,
                placements,
                board_numbers=self._board_numbers,
                multiplying=True,
                vector_edges=edges if source_max < 2**_DIGIT_BITS else 0,
                part_offsets=factor.part_offsets,
                other=digits,
            )
            total += product << (_DIGIT_BITS * position)
        return total
