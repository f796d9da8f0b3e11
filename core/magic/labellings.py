"""The labellings of a pair of normalized seeds, and those that make a pandiagonal or associative magic square.

A **labelling** is a permutation of a seed's symbols, and a **choice** is one labelling for each seed of a pair. Every
choice makes n·A + B + 1 a different magic square. Labellings and choices are numbered, so that any range or sample of
them can be generated directly.
"""

from functools import lru_cache
from math import factorial
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import InputError
from ..kinds.table import KINDS, broken_diagonals, half_turn
from ..stats import fill_with_fractions, mixed_seed, new_stream, shuffled

MAX_NUMBERED = 2**62  # choices are numbered in int64; beyond this they are drawn at random
_MAX_LABELLINGS_TO_MATCH = factorial(10)

LabellingPairs = tuple[np.ndarray, np.ndarray]  # those of the first seeds and of the second, each of shape (k, n)


class Wanted(NamedTuple):
    """The extra properties that the magic squares must have."""

    pandiagonal: bool = False
    associative: bool = False

    def names(self) -> list[str]:
        return [name for name, is_wanted in self._asdict().items() if is_wanted]

    def in_words(self) -> str:
        return " and ".join(self.names())


class TooManyLabellings(InputError):
    """Raised for a pair whose pandiagonal squares would take too long to find."""


def _permutations_at(ranks: np.ndarray, size: int) -> np.ndarray:
    """Returns the permutations with these ranks in lexicographic order, one in each column."""
    found = np.zeros((size, len(ranks)), np.int16)
    for position in reversed(range(size)):
        ranks, found[position] = np.divmod(ranks, size - position)
        found[position + 1 :] += found[position + 1 :] >= found[position]
    return found


class LabellingSet(Protocol):
    """Some labellings of one order, numbered from 0. They are returned as int16 of shape (k, n)."""

    @property
    def size(self) -> int: ...

    def at(self, ranks: np.ndarray) -> np.ndarray:
        """Returns the labellings with these numbers."""

    def drawn(self, count: int, random_seed: int) -> np.ndarray:
        """Returns `count` uniformly random labellings."""


