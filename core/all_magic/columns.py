"""The kernel of the search by series. Given the rows, it finds every set of columns, and then every pair of diagonals.

The columns are an exact cover. It grows breadth first, so that one vector tests many partial covers against a column.
For the diagonals, each column has its **shares**: what it adds to the sum of each candidate (see `diagonals`). So one
vector addition for each column tests 64 candidates.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.lookups import look_up_in_word
from ..compiler.matches import OVERRUN, append_sparse_matches
from ..compiler.simd import aligned, load, splat, store, zero_lanes
from ..relatives.pairing import WORD_BITS
from .diagonals import Diagonals, diagonals_of
from .series import MASK_BITS, FirstRow, all_series

_INDEX_BITS = 12  # for a column's index in its group, which has at most n^(n − 2) columns
_COVER_BITS = 32 - _INDEX_BITS
_CANDIDATE_BITS = 10
_MASK_LANES = 16
_BATCH = 128  # covers


class Workspace(NamedTuple):
    """The buffers of one search.

    Attributes:
        columns, starts: For each number of rows after the first, the columns that meet those once, as in `FirstRow`.
        numbers: For each column that meets every row once, its number in each row, a byte each.
        shares: The shares of those columns. Over a cover they add up to a candidate's sum less the magic sum.
        masks, paths: For each group, the covers that end with it: their numbers, and their columns' indices.
        sizes, done: For each group, the number of those covers, and how many of them have been extended.
        matches: Pairs of indices, packed: of a column and a cover that it extends, or of a cover and a candidate.
        found, weights: For a batch of whole covers, the candidates that have the magic sum, and each cover's weight.
    """

    columns: np.ndarray
    starts: np.ndarray
    numbers: np.ndarray
    shares: np.ndarray
    masks: np.ndarray
    paths: np.ndarray
    sizes: np.ndarray
    done: np.ndarray
    matches: np.ndarray
    found: np.ndarray
    weights: np.ndarray


def new_workspace(order: int) -> Workspace:
    """Returns the buffers for an order."""
    groups, max_group, words = order - 1, order ** (order - 2), len(diagonals_of(order).valid)
    room = 2 * WORD_BITS * max_group
    return Workspace(
        columns=np.empty((groups, len(all_series(order))), np.int64),
        starts=np.empty((groups, order), np.int64),
        numbers=np.empty(groups * max_group, np.int64),
        shares=aligned((groups * max_group, words * WORD_BITS), np.uint8),
        masks=aligned((groups, room), np.uint32),
        paths=np.empty((groups, room), np.int64),
        sizes=np.empty(groups, np.int64),
        done=np.empty(groups, np.int64),
        matches=np.empty(max(room, _BATCH * words * WORD_BITS) + OVERRUN, np.uint32),
        found=np.empty((_BATCH, words), np.int64),
        weights=np.empty(_BATCH, np.int64),
    )


@inline
def _keep_those_meeting(w: Workspace, order: int, depth: int, row: int) -> None:
    """Keeps the columns of one depth that meet a row once, as those of the next depth."""
    source, target, size = w.columns[depth], w.columns[depth + 1], 0
    for group in range(order - 1):
        w.starts[depth + 1, group] = size
        for index in range(w.starts[depth, group], w.starts[depth, group + 1]):
            target[unsigned(size)] = column = source[unsigned(index)]
            size += popcount(column & row) == 1
    w.starts[depth + 1, order - 1] = size


@inline
def _find_shares(w: Workspace, order: int, first: FirstRow, diagonals: Diagonals, rows: np.ndarray) -> None:
    """Fills `numbers` and `shares`. The last column is never listed, so the others take over its share."""
    width = len(diagonals.valid) * WORD_BITS
    for group in range(order - 1):
        for index in range(w.starts[order - 2, group], w.starts[order - 2, group + 1]):
            column, numbers = w.columns[order - 2, unsigned(index)], first.numbers[group]
            for row in range(order - 1):
                numbers |= first.others[unsigned(lowest_bit(column & rows[row]))] << 8 * (row + 1)
            w.numbers[unsigned(index)] = numbers
            for lane in range(0, width, WORD_BITS):
                own = look_up_in_word(numbers, load(diagonals.rows, group * width + lane))
                last = look_up_in_word(numbers, load(diagonals.rows, (order - 1) * width + lane))
                store(w.shares, index * width + lane, own - last)


@inline
def _extend(w: Workspace, order: int, group: int) -> None:
    """Extends covers by the columns of a group, as many of them as there is surely room for."""
    begin, end = w.starts[order - 2, group], w.starts[order - 2, group + 1]
    columns, masks, room = w.columns[order - 2, begin:end], w.masks[group - 1], w.masks.shape[1]
    covers, cover, size = w.sizes[group - 1], w.done[group - 1], 0
    while cover < covers and size + WORD_BITS * len(columns) <= room:
        present = -1 if covers - cover >= WORD_BITS else (1 << covers - cover) - 1
        for index in range(len(columns)):
            column, fitting = splat(masks, columns[index]), 0
            for lane in range(0, WORD_BITS, _MASK_LANES):
                fitting |= zero_lanes(load(masks, cover + lane) & column) << lane
            size = append_sparse_matches(w.matches, size, index << _COVER_BITS | cover, fitting & present)
        cover += WORD_BITS
    w.done[group - 1], w.sizes[group], w.done[group] = cover, size, 0
    for new in range(size):
        index, old = unsigned(w.matches[new] >> _COVER_BITS), unsigned(w.matches[new] & (1 << _COVER_BITS) - 1)
        w.masks[group, new] = masks[old] | columns[index]
        w.paths[group, new] = w.paths[group - 1, old] | as_int64(index) << _INDEX_BITS * group


@inline
def _column_at(w: Workspace, order: int, path: int, group: int) -> int:
    """Returns the index of a cover's column among those that meet every row once."""
    return int(w.starts[order - 2, group] + (path >> _INDEX_BITS * group & (1 << _INDEX_BITS) - 1))


