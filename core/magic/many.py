"""Makes and checks magic squares in bulk. They have the shape (k, n, n), and hold 1 to n² as int16.

A `Pool` numbers the squares of several pairs consecutively: each pair's choices follow those of the pair before.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import kernel
from ..loubere.classify import is_associative, is_pandiagonal
from ..squares.symmetry import normalize
from .labellings import MAX_NUMBERED, Choices, EveryChoice, LabellingPairs, TooManyLabellings, Wanted, choices_of
from .pairs import built_pair, pandiagonal_pair, why_no_pair

MAX_ORDER = 100


@kernel
def _fill(
    pairs: np.ndarray, pair_indices: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, out: np.ndarray
) -> None:
    """Writes n·A + B + 1 for each choice of a pair and two labellings.

    Args:
        pairs: The pairs of seeds with flat cells, of shape (p, 2, n * n).
        pair_indices: The pair of each square, of shape (k,).
        firsts: The labelling of each square's first seed, int16 of shape (k, n).
        seconds: The labelling of each square's second seed, likewise.
        out: Receives the squares, int16 of shape (k, n * n).
    """
    n = firsts.shape[1]
    for i in range(len(out)):
        first, second = pairs[pair_indices[i], 0], pairs[pair_indices[i], 1]
        for cell in range(n * n):
            out[i, cell] = n * firsts[i, unsigned(first[cell])] + seconds[i, unsigned(second[cell])] + 1


def squares_from(pairs: np.ndarray, pair_indices: np.ndarray, labellings: LabellingPairs) -> np.ndarray:
    """Returns a magic square for each of `pair_indices`, under the labellings with the same index."""
    order = pairs.shape[-1]
    out = np.empty((len(pair_indices), order * order), np.int16)
    _fill(np.array(pairs).reshape(len(pairs), 2, order * order), pair_indices, *labellings, out)
    return out.reshape(-1, order, order)


@kernel
def _find_flags(squares: np.ndarray, out: np.ndarray) -> None:
    """Tests each square for the two special properties.

    Args:
        squares: Magic squares of shape (k, n, n).
        out: Receives whether each is pandiagonal in row 0, and associative in row 1. It is bool of shape (2, k).
    """
    for i in range(len(squares)):
        out[0, i], out[1, i] = is_pandiagonal(squares[i]), is_associative(squares[i])


def flags_of(squares: np.ndarray) -> dict[str, np.ndarray]:
    """Returns a mask of the magic squares that are pandiagonal, and a mask of those that are associative."""
    out = np.empty((2, len(squares)), bool)
    _find_flags(squares, out)
    return {"pandiagonal": out[0], "associative": out[1]}


class Pool(NamedTuple):
    """Some pairs of seeds, whose magic squares are numbered consecutively."""

    pairs: np.ndarray  # normalized, as int8 of shape (k, 2, n, n)
    starts: np.ndarray  # the number of each pair's first square, ascending

    def pair_indices_of(self, numbers: np.ndarray) -> np.ndarray:
        """Returns the index of the pair that each numbered square is made from."""
        return np.searchsorted(self.starts, numbers, "right") - 1

    def needed_for(self, numbers: np.ndarray) -> "Pool":
        """Returns a pool of just the pairs that these squares are made from."""
        pair_indices = np.flatnonzero(np.bincount(self.pair_indices_of(numbers)))
        return Pool(self.pairs[pair_indices], self.starts[pair_indices])

    def squares_at(self, numbers: np.ndarray, choices: EveryChoice) -> np.ndarray:
        """Returns the squares with these numbers, if all the pairs have the same choices."""
        pair_indices = self.pair_indices_of(numbers)
        return squares_from(self.pairs, pair_indices, choices.at(numbers - self.starts[pair_indices]))

    def pandiagonal_squares_at(self, numbers: np.ndarray, wanted: Wanted) -> np.ndarray:
        """Returns the squares with these numbers, if each pair has its own choices."""
        order, pair_indices = self.pairs.shape[-1], self.pair_indices_of(numbers)
        choice_numbers = numbers - self.starts[pair_indices]
        firsts, seconds = np.empty((2, len(numbers), order), np.int16)
        by_pair = pair_indices.argsort()
        for chosen in np.split(by_pair, np.flatnonzero(np.diff(pair_indices[by_pair])) + 1):
            choices = choices_of(self.pairs[pair_indices[chosen[0]]], wanted)
            assert choices is not None
            firsts[chosen], seconds[chosen] = choices.at(choice_numbers[chosen])
        return squares_from(self.pairs, pair_indices, (firsts, seconds))

    def squares_drawn(self, numbers: np.ndarray, choices: EveryChoice, random_seed: int) -> np.ndarray:
        """Returns randomly labelled squares, for pairs with too many choices to number. Each pair has one number."""
        return squares_from(self.pairs, self.pair_indices_of(numbers), choices.drawn(len(numbers), random_seed))


def pairs_with_sizes(batches: Iterable[np.ndarray], wanted: Wanted) -> Iterator[tuple[bytes, int]]:
    """Yields the bytes of each distinct normalized pair in some batches, with the number of its wanted squares."""
    seen: set[bytes] = set()
    for batch in batches:
        for pair in normalize(batch.reshape(-1, *batch.shape[2:])).reshape(batch.shape):
            if (cells := pair.tobytes()) not in seen:
                seen.add(cells)
                choices = choices_of(pair, wanted)
                yield cells, 0 if choices is None else choices.size


def constructed_seeds(order: int, wanted: Wanted) -> tuple[np.ndarray, Choices] | None:
    """Returns the normalized pair that we build at an order, with its choices, or None if it makes no wanted square."""
    if order > MAX_ORDER or why_no_pair(order):
        return None
    pandiagonal = pandiagonal_pair(order) if wanted.pandiagonal else None
    pair = normalize(built_pair(order) if pandiagonal is None else pandiagonal)
    try:
        choices = choices_of(pair, wanted)
    except TooManyLabellings:
        return None
    return (pair, choices) if choices is not None and choices.size else None


def pool_of(order: int, pairs: list[bytes], sizes: list[int]) -> Pool:
    """Returns the pool of the pairs and sizes that `pairs_with_sizes` yielded."""
    starts = [min(start, MAX_NUMBERED) for start in accumulate(sizes, initial=0)][:-1]
    return Pool(np.frombuffer(b"".join(pairs), np.int8).reshape(-1, 2, order, order), np.array(starts, np.int64))
