"""Finds the transversals that are symmetrically placed to a given one, so that the two can become the diagonals.

Such a pair differs by n // 2 transpositions, which fixes the parity of one as a permutation, given the other's. So the
transversals of each parity are kept apart, as bitsets in chunks of one register. Those test the first few rows, and
leave about one candidate for the full test.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import inline
from ..compiler.simd import REGISTER_BYTES, aligned, and_not, load_register, store, zero_lanes
from ..partitions.options import COLUMN_BITS, column_of

WORDS, WORD_BITS = REGISTER_BYTES // 8, 64
CHUNK = WORDS * WORD_BITS
ROW = 16  # the stride from one row of cells to the next
FILTER_ROWS = 4
CHUNK_WORDS = ROW * ROW * WORDS


class Pairing(NamedTuple):
    """The transversals of one conjugate, by parity.

    Attributes:
        through: For each chunk, the set of its transversals through each cell. Even chunks have the even parity.
        members: For each parity, the numbers of its transversals.
        parities, tried: For each transversal, the parity of those that it tries, and how many of them, from the first.
            So each pair is tried once.
        candidates: Room for one chunk.
        partners: Receives the result of `list_partners`.
    """

    through: np.ndarray
    members: np.ndarray
    parities: np.ndarray
    tried: np.ndarray
    candidates: np.ndarray
    partners: np.ndarray


def new_pairing(count: int) -> Pairing:
    """Returns the buffers for `count` transversals."""
    through = aligned(2 * (count // CHUNK + 1) * CHUNK_WORDS, np.int64)
    parities, tried, partners = np.zeros((3, count), np.int64)
    return Pairing(through, np.zeros((2, count), np.int64), parities, tried, aligned(WORDS, np.int64), partners)


@inline
def sort_by_parity(pairing: Pairing, order: int, packed: np.ndarray) -> int:
    """Fills `pairing` from the packed transversals of one conjugate, and returns how many of them are even."""
    through, evens, odds = pairing.through, 0, 0
    for number, own in enumerate(packed):
        taken = inverted = 0
        for row in range(order):
            inverted, taken = inverted ^ taken >> column_of(own, row), taken | 1 << column_of(own, row)
        parity = popcount(inverted) & 1  # of the number of inversions
        position = evens + parity * (odds - evens)
        first = (position // CHUNK * 2 + parity) * CHUNK_WORDS
        if position % CHUNK == 0:
            through[first : first + order * ROW * WORDS] = 0
        first += position % CHUNK // WORD_BITS
        for row in range(order):
            through[unsigned(first + (row * ROW + column_of(own, row)) * WORDS)] |= 1 << position % WORD_BITS
        pairing.members[unsigned(parity), unsigned(position)] = number
        pairing.parities[unsigned(number)], pairing.tried[unsigned(number)] = parity, position
        evens, odds = evens + 1 - parity, odds + parity
    if order // 2 % 2:  # the parities differ, so each odd transversal tries all the even ones
        for number in range(len(packed)):
            pairing.tried[number], pairing.parities[number] = evens * pairing.parities[number], 0
    return evens


@inline
def _with_an_opposite(through: np.ndarray, first: int, order: int, own: int, row: int) -> tuple[Any, Any]:
    """Returns a chunk's transversals in which a row has an opposite, and those in which that is the row itself.

    A row's **opposite** is the row with which it exchanges columns between `own` and the other transversal.

    Args:
        through: `Pairing.through`.
        first: The chunk's offset in it.
        order: The order n.
        own: The packed transversal to pair with.
        row: The row.
    """
    in_row, in_column = first + row * ROW * WORDS, first + column_of(own, row) * WORDS
    paired = meeting = load_register(through, in_row + column_of(own, row) * WORDS)
    for opposite in range(order):
        there = load_register(through, in_row + column_of(own, opposite) * WORDS)
        paired = paired | there & load_register(through, in_column + opposite * ROW * WORDS)
    return paired, meeting


@inline
def _candidates(pairing: Pairing, order: int, own: int, parity: int, chunk: int) -> Any:
    """Returns the set of a chunk's transversals that are symmetrically placed to a packed one in the first rows.

    Args:
        pairing: The transversals of the conjugate.
        order: The order n.
        own: The packed transversal.
        parity: The parity of the transversals to test.
        chunk: The index of the chunk, among those of that parity.
    """
    through, first = pairing.through, (2 * chunk + parity) * CHUNK_WORDS
    others, met = _with_an_opposite(through, first, order, own, as_int64(0))
    for row in range(1, min(order, FILTER_ROWS)):
        paired, meeting = _with_an_opposite(through, first, order, own, row)
        others, met = and_not(others & paired, met & meeting), met | meeting
    return others if order % 2 else and_not(others, met)  # they meet once in an odd order, and never in an even one


@inline
def can_be_diagonals(order: int, one: int, other: int) -> bool:
    """Returns whether two packed transversals are symmetrically placed, so that they differ by an involution."""
    forward = backward = meetings = 0
    for row in range(order):
        own, others = column_of(one, row), column_of(other, row)
        forward, backward = forward | others << COLUMN_BITS * own, backward | own << COLUMN_BITS * others
        meetings += own == others
    return (forward == backward) & (meetings == order % 2)


@inline
def list_partners(pairing: Pairing, order: int, packed: np.ndarray, one: int) -> int:
    """Lists the transversals that number `one` tries and is symmetrically placed to, and returns how many there are."""
    parity, tried, size = pairing.parities[one], pairing.tried[one], 0
    for chunk in range((tried + CHUNK - 1) // CHUNK):
        others = _candidates(pairing, order, packed[one], parity, chunk)
        store(pairing.candidates, 0, others)
        words = zero_lanes(others) ^ (1 << WORDS) - 1
        while words:
            bits, first = pairing.candidates[lowest_bit(words)], chunk * CHUNK + lowest_bit(words) * WORD_BITS
            while bits and first + lowest_bit(bits) < tried:
                other, bits = pairing.members[parity, first + lowest_bit(bits)], bits & bits - 1
                pairing.partners[unsigned(size)] = other
                size += can_be_diagonals(order, packed[one], packed[other])
            words &= words - 1
    return size