@inline
def _list_candidates(w: Workspace, order: int, diagonals: Diagonals, paths: np.ndarray) -> int:
    """Lists in `matches` the candidates of some whole covers that have the magic sum, and returns their number."""
    words, size = len(diagonals.valid), 0
    for cover, path in enumerate(paths):
        w.weights[cover] = w.columns[order - 2, unsigned(_column_at(w, order, path, as_int64(0)))] >> MASK_BITS
        for word in range(words):
            sums = splat(w.shares, 0)
            for group in range(order - 1):
                sums = sums + load(w.shares, (_column_at(w, order, path, group) * words + word) * WORD_BITS)
            w.found[cover, word] = found = zero_lanes(sums) & diagonals.valid[word]
            size = append_sparse_matches(w.matches, size, cover << _CANDIDATE_BITS | word * WORD_BITS, found)
    return size


@helper
def _write_square(w: Workspace, order: int, path: int, main: np.ndarray, anti: np.ndarray, out: np.ndarray) -> None:
    """Arranges the lines of a cover so that two candidates are the diagonals.

    Args:
        w: The search's buffers.
        order: The order n.
        path: The cover.
        main, anti: The row that each of the two candidates takes in each column.
        out: Receives the square, of shape (n, n).
    """
    positions = pairs = 0  # the position of each column, a byte each
    for column in range(order):
        for opposite in range(column, order):
            if main[opposite] == anti[column]:
                position = order // 2 if opposite == column else pairs
                positions |= position << 8 * column | (order - 1 - position) << 8 * opposite
                pairs += opposite != column
    for diagonal_column in range(order):
        line, left = out[positions >> 8 * diagonal_column & 255], order * (order * order + 1) // 2
        for column in range(order - 1):
            number = w.numbers[_column_at(w, order, path, column)] >> 8 * main[diagonal_column] & 255
            line[positions >> 8 * column & 255], left = number, left - number
        line[positions >> 8 * (order - 1) & 255] = left


