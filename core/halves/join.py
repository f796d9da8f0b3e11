"""The join: places one more symbol in every way that each footprint of a table leaves open.

The symbol's upper and lower parts fit when their columns do. So for one patch and one set of columns, every upper
step goes with every lower step, where a step leads from a part to its place in the other table. The cost is one
addition or multiplication for each such pair of steps.

The joined symbol's transversals, cut into the upper and lower parts that the join pairs up.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import TILE_COLUMNS, TILE_ROWS, multiply_pairs, transpose_tile
from ..compiler.matches import OVERRUN, append_matches
from ..compiler.simd import aligned, and_not, load, splat, total_of
from .geometry import PART, PART_BITS, PART_ROWS, bits_of, geometry_of
from .layout import NOWHERE, WIDEST, WIDTH_BITS, Layout
from .transversals import transversals_of


class Placements(NamedTuple):
    """The parts of a symbol's transversals with one set of fixed cells, grouped by the upper part's columns."""

    starts: np.ndarray  # [side, group]
    bits: np.ndarray  # [side, part]: its cells, padded with the spare cell PART_BITS
    numbers: np.ndarray  # [side, part]


@lru_cache(maxsize=4096)
def placements_of(order: int, group: int) -> Placements:
    """Returns the upper and lower parts of one group of transversals."""
    board, ways = geometry_of(order), transversals_of(order)
    column_of = {bit: c for (_, c), bit in board.free.items()}
    by_columns: dict[frozenset[int], tuple[dict[int, int], dict[int, int]]] = {}
    span = slice(ways.start[group], ways.start[group + 1])
    for cells, numbers in zip(ways.cells[span].tolist(), ways.numbers[span].tolist(), strict=True):
        upper, lower = by_columns.setdefault(frozenset(column_of[bit] for bit in bits_of(cells & PART)), ({}, {}))
        upper[cells & PART], lower[cells >> PART_BITS] = numbers & PART, numbers >> PART_BITS
    starts = np.array([np.cumsum([0] + [len(sides[side]) for sides in by_columns.values()]) for side in range(2)])
    shape = (2, starts.max())
    placements = Placements(starts, np.full((*shape, PART_ROWS), PART_BITS, np.uint8), np.zeros(shape, np.int64))
    for side in range(2):
        for k, (cells, number) in enumerate(part for sides in by_columns.values() for part in sides[side].items()):
            placements.bits[side, k, : cells.bit_count()], placements.numbers[side, k] = bits_of(cells), number
    return placements


SLACK = 64  # entries that a vector may read past the end of a table
_MAX_STEPS = 24 * WIDEST  # four columns go to four rows in 24 ways
_LAST_LANES = np.repeat(np.array([0, 0xFFFF], np.uint16), TILE_ROWS)  # the vector at k has its last k lanes set


class Joiner(NamedTuple):
    """The buffers of a join."""

    covering: np.ndarray  # [side, word, cell]: the patch's parts that have that cell
    picks: np.ndarray
    sources: np.ndarray  # [side, step]: the place in this table
    targets: np.ndarray  # [side, step]: the place in the other table
    columns: np.ndarray  # [this table or the other, column, row]: the rows of 32 upper steps


def new_joiner() -> Joiner:
    """Returns buffers that serve a join of any order."""
    steps = (2, _MAX_STEPS + max(OVERRUN, TILE_ROWS))
    return Joiner(
        np.zeros((2, WIDEST // 64, PART_BITS + 1), np.int64),
        np.zeros(steps[1], np.uint32),
        np.zeros(steps, np.uint32),
        np.zeros(steps, np.uint32),
        aligned((2, WIDEST + TILE_COLUMNS, TILE_ROWS), np.uint16),
    )


@inline
def _index_parts(cells: np.ndarray, covering: np.ndarray) -> None:
    """Writes to `covering` a bitset for each cell, of the parts that have it.

    The spare cell, PART_BITS, gets the bits of the last word that stand for no part, so that those never match.
    """
    covering[: (len(cells) + 63) >> 6] = 0
    for i in range(len(cells)):
        left = as_int64(cells[i])
        while left:
            covering[unsigned(i >> 6), unsigned(lowest_bit(left))] |= 1 << (i & 63)
            left &= left - 1
    if len(cells) & 63:
        covering[len(cells) >> 6, PART_BITS] = -1 << (len(cells) & 63)


@inline
def _list_steps(
    j: Joiner,
    layout: Layout,
    patch: int,
    side: int,
    symbol: Placements,
    group: int,
    leftover: bool,
    whole: int,
    places: np.ndarray,
) -> int:
    """Lists the steps of one side of a patch, and returns how many there are.

    A step leads to the cells that the part and the symbol cover together. With `leftover` it leads to all the other
    cells instead, and for that `whole` is the number of the part that has every cell.
    """
    first, size = layout.starts[side, patch], layout.starts[side, patch + 1] - layout.starts[side, patch]
    picks, bits, steps = j.picks, symbol.bits[side], 0
    for word in range((size + 63) >> 6):
        covering = j.covering[side, word]
        for k in range(symbol.starts[side, group], symbol.starts[side, group + 1]):
            taken = covering[PART_BITS]
            for row in range(PART_ROWS):
                taken |= covering[bits[unsigned(k), row]]
            steps = append_matches(picks, steps, symbol.numbers[side, unsigned(k)] * WIDEST + 64 * word, ~taken)
    numbers, sources, targets = layout.numbers[side, first:], j.sources[side], j.targets[side]
    width = layout.starts[1, patch + 1] - layout.starts[1, patch]
    offset, stride = (0, 1) if side else (layout.offsets[patch], width)
    for step in range(steps):
        part = picks[unsigned(step)] & (WIDEST - 1)
        number = numbers[unsigned(part)] + (picks[unsigned(step)] >> WIDTH_BITS)
        target = places[side, unsigned(whole - number if leftover else number)]
        if target == NOWHERE:  # all these steps lead to one patch, and the other table lacks it
            return 0
        sources[unsigned(step)], targets[unsigned(step)] = offset + part * stride, target
    return steps


@helper
def _add(j: Joiner, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray) -> int:
    """Adds the entry at the source of each pair of steps to the entry at its target. Returns the sum of those added."""
    added, sources, targets = 0, j.sources[1], j.targets[1]
    for upper in range(uppers):
        row, other_row = table[j.sources[0, upper] :], other[j.targets[0, upper] :]
        for lower in range(lowers):
            ways = row[sources[lower]]
            other_row[targets[lower]] += ways
            added += ways
    return added


@helper
def _multiply(j: Joiner, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray) -> int:
    """Returns the sum, over all pairs of steps, of the source's entry times the target's."""
    total, sources, targets = 0, j.sources[1], j.targets[1]
    for upper in range(uppers):
        row, other_row = table[j.sources[0, upper] :], other[j.targets[0, upper] :]
        for lower in range(lowers):
            total += as_int64(row[sources[lower]]) * as_int64(other_row[targets[lower]])
    return total


@inline
def _span(places: np.ndarray) -> tuple[int, int]:
    """Returns the start and the end of the range that some places lie in."""
    begin, end = as_int64(WIDEST), as_int64(0)
    for k in range(len(places)):
        begin, end = min(begin, as_int64(places[k])), max(end, as_int64(places[k]) + 1)
    return begin, end


@inline
def _transpose(table: np.ndarray, rows: np.ndarray, span: tuple[int, int], columns: np.ndarray) -> None:
    """Copies a span of 32 rows of a table, so that each column becomes a vector. `rows` holds where they start."""
    for column in range(span[0], span[1], TILE_COLUMNS):
        transpose_tile(columns, column * TILE_ROWS, table, rows, column)


@helper
def _multiply_vectors(j: Joiner, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray, batch: int) -> int:
    """Returns what `_multiply` does, taking 32 upper steps at once.

    Their rows are transposed first, so that a lower step needs just one vector from each table. The 32-bit sums are
    emptied after each `batch` lower steps.
    """
    sources, targets, ours, theirs = j.sources[1, :lowers], j.targets[1, :lowers], j.columns[0], j.columns[1]
    source_span, target_span, total = _span(sources), _span(targets), 0
    # The last 32 steps are filled up with copies of a real one, whose products are masked out.
    j.sources[0, uppers : uppers + TILE_ROWS] = j.sources[0, 0]
    j.targets[0, uppers : uppers + TILE_ROWS] = j.targets[0, 0]
    for top in range(0, uppers, TILE_ROWS):
        _transpose(table, j.sources[0, top:], source_span, ours)
        _transpose(other, j.targets[0, top:], target_span, theirs)
        copies = load(_LAST_LANES, max(top + TILE_ROWS - uppers, 0))
        for first in range(0, lowers, batch):
            sums = splat(j.sources, 0)
            for lower in range(first, min(first + batch, lowers)):
                factors = and_not(load(ours, as_int64(sources[unsigned(lower)]) * TILE_ROWS), copies)
                sums = sums + multiply_pairs(factors, load(theirs, as_int64(targets[unsigned(lower)]) * TILE_ROWS))
            total += total_of(sums)
    return total


@kernel
def join(
    j: Joiner,
    layout: Layout,
    table: np.ndarray,
    symbol: Placements,
    whole: int,
    multiplying: bool,
    use_vectors: bool,
    vector_steps: int,
    places: np.ndarray,
    other: np.ndarray,
) -> int:
    """Places one more symbol on each footprint of `table`, and looks up the result in `other` through its `places`.

    With `multiplying`, it returns the sum of each entry times the other table's entry for the cells left over.
    Without, it adds each entry to the other table's entry for the cells covered, and returns the sum that it added.

    `whole` holds the numbers of the two parts of the whole board. `use_vectors` allows products in 32-bit lanes, each
    of which can take the sum of `vector_steps` lower steps.
    """
    total = 0
    for patch in range(layout.patches[0]):
        if layout.offsets[patch] == layout.offsets[patch + 1]:
            continue
        for side in range(2):
            _index_parts(
                layout.cells[side, layout.starts[side, patch] : layout.starts[side, patch + 1]], j.covering[side]
            )
        for group in range(symbol.starts.shape[1] - 1):
            uppers = _list_steps(j, layout, patch, as_int64(0), symbol, group, multiplying, whole & PART, places)
            if uppers == 0:
                continue
            lowers = _list_steps(j, layout, patch, as_int64(1), symbol, group, multiplying, whole >> PART_BITS, places)
            if lowers == 0:
                continue
            if not multiplying:
                total += _add(j, uppers, lowers, table, other)
            elif use_vectors:
                total += _multiply_vectors(j, uppers, lowers, table, other.view(np.uint16), vector_steps)
            else:
                total += _multiply(j, uppers, lowers, table, other)
    return total
