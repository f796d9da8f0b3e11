"""The options of each symbol, and the lists that the kernel takes.

An option is a word with a bit for each empty cell. The key cells are its highest bits, from KEY_SHIFT on.
"""

from functools import cache
from itertools import combinations, permutations
from math import prod
from typing import NamedTuple

import numpy as np

from ..compiler.simd import VECTOR_BYTES, aligned
from ..squares.bit_sets import SCAN
from ..squares.board import EMPTY

MAX_ORDER, MAX_EMPTY_CELLS = 9, 64
HALF = 4  # symbols
GROUP_SIZE = 8 * VECTOR_BYTES  # the most options in a group of `Middle`

# These constants define stored units, so never retune them.
KEY_CELLS = 20
_DISJOINT_FRACTION = 0.013  # about this many of a symbol's options avoid a set of four other symbols

KEY_SHIFT = MAX_EMPTY_CELLS - KEY_CELLS
CELLS = (1 << KEY_SHIFT) - 1  # a mask of the other cells
CELL_BYTES = -(-KEY_SHIFT // 8)


class Pairs(NamedTuple):
    """The distinct unions of two symbols' options, sorted by their key cells.

    Attributes:
        unions: In place of its key cells, each has the binary logarithm of the number of ways to cover it.
        keys: The distinct sets of key cells.
        starts: Where the unions of each possible set of key cells start, and where the last end.
    """

    unions: np.ndarray
    keys: np.ndarray
    starts: np.ndarray


class Middle(NamedTuple):
    """The middle symbol's options, in **groups** that have the same key cells.

    Attributes:
        keys: The distinct sets of key cells.
        options: The other cells of the options, flat by group and bit.
        within: For each group, byte of a set and value of that byte: the options with no other cell there, as bits.
        first_groups: Where the groups of each of those start, and where the last end.
    """

    keys: np.ndarray
    options: np.ndarray
    within: np.ndarray
    first_groups: np.ndarray


@cache
def _transversals(order: int) -> np.ndarray:
    """Returns the diagonal transversals of the board, as the column in each row."""
    columns, rows = np.array(list(permutations(range(order))), np.int8), np.arange(order)
    return np.asarray(columns[((columns == rows).sum(axis=1) == 1) & ((columns == rows[::-1]).sum(axis=1) == 1)])


def _cells_of_options(square: np.ndarray, symbol: int) -> np.ndarray:
    """Returns the flat cells of each transversal that a symbol may take."""
    own = square == symbol
    allowed, columns = np.where(own.any(axis=1)[:, None], own, square == EMPTY), _transversals(len(square))
    for row in allowed.sum(axis=1).argsort():
        columns = columns[allowed[row, columns[:, row]]]
    return columns + len(square) * np.arange(len(square))


def _roles(sizes: list[int]) -> list[int]:
    """Orders the symbols as the first half, the middle and the second half, for the least estimated work."""

    def work(symbols: list[int]) -> float:
        first, middle, second = symbols[:HALF], symbols[HALF], symbols[HALF + 1 :]
        lookups = prod(sizes[each] for each in first) * (1 + _DISJOINT_FRACTION * sizes[middle])
        return lookups + prod(sizes[each] for each in second)

    ascending = sorted(range(MAX_ORDER), key=sizes.__getitem__)
    choices = (
        [*first, middle, *(each for each in ascending if each != middle and each not in first)]
        for first in combinations(ascending, HALF)
        for middle in ascending
        if middle not in first
    )
    return min(choices, key=work)


def list_options(square: np.ndarray) -> tuple[list[np.ndarray], int]:
    """Returns the options of MAX_ORDER symbols in the sequence of their roles, and the word of all the empty cells.

    A symbol past the order has one option, with no cells.
    """
    lists = [_cells_of_options(square, symbol) for symbol in range(len(square))]
    lists += [np.zeros((1, 0), np.int64)] * (MAX_ORDER - len(square))
    lists = [lists[symbol] for symbol in _roles([len(cells) for cells in lists])]
    empty = np.flatnonzero(square == EMPTY)
    # Key cells that the middle symbol never takes leave a colouring with one set of key cells for the first half.
    keys_first = empty[np.isin(empty, lists[HALF]).argsort(kind="stable")]
    bits = np.zeros(square.size, np.uint64)
    positions = np.r_[KEY_SHIFT:MAX_EMPTY_CELLS, :KEY_SHIFT][: len(empty)]
    bits[keys_first] = np.uint64(1) << positions.astype(np.uint64)
    return [bits[cells].sum(axis=1, dtype=np.uint64) for cells in lists], int(bits.sum())


def split_cells(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the key cells and the other cells of some words, as int64."""
    return (words >> np.uint64(KEY_SHIFT)).view(np.int64), (words & np.uint64(CELLS)).view(np.int64)


def pairs_of(first: np.ndarray, second: np.ndarray) -> Pairs:
    """Lists the unions of two symbols' options.

    A union is a set of cycles, and each can be shared between the symbols in two ways. Given cells and diagonals put
    only linear conditions on those choices, so its number of ways is a power of two.
    """
    fewer, more = sorted((first, second), key=len)
    words = np.concatenate([more[:0], *(more[more & option == 0] | option for option in fewer)])
    words, ways = np.unique(words, return_counts=True)
    keys, unions = split_cells(words)
    sizes = np.bincount(keys + 1, minlength=(1 << KEY_CELLS) + 1)
    unions = np.append(unions | np.log2(ways).astype(np.int64) << KEY_SHIFT, np.zeros(SCAN, np.int64))
    return Pairs(unions, np.flatnonzero(sizes[1:]), sizes.cumsum(dtype=np.uint32))


def middle_of(options: np.ndarray) -> Middle:
    """Groups the middle symbol's options, and tabulates those that fit each byte of a set."""
    keys, cells = split_cells(np.sort(options))
    distinct, starts, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    first_groups = np.append(0, (-(-counts // GROUP_SIZE)).cumsum())
    positions = first_groups[which] * GROUP_SIZE + np.arange(len(keys)) - starts[which]
    padded, is_option = np.zeros((2, first_groups[-1] * GROUP_SIZE), np.int64)
    padded[positions], is_option[positions] = cells, 1
    within = aligned((first_groups[-1], CELL_BYTES, 256, VECTOR_BYTES), np.uint8)
    avoiding = within[:, :, ::-1]  # indexed by the cells outside the set
    avoiding[:, :, 0] = np.packbits(is_option.reshape(-1, 1, GROUP_SIZE), axis=-1, bitorder="little")
    for bit in range(8):
        holds = padded.reshape(-1, 1, GROUP_SIZE) >> (8 * np.arange(CELL_BYTES)[:, None] + bit) & 1
        lacking = ~np.packbits(holds, axis=-1, bitorder="little")
        avoiding[:, :, 1 << bit : 2 << bit] = avoiding[:, :, : 1 << bit] & lacking[:, :, None]
    return Middle(distinct, padded, within.ravel(), first_groups)
