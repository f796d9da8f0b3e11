"""The join: places one more symbol in every way that each footprint of a table leaves open.

The symbol's upper and lower parts fit when their columns do. So for one patch and one set of columns, every upper
step goes with every lower step, where a step leads from a part to its place in the other table. The cost is one
addition or multiplication for each such pair of steps.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.avx512 import AVAILABLE, multiply_pairs, pick_lanes
from ..compiler.bits import at, lowest_bit, variable
from ..compiler.jit import helper, inline, kernel
from ..compiler.matches import OVERRUN, append_matches
from ..compiler.simd import load, splat, store, total_of
from .geometry import PART, PART_BITS, PART_ROWS
from .layout import NOWHERE, Layout
from .placements import Placements

_WIDTH_BITS = 10
WIDEST = 1 << _WIDTH_BITS  # parts on one side of a patch: at most 856 have the same sums of rows and columns
SLACK = 64  # entries that a vector may read past the end of a table
_MOST_STEPS = 24 * WIDEST  # four columns go to four rows in 24 ways
_LANES = 32


class Joiner(NamedTuple):
    """The buffers of a join."""

    covering: np.ndarray  # [side, word, cell]: the patch's parts that have that cell
    picks: np.ndarray
    sources: np.ndarray  # [side, step]: the place in this table
    targets: np.ndarray  # [side, step]: the place in the other table
    lanes: np.ndarray  # some lower steps, in 16 bits


def new_joiner() -> Joiner:
    """Returns buffers that serve a join of any order."""
    steps = (2, _MOST_STEPS + OVERRUN)
    return Joiner(
        np.zeros((2, WIDEST // 64, PART_BITS + 1), np.int64),
        np.zeros(steps[1], np.uint32),
        np.zeros(steps, np.uint32),
        np.zeros(steps, np.uint32),
        np.zeros(_LANES, np.uint16),
    )


@inline
def _index_parts(cells: np.ndarray, covering: np.ndarray) -> None:
    """Writes to `covering` a bitset for each cell, of the parts that have it.

    The spare cell, PART_BITS, gets the bits of the last word that stand for no part, so that those never match.
    """
    covering[: (len(cells) + 63) >> 6] = 0
    for i in range(len(cells)):
        left = variable(cells[i])
        while left:
            covering[at(i >> 6), at(lowest_bit(left))] |= 1 << (i & 63)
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
                taken |= covering[bits[at(k), row]]
            steps = append_matches(picks, steps, symbol.numbers[side, at(k)] * WIDEST + 64 * word, ~taken)
    numbers, sources, targets = layout.numbers[side, first:], j.sources[side], j.targets[side]
    width = layout.starts[1, patch + 1] - layout.starts[1, patch]
    offset, stride = (0, 1) if side else (layout.offsets[patch], width)
    for step in range(steps):
        part = picks[at(step)] & (WIDEST - 1)
        number = numbers[at(part)] + (picks[at(step)] >> _WIDTH_BITS)
        target = places[side, at(whole - number if leftover else number)]
        if target == NOWHERE:  # all these steps lead to one patch, and the other table lacks it
            return 0
        sources[at(step)], targets[at(step)] = offset + part * stride, target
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
def _multiply(j: Joiner, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray, rows: int) -> int:
    """Returns the sum, over all pairs of steps, of the source's entry times the target's.

    It ignores `rows`, which it takes only to stand in for `_multiply_vectors`.
    """
    total, sources, targets = 0, j.sources[1], j.targets[1]
    for upper in range(uppers):
        row, other_row = table[j.sources[0, upper] :], other[j.targets[0, upper] :]
        for lower in range(lowers):
            total += variable(row[sources[lower]]) * variable(other_row[targets[lower]])
    return total


@inline
def _narrow(places: np.ndarray, lanes: np.ndarray) -> tuple[Any, int, int]:
    """Returns up to 32 places as a vector of 16-bit lanes, and the start and end of the span that they lie in."""
    store(lanes, 0, splat(lanes, NOWHERE))
    begin, end = variable(WIDEST), variable(0)
    for k, place in enumerate(places):
        lanes[k], begin, end = place, min(begin, variable(place)), max(end, variable(place) + 1)
    return load(lanes, 0), begin, end


@inline
def _gather(table: np.ndarray, row: int, places: Any, begin: int, end: int) -> Any:
    """Returns a vector of a table's entries at `row` plus each of the places, which lie from `begin` to `end`."""
    picked = pick_lanes(splat(table, 0), load(table, row + begin), load(table, row + begin + _LANES), places, begin)
    for first in range(begin + 2 * _LANES, end, 2 * _LANES):
        picked = pick_lanes(picked, load(table, row + first), load(table, row + first + _LANES), places, first)
    return picked


@helper
def _multiply_vectors(j: Joiner, uppers: int, lowers: int, table: np.ndarray, other: np.ndarray, rows: int) -> int:
    """Returns what `_multiply` does, taking 32 lower steps at once. It empties its 32-bit sums every `rows` rows."""
    total = 0
    for first in range(0, lowers, _LANES):
        ours, begin, end = _narrow(j.sources[1, first : min(first + _LANES, lowers)], j.lanes)
        theirs, other_begin, other_end = _narrow(j.targets[1, first : min(first + _LANES, lowers)], j.lanes)
        for top in range(0, uppers, rows):
            sums = splat(j.sources, 0)
            for upper in range(top, min(top + rows, uppers)):
                factors = _gather(table, j.sources[0, at(upper)], ours, begin, end)
                others = _gather(other, j.targets[0, at(upper)], theirs, other_begin, other_end)
                sums = sums + multiply_pairs(factors, others)
            total += total_of(sums)
    return total


_multiply_narrow = _multiply_vectors if AVAILABLE else _multiply


@kernel
def join(
    j: Joiner,
    layout: Layout,
    table: np.ndarray,
    symbol: Placements,
    whole: int,
    multiplying: bool,
    use_vectors: bool,
    vector_rows: int,
    places: np.ndarray,
    other: np.ndarray,
) -> int:
    """Places one more symbol on each footprint of `table`, and looks up the result in `other` through its `places`.

    With `multiplying`, it returns the sum of each entry times the other table's entry for the cells left over.
    Without, it adds each entry to the other table's entry for the cells covered, and returns the sum that it added.

    `whole` holds the numbers of the two parts of the whole board. `use_vectors` allows products in 32-bit lanes, each
    of which can take the sum of `vector_rows` upper steps.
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
            uppers = _list_steps(j, layout, patch, variable(0), symbol, group, multiplying, whole & PART, places)
            if uppers == 0:
                continue
            lowers = _list_steps(j, layout, patch, variable(1), symbol, group, multiplying, whole >> PART_BITS, places)
            if not multiplying:
                total += _add(j, uppers, lowers, table, other)
            elif use_vectors:
                total += _multiply_narrow(j, uppers, lowers, table, other.view(np.uint16), vector_rows)
            else:
                total += _multiply(j, uppers, lowers, table, other, vector_rows)
    return total