class Found(NamedTuple):
    """Room for one square from each pair of diagonals, of shape (k, n, n), and for its weight. A count needs none."""

    squares: np.ndarray
    weights: np.ndarray


@helper
def _write_squares(
    w: Workspace, order: int, diagonals: Diagonals, paths: np.ndarray, matches: int, out: Found, size: int
) -> int:
    """Appends the squares of the first `matches` to the `size` in `out`, and returns the new size, room or not."""
    for match in w.matches[:matches]:
        cover, main = match >> _CANDIDATE_BITS, match & (1 << _CANDIDATE_BITS) - 1
        for word in range(main // WORD_BITS + 1):
            partners = w.found[cover, word] & diagonals.partners[main, word]
            while partners and word * WORD_BITS + lowest_bit(partners) < main:
                anti = word * WORD_BITS + lowest_bit(partners)
                if size < len(out.weights):
                    rows, out.weights[size] = diagonals.rows, w.weights[cover]
                    _write_square(w, order, paths[cover], rows[:, main], rows[:, anti], out.squares[size])
                size, partners = size + 1, partners & partners - 1
    return size


@inline
def _weighted_pairs(w: Workspace, diagonals: Diagonals, matches: int) -> int:
    """Returns the total weight of the ordered pairs of diagonals among the first `matches`."""
    total = 0
    for match in w.matches[:matches]:
        cover, main, pairs = unsigned(match >> _CANDIDATE_BITS), unsigned(match & (1 << _CANDIDATE_BITS) - 1), 0
        for word in range(len(diagonals.valid)):
            pairs += popcount(w.found[cover, word] & diagonals.partners[main, word])
        total += pairs * w.weights[cover]
    return total


@inline
def _start(w: Workspace, order: int, first: FirstRow, diagonals: Diagonals, partitions: np.ndarray, index: int) -> None:
    """Prepares the columns of one partition, and the covers of one column. It reuses the work of the one before."""
    rows, is_shared = partitions[index], index > 0
    for depth in range(order - 2):  # a column that meets all but one row once meets that once too
        is_shared = is_shared and rows[depth] == partitions[index - 1, depth]
        if not is_shared:
            _keep_those_meeting(w, order, depth, rows[depth])
    _find_shares(w, order, first, diagonals, rows)
    w.sizes[0], w.done[0] = w.starts[order - 2, 1], 0
    for column in range(w.sizes[0]):
        w.masks[0, column], w.paths[0, column] = w.columns[order - 2, column], column


@kernel
def search(w: Workspace, first: FirstRow, diagonals: Diagonals, partitions: np.ndarray, out: Found) -> tuple[int, int]:
    """Finds the columns and diagonals for some partitions into rows. It is compiled for each order.

    Args:
        w: The buffers for the order.
        first: The first row.
        diagonals: The candidates of the order.
        partitions: The masks of the other rows, int64 of shape (k, n - 1).
        out: Receives the squares, as far as they fit.

    Returns:
        The total weight of the unordered pairs of diagonals, and their number if `out` has any room.
    """
    order, total, size = len(first.numbers), 0, as_int64(0)
    for column, mask in enumerate(first.columns):
        w.columns[0, column] = mask
    for group in range(order):
        w.starts[0, group] = first.starts[group]
    for index in range(len(partitions)):
        _start(w, order, first, diagonals, partitions, index)
        group = 0
        while group >= 0:
            if w.done[group] >= w.sizes[group]:
                group -= 1
            elif group < order - 2:
                group += 1
                _extend(w, order, group)
            else:
                paths = w.paths[group, w.done[group] : min(w.done[group] + _BATCH, w.sizes[group])]
                w.done[group] += _BATCH
                matches = _list_candidates(w, order, diagonals, paths)
                total += _weighted_pairs(w, diagonals, matches)
                if len(out.weights):
                    size = _write_squares(w, order, diagonals, paths, matches, out, size)
    return total // 2, size
