"""The **cases** of a count: one filling of each class, with the bisection and halves that keep the most symmetry.

Here a filling is an exact cover of the folded diagonal cells by traces.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .board import Board, Trace
from .moves import moved_cells

MAX_SIDE_CELLS = 32  # the kernel holds a set of one side's cells in 32 bits

# The top's fraction of the plain cells. If a move transposes, the top is a cross of rows and columns, and is larger.
# These constants define stored units, so never retune them.
TOP_FRACTION, CROSS_FRACTION = 0.48, 0.6


class Case(NamedTuple):
    """One class of fillings, and how its seeds are counted.

    Attributes:
        weight: The number of fillings in its class.
        halves: The traces of each half.
        bisection: A mask of folded lines. The **top** is the plain cells in those, and the **bottom** is the others.
        symmetries: The moves that fix the filling and the bisection, and fix or exchange the halves.
        exchanges: Whether each of those exchanges the halves.
    """

    weight: int
    halves: tuple[list[Trace], list[Trace]]
    bisection: np.ndarray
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


def _key(filling: Iterable[tuple[Any, Any]]) -> Any:
    """Returns a key whose hexadecimal digit i is the higher cell of i's trace. Arrays of cells give an array."""
    return sum(high << 4 * low for low, high in filling)


def _bisections(board: Board) -> np.ndarray:
    """Returns the bisections whose top is nearest its target size. They take only folded lines that contain a row."""
    choices = _subsets(int((board.folded_lines < board.order).sum()))
    bisections = np.pad(choices, [(0, 0), (0, len(board.folded_lines) - choices.shape[1])])
    fraction = CROSS_FRACTION if any(move[0] >= board.order for move in board.group) else TOP_FRACTION
    cells, tops = len(board.plain), (bisections @ board.plain_counts.T > 0).sum(axis=1)
    distance = np.where(np.maximum(tops, cells - tops) <= MAX_SIDE_CELLS, abs(tops - round(fraction * cells)), cells)
    return np.asarray(bisections[distance <= distance.min() + 1])


def _case(board: Board, filling: list[Trace], weight: int, moves: np.ndarray, bisections: np.ndarray) -> Case:
    """Chooses balanced halves and a bisection that are preserved by as many of the filling's moves as possible."""
    splits = _subsets(len(filling))[::2]
    imbalance = abs(2 * splits @ [board.symbols(trace) for trace in filling] - board.order)
    splits = splits[imbalance == imbalance.min()]
    second = splits @ [[cell in trace for cell in range(len(board.diagonal))] for trace in filling]
    moved_second = second[:, board.number[moved_cells(moves, board.diagonal)]]
    exchanges = np.all(moved_second != second[:, None], axis=2)
    keeps_split = np.all(moved_second == second[:, None], axis=2) | exchanges
    keeps_bisection = np.all(
        bisections[:, board.folded_line_of[moves[:, board.folded_lines]]] == bisections[:, None], axis=2
    )
    split, bisection = divmod(int((keeps_split.astype(int) @ keeps_bisection.T).argmax()), len(bisections))
    kept = keeps_split[split] & keeps_bisection[bisection]
    first, other = ([trace for trace, side in zip(filling, splits[split], strict=True) if side == s] for s in (0, 1))
    return Case(weight, (first, other), bisections[bisection] == 1, moves[kept], exchanges[split, kept])


def cases(board: Board) -> Iterator[Case]:
    """Yields a case for each class of fillings under the board's normalizer."""
    fillings = list(_fillings(sorted(board.anchors), frozenset(range(len(board.diagonal)))))
    if not fillings:
        return
    images, bisections = board.number[moved_cells(board.normalizer, board.diagonal)], _bisections(board)
    seen: set[int] = set()
    for filling in fillings:
        if (key := _key(filling)) not in seen:
            ends = images[:, filling].astype(np.uint64).T
            keys = _key(zip(ends.min(axis=0), ends.max(axis=0), strict=True))
            members = np.unique(keys).tolist()
            seen.update(members)
            yield _case(board, filling, len(members), board.normalizer[keys == np.uint64(key)], bisections)
