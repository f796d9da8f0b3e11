"""Makes and judges magic squares by the million. They have the shape (k, n, n), and hold 1 to n² as int16.

The magic squares of several pairs, numbered one after another: a pair's choices follow those of the pair before.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import helper, kernel
from ..squares.sums import magic_constant
from ..squares.symmetry import normalize
from .labellings import MAX_NUMBERED, Both, EveryChoice, Labellings, Wanted, choices_of

MAX_ORDER = 100


@kernel
def _fill(pairs: np.ndarray, places: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, out: np.ndarray) -> None:
    n = firsts.shape[1]
    for i in range(len(out)):
        first, second = pairs[places[i], 0], pairs[places[i], 1]
        for cell in range(n * n):
            out[i, cell] = n * firsts[i, unsigned(first[cell])] + seconds[i, unsigned(second[cell])] + 1


def squares_from(pairs: np.ndarray, places: np.ndarray, labellings: Both) -> np.ndarray:
    """Makes a square of the pair at each place, under that row's two labellings."""
    order = pairs.shape[-1]
    out = np.empty((len(places), order * order), np.int16)
    _fill(np.array(pairs).reshape(len(pairs), 2, order * order), places, *labellings, out)
    return out.reshape(-1, order, order)


@helper
def _is_pandiagonal(square: np.ndarray) -> bool:
    n = len(square)
    for shift in range(1, n):
        right, left = 0, 0
        for row in range(n):
            column = row + shift if row + shift < n else row + shift - n
            right += square[row, column]
            left += square[row, n - 1 - column]
        if 2 * right != n * (n * n + 1) or left != right:
            return False
    return True


@helper
def _is_associative(square: np.ndarray) -> bool:
    n = len(square)
    for row in range(n):
        for column in range(n):
            if square[row, column] + square[n - 1 - row, n - 1 - column] != n * n + 1:
                return False
    return True


@kernel
def _find_flags(squares: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(squares)):
        out[0, i], out[1, i] = _is_pandiagonal(squares[i]), _is_associative(squares[i])


def flags_of(squares: np.ndarray) -> dict[str, np.ndarray]:
    """Tells which of some magic squares are pandiagonal, and which are associative."""
    out = np.empty((2, len(squares)), bool)
    _find_flags(squares, out)
    return {"pandiagonal": out[0], "associative": out[1]}


def are_magic(squares: np.ndarray) -> np.ndarray:
    """Tells which squares hold 1 to n², with the magic sum in every row, column and diagonal."""
    count, order, _ = squares.shape
    cells = np.ascontiguousarray(squares.transpose(1, 2, 0), np.int32)
    sums = np.vstack([cells.sum(axis=0), cells.sum(axis=1), cells.trace(), cells[::-1].trace()])
    is_normal = np.sort(squares.reshape(count, order * order), axis=1) == np.arange(1, order * order + 1)
    return np.asarray(is_normal.all(axis=1) & (sums == magic_constant(order)).all(axis=0))


class Pool(NamedTuple):
    pairs: np.ndarray  # normalized, as int8 of shape (k, 2, n, n)
    starts: np.ndarray  # the number of each pair's first square, ascending

    def places_of(self, numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, numbers, "right") - 1

    def needed_for(self, numbers: np.ndarray) -> "Pool":
        """Keeps only the pairs that these squares are made of."""
        places = np.flatnonzero(np.bincount(self.places_of(numbers)))
        return Pool(self.pairs[places], self.starts[places])

    def squares_at(self, numbers: np.ndarray, wanted: Wanted) -> np.ndarray:
        order, places = self.pairs.shape[-1], self.places_of(numbers)
        own_numbers = numbers - self.starts[places]
        if not wanted.pandiagonal:  # then all pairs have the same choices
            return squares_from(self.pairs, places, EveryChoice(Labellings(order, wanted.associative)).at(own_numbers))
        firsts, seconds = np.empty((2, len(numbers), order), np.int16)
        by_place = places.argsort()
        for rows in np.split(by_place, np.flatnonzero(np.diff(places[by_place])) + 1):
            choices = choices_of(self.pairs[places[rows[0]]], wanted)
            assert choices is not None
            firsts[rows], seconds[rows] = choices.at(own_numbers[rows])
        return squares_from(self.pairs, places, (firsts, seconds))

    def squares_drawn(self, numbers: np.ndarray, wanted: Wanted, random_seed: int) -> np.ndarray:
        """Labels at random. It is for pairs with too many choices to number, which have one number each."""
        choices = EveryChoice(Labellings(self.pairs.shape[-1], wanted.associative))
        return squares_from(self.pairs, self.places_of(numbers), choices.drawn(len(numbers), random_seed))


def sized(batches: Iterable[np.ndarray], wanted: Wanted) -> Iterator[tuple[bytes, int]]:
    """Takes arrays of pairs. Yields each new normalized pair, with the number of wanted squares that it makes."""
    seen: set[bytes] = set()
    for batch in batches:
        for pair in normalize(batch.reshape(-1, *batch.shape[2:])).reshape(batch.shape):
            if (cells := pair.tobytes()) not in seen:
                seen.add(cells)
                choices = choices_of(pair, wanted)
                yield cells, 0 if choices is None else choices.size


def pool_of(order: int, pairs: list[bytes], sizes: list[int]) -> Pool:
    starts = [min(start, MAX_NUMBERED) for start in accumulate(sizes, initial=0)][:-1]
    return Pool(np.frombuffer(b"".join(pairs), np.int8).reshape(-1, 2, order, order), np.array(starts, np.int64))