class Labellings(NamedTuple):
    """All the labellings of an order, or the symmetric ones, where the names of s and n − 1 − s add up to n − 1."""

    order: int
    symmetric: bool = False

    @property
    def size(self) -> int:
        half = self.order // 2
        return 2**half * factorial(half) if self.symmetric else factorial(self.order)

    def mirrored(self, lower: np.ndarray, flips: np.ndarray) -> np.ndarray:
        """Builds symmetric labellings from permutations of the lower symbols. `flips` turns s into n − 1 − s."""
        last = self.order - 1
        lower = np.where(flips, last - lower, lower)
        middle = np.full((len(lower), self.order % 2), last // 2)
        return np.hstack([lower, middle, last - lower[:, ::-1]]).astype(np.int16)

    def at(self, ranks: np.ndarray) -> np.ndarray:
        if not self.symmetric:
            return np.ascontiguousarray(_permutations_at(ranks, self.order).T)
        half = self.order // 2
        return self.mirrored(_permutations_at(ranks >> half, half).T, (ranks[:, None] >> np.arange(half)) & 1)

    def drawn(self, count: int, random_seed: int) -> np.ndarray:
        fractions, half = np.empty((count, self.order)), self.order // 2
        fill_with_fractions(new_stream(random_seed), fractions.ravel())
        if self.symmetric:
            return self.mirrored(fractions[:, :half].argsort(axis=1), fractions[:, half : 2 * half] < 0.5)
        return fractions.argsort(axis=1).astype(np.int16)


class EveryChoice(NamedTuple):
    """All the choices: any labelling of the first seed with any labelling of the second."""

    labellings: LabellingSet

    @property
    def size(self) -> int:
        return self.labellings.size**2

    def at(self, numbers: np.ndarray) -> LabellingPairs:
        first, second = np.divmod(numbers, min(self.labellings.size, MAX_NUMBERED))
        return self.labellings.at(first), self.labellings.at(second)

    def drawn(self, count: int, random_seed: int) -> LabellingPairs:
        both = self.labellings.drawn(2 * count, random_seed)
        return both[:count], both[count:]


@lru_cache(maxsize=1)
def _all_labellings(labellings: Labellings) -> np.ndarray:
    return labellings.at(np.arange(labellings.size))


def _excess_hashes(seed: np.ndarray, labellings: Labellings) -> np.ndarray:
    """Returns, for each labelling, a hash of the excesses of a seed's broken diagonals.

    A line's **excess** is its sum minus the mean sum. The hash is linear, so excesses that cancel have hashes that do.
    """
    order = len(seed)
    codes = np.array([mixed_seed(line) for line in range(2 * order)], np.uint64).reshape(2, order)
    cell_codes = sum(
        direction_codes[lines] for direction_codes, lines in zip(codes, broken_diagonals(order), strict=True)
    )
    symbol_codes = np.zeros(order, np.uint64)
    np.add.at(symbol_codes, seed, cell_codes)
    hashes = np.zeros(labellings.size, np.uint64)
    for names, code in zip(_all_labellings(labellings).T, symbol_codes, strict=True):
        hashes += names.astype(np.uint64) * code
    return np.asarray(hashes - (codes * np.uint64(order * (order - 1) // 2)).sum())


class PandiagonalChoices:
    """The choices where, in each broken diagonal, n times the first seed's excess cancels the second's."""

    def __init__(self, pair: np.ndarray, labellings: Labellings) -> None:
        offered = _excess_hashes(pair[1], labellings)
        wanted = _excess_hashes(pair[0], labellings) * np.uint64(2**64 - labellings.order)
        self._labellings, self._seconds = labellings, offered.argsort(kind="stable")
        low, high = (np.searchsorted(offered[self._seconds], wanted, side) for side in ("left", "right"))
        self._firsts = np.flatnonzero(high > low)
        self._ends, self._highs = np.cumsum((high - low)[self._firsts]), high[self._firsts]
        self.size = int((high - low).sum())

    def at(self, numbers: np.ndarray) -> LabellingPairs:
        groups = np.searchsorted(self._ends, numbers, "right")
        seconds = self._seconds[self._highs[groups] - (self._ends[groups] - numbers)]
        return self._labellings.at(self._firsts[groups]), self._labellings.at(seconds)


Choices = EveryChoice | PandiagonalChoices


def relabelled(pair: np.ndarray, choices: Choices, random_seed: int) -> np.ndarray:
    """Returns a pair under one of some choices: a different one for each random seed, until they run out."""
    if isinstance(choices, EveryChoice) and choices.size >= MAX_NUMBERED:
        [first], [second] = choices.drawn(1, mixed_seed(random_seed))
    else:
        [first], [second] = choices.at(shuffled(np.array([random_seed % choices.size]), choices.size))
    return np.array([first[pair[0]], second[pair[1]]], np.int64)


def choices_of(pair: np.ndarray, wanted: Wanted) -> Choices | None:
    """Returns the choices that make the wanted squares from a normalized pair, or None if symmetry rules them out.

    A square is associative exactly when both seeds are centrally symmetric and both labellings are symmetric.
    """
    order = pair.shape[1]
    if wanted.associative and (pair + half_turn(pair) != order - 1).any():
        return None
    labellings = Labellings(order, symmetric=wanted.associative)
    if not wanted.pandiagonal or KINDS["pandiagonal"].holds(pair).all():
        return EveryChoice(labellings)
    if labellings.size > _MAX_LABELLINGS_TO_MATCH:
        raise TooManyLabellings(f"a pair of order {order} has too many labellings to search for pandiagonal squares")
    return PandiagonalChoices(pair, labellings)
