"""Counts the mates of many squares at once.

A mate of a Latin square is a seed that is orthogonal to it, up to renaming. The cells of each of its symbols are a
diagonal transversal of the square, so the mates are partitions of the board, and `partitions/` finds them. A **Latin
mate** may be any Latin square, and so is made of any transversals.
"""

from collections.abc import Generator

import numpy as np

from ..compiler.bits import at, variable
from ..compiler.jit import helper, kernel
from ..partitions.frames import Workspace
from ..partitions.kernel import advance, begin
from ..partitions.options import Rule, column_of, rule_of
from ..partitions.search import search, workspace_for
from ..steps import Steps
from .mate_search import MateSearch
from .transversals import Meeting, batches, find_transversals, new_meeting

GAVE_UP = -1
# These are for a square among many. One that needs more is searched alone.
_FUEL, _MOST_TRANSVERSALS = 1_000_000, 1000


@helper
def _list_of(transversal: int, diagonal: bool) -> int:
    """Returns the row of a transversal's cell in the main diagonal, or else its column in the first row."""
    if not diagonal:
        return column_of(transversal, 0)
    row = 0
    while column_of(transversal, row) != row:
        row += 1
    return row


@helper
def _sort_into_lists(found: np.ndarray, diagonal: bool, sizes: np.ndarray, ends: np.ndarray, out: np.ndarray) -> bool:
    """Writes the lists one after another, unless one of them is empty. Returns whether it did."""
    sizes[:] = 0
    for transversal in found:
        sizes[at(_list_of(transversal, diagonal))] += 1
    first = 0
    for place in range(len(sizes)):
        if sizes[place] == 0:
            return False
        ends[place], first = first, first + sizes[place]
    for transversal in found:
        place = _list_of(transversal, diagonal)
        out[at(ends[at(place)])] = transversal
        ends[at(place)] += 1
    return True


@kernel
def _try_each(
    m: Meeting, w: Workspace, rule: Rule, squares: np.ndarray, diagonal: bool, scratch: np.ndarray, out: np.ndarray
) -> None:
    """Writes a row for each square, with its number of transversals, and its number of mates or GAVE_UP."""
    found, options, sizes, ends = scratch[0], scratch[1], scratch[2][: rule.order], scratch[3]
    for i in range(len(squares)):
        size = find_transversals(m, squares[i], diagonal, found)
        out[i, 0], out[i, 1] = size, GAVE_UP if size > len(found) else 0
        if rule.order <= size <= len(found) and _sort_into_lists(found[:size], diagonal, sizes, ends, options):
            begin(w, rule, options, sizes)
            mates = advance(w, rule, variable(_FUEL), scratch[:0])
            out[i, 1] = mates if w.depth[0] < 0 else GAVE_UP


def try_quickly(squares: np.ndarray, latin: bool = False) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the number of each square's transversals that a mate can use, and its number of mates or GAVE_UP."""
    count, order, _ = squares.shape
    meeting, rule = new_meeting(order), rule_of(order)
    scratch, out = np.empty((4, _MOST_TRANSVERSALS), np.int64), np.empty((count, 2), np.int64)
    with workspace_for(_MOST_TRANSVERSALS) as workspace:
        for batch in batches(squares):
            _try_each(meeting, workspace, rule, np.ascontiguousarray(squares[batch]), not latin, scratch, out[batch])
            yield
    return out[:, 0].copy(), out[:, 1].copy()


def count_mates(squares: np.ndarray) -> Steps[tuple[np.ndarray, np.ndarray]]:
    """Returns each square's number of diagonal transversals, and its number of mates."""
    transversals, mates = yield from try_quickly(squares)
    hard = np.flatnonzero(mates == GAVE_UP)
    for done, place in enumerate(hard):
        own, mates[place] = MateSearch(squares[place]), 0
        for step in search(own.rule, own.lists, listing=False):
            mates[place] += step.found
            yield (done + step.fraction_done) / len(hard)
    return transversals, mates
