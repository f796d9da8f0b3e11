"""Builds and joins tables, with buffers of its own, and checks that nothing overflows."""

from typing import NamedTuple

import numpy as np

from .geometry import Half, geometry_of
from .join import SLACK, join, new_joiner, placements_of
from .layout import Layout, Planner, new_layout
from .tables import new_matcher, tabulate
from .transversals import transversals_of

_DIGIT_BITS = 15


class Table(NamedTuple):
    """The number of ways for each footprint, with the layout and the places that say where each one stands."""

    layout: Layout
    places: np.ndarray
    ways: np.ndarray


class Factor(NamedTuple):
    """A table to multiply by, cut into digits that vectors can take. Most have one digit."""

    places: np.ndarray
    digits: list[tuple[np.ndarray, int]]  # each with its largest entry


def as_factor(table: Table) -> Factor:
    """Cuts a table's entries into digits, and returns it as a factor."""
    shifts = range(0, max(int(table.ways.max()).bit_length(), 1), _DIGIT_BITS)
    digits = [((table.ways >> shift) & ((1 << _DIGIT_BITS) - 1)).astype(np.uint16) for shift in shifts]
    return Factor(table.places, [(digit, int(digit.max())) for digit in digits])


def require(holds: bool, what: str) -> None:
    """Raises OverflowError, which names `what`, unless a check holds."""
    if not holds:
        raise OverflowError(f"{what} overflowed")


class Workspace:
    """The buffers for the tables of one order. Each thread needs its own.

    Buffers are reused: a new source makes the last source invalid, and a new target the last target's layout.
    """

    def __init__(self, order: int) -> None:
        self.board, self.transversals = geometry_of(order), transversals_of(order)
        self._planner, self._matcher, self._joiner = Planner(order), new_matcher(), new_joiner()
        self._source_layout, self._target_layout = new_layout(), new_layout()
        self._source_places = self._planner.new_places()
        self._whole = int(self.board.numbers.sum())

    def new_source(self, symbols: tuple[int, ...], held: int) -> Table:
        """Returns an empty table to join from, for symbols that hold these fixed cells."""
        layout, places = self._source_layout, self._source_places
        size = self._planner.lay_out(symbols, held, layout, places)
        return Table(layout, places, np.zeros(size + SLACK, np.uint16))

    def new_target(self, symbols: tuple[int, ...], held: int, dtype: type) -> Table:
        """Returns an empty table to join to. Its places are fresh, since a join looks up parts that it lacks."""
        layout, places = self._target_layout, self._planner.new_places()
        size = self._planner.lay_out(symbols, held, layout, places)
        return Table(layout, places, np.full(size + SLACK, 0, dtype))  # touched now, so that no sample times it

    def fill(self, table: Table, half: Half, held: int, weights: np.ndarray | None = None) -> int:
        """Fills an empty table with the ways of a half's tabulated symbols, and returns their sum.

        `weights` multiplies the ways by a number for each squeezed set of the first two symbols' fixed cells.
        """
        if len(table.ways) == SLACK:
            return 0
        nobody = self.board.order
        a, b, c, d = (*half.tabulated, *[nobody] * 4)[:4]
        weighted, weights = weights is not None, np.empty(0, np.uint8) if weights is None else weights
        added = tabulate(
            self._matcher, self.transversals, (a, b, c, d), held, weighted, weights, table.places, table.ways
        )
        require(added == table.ways.sum(dtype=np.int64), "a table")  # an entry that wrapped round lowers the sum
        return added

    def add(self, source: Table, group: int, target: Table) -> int:
        """Joins one group of a symbol's transversals on to the source, and adds to the target. Returns the ways
        added.
        """
        symbol = placements_of(self.board.order, group)
        return join(
            self._joiner,
            source.layout,
            source.ways,
            symbol,
            whole=self._whole,
            multiplying=False,
            use_vectors=False,
            vector_steps=1,
            places=target.places,
            other=target.ways,
        )

    def multiply(self, source: Table, ways: int, group: int, factor: Factor) -> int:
        """Joins one group of a symbol's transversals on to the source, and multiplies by the factor.

        It returns the sum of each way times the factor's entry for the cells left over. `ways` is the source's sum.
        """
        first, end = self.transversals.start[group : group + 2].tolist()
        symbol, total = placements_of(self.board.order, group), 0
        require(ways * (end - first) < 2 ** (63 - _DIGIT_BITS), "a sum of products")
        ours = int(source.ways.max())
        for place, (digits, largest) in enumerate(factor.digits):
            # A 32-bit lane takes two products from each step.
            steps = (2**31 - 1) // max(ours * largest, 1)
            product = join(
                self._joiner,
                source.layout,
                source.ways,
                symbol,
                whole=self._whole,
                multiplying=True,
                use_vectors=ours < 2**_DIGIT_BITS,
                vector_steps=steps,
                places=factor.places,
                other=digits,
            )
            total += product << (_DIGIT_BITS * place)
        return total
