"""The kernel that enumerates a square's relatives, and tests each for a mate."""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, hashed, unsigned
from ..compiler.jit import inline, kernel
from ..partitions.options import COLUMN_BITS, column_of
from .pairing import CHUNK, Pairing, list_partners, new_pairing, sort_by_parity
from .trial import NO_MATE, UNDECIDED, Trial, make_sets, new_trial, try_for_a_mate

_WORK_PER_CALL = 1 << 27  # in vector operations; well under a second
_BATCH = 16  # relatives that are searched together, since a longer loop keeps the processor busier
_SIZE, _CONJUGATE, _NUMBER = range(3)


class Workspace(NamedTuple):
    """The kernel's buffers.

    Attributes:
        transversals: Those of the square, packed, in the coordinates of each of its conjugates.
        position: The size of the trial's sets, and the conjugate and the transversal to resume from.
        relatives: A row for each relative of the last call, with its conjugate and the numbers of its diagonals.
        verdicts: Whether each of those has a mate, or is undecided.
    """

    transversals: np.ndarray
    position: np.ndarray
    relatives: np.ndarray
    verdicts: np.ndarray
    pairing: Pairing
    trial: Trial


def new_workspace(count: int) -> Workspace:
    """Returns the buffers for a square with `count` transversals."""
    return Workspace(
        transversals=np.zeros((3, count), np.int64),
        position=np.zeros(3, np.int64),
        relatives=np.zeros((2 * count, 3), np.int64),
        verdicts=np.zeros(2 * count, np.int64),
        pairing=new_pairing(count),
        trial=new_trial(count),
    )


@inline
def _fill_conjugates(transversals: np.ndarray, square: np.ndarray, order: int, count: int) -> None:
    """Fills rows 1 and 2 of `Workspace.transversals` from the first `count` entries of row 0."""
    for number in range(count):
        own, symbols, columns = transversals[0, number], 0, 0
        for row in range(order):
            column = column_of(own, row)
            symbol = square[row, unsigned(column)]
            symbols, columns = symbols | symbol << COLUMN_BITS * row, columns | column << COLUMN_BITS * symbol
        transversals[1, number], transversals[2, number] = symbols, columns


@inline
def _share_of(one: int, other: int, shares: int) -> int:
    """Returns the share that the relative with two packed diagonals is in. It defines stored blocks."""
    return as_int64(hashed(one ^ other, 1 << 24)) % shares


@inline
def _list_relatives(w: Workspace, order: int, count: int, share: int, shares: int) -> tuple[int, bool]:
    """Lists the next relatives. Returns their number, and whether they are the last.

    Args:
        w: The buffers. Its `relatives` receives the list, and its `position` is advanced.
        order: The order n.
        count, share, shares: As in `try_relatives`.
    """
    pairing, position, out, in_square, listed, work = w.pairing, w.position, w.relatives, w.transversals[0], 0, 0
    for conjugate in range(position[_CONJUGATE], 3):
        packed = w.transversals[conjugate, :count]
        sort_by_parity(pairing, order, packed)
        for one in range(position[_NUMBER], count):
            if work > _WORK_PER_CALL or listed + count > len(out):
                position[_CONJUGATE], position[_NUMBER] = conjugate, one
                return listed, False
            work += (pairing.tried[one] + CHUNK - 1) // CHUNK * order * order
            for other in pairing.partners[: list_partners(pairing, order, packed, one)]:
                out[listed, 0], out[listed, 1], out[listed, 2] = conjugate, one, other
                listed += shares == 1 or _share_of(in_square[one], in_square[other], shares) == share
        position[_NUMBER] = 0
    return listed, True


@inline
def _try_listed(w: Workspace, order: int, size: int, listed: int) -> bool:
    """Writes the verdicts on the listed relatives, and returns whether any may have a mate.

    Args:
        w: The buffers. Its `verdicts` receives NO_MATE, HAS_A_MATE or UNDECIDED for each relative.
        order: The order n.
        size: The result of `make_sets`.
        listed: The number of rows in `w.relatives`.
    """
    if size == 0:
        w.verdicts[:listed] = UNDECIDED
        return listed > 0
    first = retried = 0
    is_promising = False
    while first < listed:
        end = first + 1 if first < retried else min(first + _BATCH, listed)
        verdict = try_for_a_mate(w.trial, order, size, w.transversals[0], w.relatives[first:end, 1:])
        if verdict == NO_MATE or end == first + 1:
            w.verdicts[first:end] = verdict
            first, is_promising = end, is_promising | (verdict != NO_MATE)
        else:
            retried = end  # so this batch is tried again, one by one
    return is_promising


@inline
def _try_relatives(
    w: Workspace, square: np.ndarray, order: int, count: int, share: int, shares: int, begins: bool
) -> tuple[int, bool, bool]:
    """The body of `try_relatives`, with the order as an argument."""
    position = w.position
    if begins:
        _fill_conjugates(w.transversals, square, order, count)
        position[_SIZE] = make_sets(w.trial, order, w.transversals[0, :count])
        position[_CONJUGATE], position[_NUMBER] = 0, 0
    listed, is_done = _list_relatives(w, order, count, share, shares)
    return listed, _try_listed(w, order, position[_SIZE], listed), is_done


@kernel
def try_relatives(
    w: Workspace, square: np.ndarray, count: int, share: int, shares: int, begins: bool
) -> tuple[int, bool, bool]:
    """Tries a square's relatives until all are done, it has used up its work budget, or their list may overflow.

    Args:
        w: The buffers, with the square's transversals.
        square: A Latin square of order 2 or more.
        count: The number of its transversals.
        share, shares: It takes only the relatives that `_share_of` puts in `share`, of `shares` in all.
        begins: True for a new square, and False to resume from the last call.

    Returns:
        How many relatives it tried, whether any may have a mate, and whether all are done.
    """
    # The fast paths are the same code, inlined with a constant order, so that its loops are unrolled.
    if len(square) == 9:
        return _try_relatives(w, square, as_int64(9), count, share, shares, begins)
    if len(square) == 10:
        return _try_relatives(w, square, as_int64(10), count, share, shares, begins)
    return _try_relatives(w, square, len(square), count, share, shares, begins)
