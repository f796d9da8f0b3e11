"""The kernel that counts the completions of one colouring: it tabulates both halves, and joins them by the middle."""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lanes import prefetch
from ..compiler.matches import OVERRUN, append_sparse_matches
from ..compiler.simd import VECTOR_BYTES, aligned, load, splat, store, zero_lanes
from .lists import CELL_BYTES, CELLS, GROUP_SIZE, KEY_SHIFT, Middle, Pairs
from .tables import PREFETCHED, Batch, Table, bucket_of, slot_of, tabulate

_MAX_SETS = 128  # of the first half, in a batch


class Join(NamedTuple):
    """The buffers for joining a batch of the first half's sets.

    Attributes:
        rests: The entry of each set, with the cells that it leaves free in place of its own.
        bits: For each set, a vector with a bit for each middle option that avoids it.
        queue, repeats: The positions of the bytes there that have a bit, and of those that have several.
        wanted: The entries with the cells that the second half must cover.
    """

    rests: np.ndarray
    bits: np.ndarray
    queue: np.ndarray
    repeats: np.ndarray
    wanted: np.ndarray


def new_join() -> Join:
    size, bits = _MAX_SETS * GROUP_SIZE + OVERRUN, aligned(_MAX_SETS * VECTOR_BYTES, np.uint8)
    queue, repeats = np.zeros((2, size), np.uint16)
    return Join(np.zeros(_MAX_SETS, np.int64), bits, queue, repeats, np.zeros(size, np.int64))


@inline
def _without_option(rests: np.ndarray, options: np.ndarray, at: int, byte: int) -> int:
    """Returns a rest without an option: the one for the lowest bit of a byte, whose position in `Join.bits` is `at`."""
    option = options[unsigned(8 * (at & VECTOR_BYTES - 1) + lowest_bit(byte))]
    return as_int64(rests[at // unsigned(VECTOR_BYTES)] ^ option)


@inline
def _list_wanted(join: Join, sets: int, middle: Middle, group: int) -> int:
    """Removes each fitting option of a middle group from each of the first `sets` rests. Returns how many it listed."""
    queue, bits, options = join.queue, join.bits, middle.options[GROUP_SIZE * group :]
    size = repeats = 0
    for number in range(sets):
        fitting = splat(bits, -1)
        for byte in range(CELL_BYTES):
            row = (group * CELL_BYTES + byte) * 256 + ((join.rests[number] & CELLS) >> 8 * byte & 0xFF)
            fitting = fitting & load(middle.within, row * VECTOR_BYTES)
        store(bits, number * VECTOR_BYTES, fitting)
        size = append_sparse_matches(queue, size, number * VECTOR_BYTES, ~zero_lanes(fitting))
    for number in range(size):  # most of the bytes have one bit, so this loop takes the lowest without a branch
        at = join.repeats[unsigned(repeats)] = unsigned(queue[number])
        join.wanted[number] = _without_option(join.rests, options, at, bits[at])
        repeats += bits[at] & bits[at] - 1 != 0
    for at in join.repeats[:repeats]:
        byte = bits[at] & bits[at] - 1
        while byte:
            join.wanted[unsigned(size)] = _without_option(join.rests, options, unsigned(at), byte)
            size, byte = size + 1, byte & byte - 1
    return size


@inline
def _look_up(entries: np.ndarray, wanted: np.ndarray, size: int) -> int:
    """Returns the sum, over the first `size` wanted entries, of their ways times those of the same set in a table."""
    total = 0
    for number in range(size):
        prefetch(entries, bucket_of(entries, wanted[number + PREFETCHED]))
        total += (entries[slot_of(entries, wanted[number])] >> KEY_SHIFT) * (wanted[number] >> KEY_SHIFT)
    return total


@helper
def _join(join: Join, first: Table, second: Table, middle: Middle, key: int, all_cells: int) -> int:
    """Counts the ways to cover `all_cells` by a set of each table and a middle option with the `key`-th key cells."""
    total = 0
    for start in range(0, first.size[0], _MAX_SETS):
        sets = min(first.size[0] - start, _MAX_SETS)
        for number in range(sets):
            join.rests[number] = first.entries[first.used[unsigned(start + number)]] ^ all_cells
        for group in range(middle.first_groups[key], middle.first_groups[key + 1]):
            total += _look_up(second.entries, join.wanted, _list_wanted(join, sets, middle, group))
    return total


@kernel
def count_colouring(
    tables: tuple[Table, Table],
    batch: Batch,
    join: Join,
    pairs: tuple[Pairs, Pairs, Pairs, Pairs],
    middle: Middle,
    empty: tuple[int, int],
    colouring: int,
) -> int:
    """Returns the completions that have a colouring, or FULL if a table is too small, or OVERFLOW.

    Args:
        tables, batch, join: Scratch space.
        pairs: The two pairs of symbols of the first half, and then those of the second.
        middle: The middle symbol's options.
        empty: All the key cells, and all the other empty cells.
        colouring: The key cells that the second half covers.
    """
    (first, second), total = tables, 0
    status = tabulate(second, batch, pairs[2], pairs[3], colouring)
    for key in range(len(middle.keys)):
        if status == 0 and second.size[0] and middle.keys[key] & colouring == 0:
            status = tabulate(first, batch, pairs[0], pairs[1], empty[0] ^ colouring ^ middle.keys[key])
            total += _join(join, first, second, middle, key, empty[1])
    return status or total
