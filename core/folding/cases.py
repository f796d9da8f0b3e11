"""The **cases** of a count: one filling of each class, with the cut and the halves that keep the most symmetry.

Here a filling is an exact cover of the folded diagonal cells by traces.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .board import Board, Trace
from .moves import moved_cells

MAX_SIDE_CELLS = 32  # the kernel holds a set of one side's cells in 32 bits

# The top's share of the plain cells. If a move transposes, the top is a cross of rows and columns, and is larger.
# These constants define stored units, so never retune them.
TOP_SHARE, CROSS_SHARE = 0.48, 0.6


class Case(NamedTuple):
    """One term of a count.

    Attributes:
        weight: The number of fillings in its class.
        halves: The traces of each half.
        cut: A mask of bands. The **top** is every plain cell in one of them, and the **bottom** is the others.
        symmetries: The moves that keep the filling and the cut, and keep or exchange the halves, as rows.
        exchanges: Whether each of those exchanges the halves.
    """

    weight: int
    halves: tuple[list[Trace], list[Trace]]
    cut: np.ndarray
    symmetries: np.ndarray
    exchanges: np.ndarray


def _subsets(size: int) -> np.ndarray:
    """Returns every subset of range(size), as rows of 0 and 1."""
    return np.arange(1 << size)[:, None] >> np.arange(size) & 1


def _fillings(traces: list[Trace], left: frozenset[int]) -> Iterator[list[Trace]]:
    """Yields each exact cover of the folded diagonal cells `left` by traces."""
    if not left:
        yield []
        return
    lowest = min(left)
    for trace in traces:
        if trace[0] == lowest and trace[1] in left:
            yield from ([trace, *rest] for rest in _fillings(traces, left.difference(trace)))


def _image_keys(filling: list[Trace], images: np.ndarray) -> np.ndarray:
    """Returns a key for each image of a filling, whose hexadecimal digit i is the higher cell of i's trace."""
    ends = images[:, filling].astype(np.uint64)
    return np.asarray((ends.max(axis=2) << np.uint64(4) * ends.min(axis=2)).sum(axis=1))


def _cuts(board: Board) -> np.ndarray:
    """Returns the cuts whose top is nearest to its share of the cells, as rows. Each of their bands holds a row."""
    choices = _subsets(int((board.bands < board.order).sum()))
    cuts = np.pad(choices, [(0, 0), (0, len(board.bands) - choices.shape[1])])
    share = CROSS_SHARE if any(move[0] >= board.order for move in board.group) else TOP_SHARE
    cells, tops = len(board.plain), (cuts @ board.plain_counts.T > 0).sum(axis=1)
    distance = np.where(np.maximum(tops, cells - tops) <= MAX_SIDE_CELLS, abs(tops - round(share * cells)), cells)
    return np.asarray(cuts[distance <= distance.min() + 1])


def _case(board: Board, filling: list[Trace], weight: int, moves: np.ndarray, cuts: np.ndarray) -> Case:
    """Chooses halves with about as many symbols each, and a cut, so that the most of the filling's moves keep both."""
    splits = _subsets(len(filling))[::2]
    imbalance = abs(2 * splits @ [board.symbols(trace) for trace in filling] - board.order)
    splits = splits[imbalance == imbalance.min()]
    second = splits @ [[cell in trace for cell in range(len(board.diagonal))] for trace in filling]
    moved_second = second[:, board.number[moved_cells(moves, board.diagonal)]]
    exchanges = np.all(moved_second != second[:, None], axis=2)
    keeps_split = np.all(moved_second == second[:, None], axis=2) | exchanges
    keeps_cut = np.all(cuts[:, board.band_of[moves[:, board.bands]]] == cuts[:, None], axis=2)
    split, cut = divmod(int((keeps_split.astype(int) @ keeps_cut.T).argmax()), len(cuts))
    kept = keeps_split[split] & keeps_cut[cut]
    first, other = ([trace for trace, side in zip(filling, splits[split], strict=True) if side == s] for s in (0, 1))
    return Case(weight, (first, other), cuts[cut] == 1, moves[kept], exchanges[split, kept])


def cases(board: Board) -> Iterator[Case]:
    """Yields a case for each class of fillings under the board's normalizer."""
    fillings = list(_fillings(sorted(board.starts), frozenset(range(len(board.diagonal)))))
    if not fillings:
        return
    images, cuts = board.number[moved_cells(board.normalizer, board.diagonal)], _cuts(board)
    seen: set[int] = set()
    for filling in fillings:
        if (key := sum(high << 4 * low for low, high in filling)) not in seen:
            keys = _image_keys(filling, images)
            members = np.unique(keys).tolist()
            seen.update(members)
            yield _case(board, filling, len(members), board.normalizer[keys == np.uint64(key)], cuts)
