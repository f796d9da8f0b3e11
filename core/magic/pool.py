"""The magic squares of several pairs, numbered one after another: a pair's choices follow those of the pair before."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..squares.symmetry import normalize
from .labellings import MOST_NUMBERED, EveryChoice, Labellings, Wanted, choices_of
from .many import squares_from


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
    starts = [min(start, MOST_NUMBERED) for start in accumulate(sizes, initial=0)][:-1]
    return Pool(np.frombuffer(b"".join(pairs), np.int8).reshape(-1, 2, order, order), np.array(starts, np.int64))
