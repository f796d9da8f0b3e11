"""Finds a starter, as `starters.py` defines it: python -m magicseeds.core.magic.starter_search ORDER

For any two positions, the differences must take every value once. That is an exact cover, which a randomized search
with restarts solves in seconds. Taking B as the transpose of A halves the search, and works for every order but 14.
"""

import json
import sys
from collections.abc import Iterator
from itertools import combinations, count, product
from typing import NamedTuple

import numpy as np

from ..stats import shuffled
from .starters import BLANK, hole_order

_POSITION_PAIRS = list(combinations(range(4), 2))
_NO_BLANK = 4  # a tuple's category is the position of its blank, or this if it has none
_STEPS_PER_RESTART = 2000

Entries = tuple[int, ...]


class _Options(NamedTuple):
    tuples: list[list[Entries]]  # one tuple, or one and its transpose
    covers: np.ndarray  # [option, two positions and a difference]
    categories: np.ndarray  # [option, category]: how many of its tuples are in that category


def _from_zero(entries: Entries, modulus: int) -> Entries:
    """Shifts a tuple so that its first entry that is not blank becomes 0."""
    first = next(entry for entry in entries if entry != BLANK)
    return tuple(entry if entry == BLANK else (entry - first) % modulus for entry in entries)


def _groups_of_tuples(modulus: int, with_transposes: bool) -> Iterator[list[Entries]]:
    for entries in product([BLANK, 0], *[range(BLANK, modulus)] * 3):
        row, column, first, second = entries
        is_blank_on_a_diagonal = BLANK in (first, second) and column in (0, modulus // 2)
        if entries.count(BLANK) > 1 or entries != _from_zero(entries, modulus) or is_blank_on_a_diagonal:
            continue
        transposed = _from_zero((column, row, second, first), modulus) if with_transposes else entries
        if entries <= transposed:
            yield sorted({entries, transposed})


def _options(modulus: int, with_transposes: bool) -> _Options:
    groups = list(_groups_of_tuples(modulus, with_transposes))
    covers = np.zeros((len(groups), len(_POSITION_PAIRS), modulus), int)
    categories = np.zeros((len(groups), _NO_BLANK + 1), int)
    for option, group in enumerate(groups):
        for entries in group:
            categories[option, entries.index(BLANK) if BLANK in entries else _NO_BLANK] += 1
            for number, (earlier, later) in enumerate(_POSITION_PAIRS):
                if BLANK not in (entries[earlier], entries[later]):
                    covers[option, number, (entries[later] - entries[earlier]) % modulus] += 1
    valid = np.flatnonzero(covers.max(axis=(1, 2)) == 1)
    return _Options([groups[option] for option in valid], covers[valid].reshape(len(valid), -1) == 1, categories[valid])


def _cover(
    options: _Options, fitting: np.ndarray, uncovered: np.ndarray, quota: np.ndarray, steps: Iterator[int]
) -> list[Entries] | None:
    """Returns tuples that cover the remaining differences, or None. It branches on the one with the fewest options.

    Args:
        options: All the options.
        fitting: The indices of the options that are still possible, in the order in which to try them.
        uncovered: A mask of the differences that are still to be covered.
        quota: How many more tuples each category may have.
        steps: A counter of this restart's steps.
    """
    if not uncovered.any():
        return []
    fitting = fitting[(options.categories[fitting] <= quota).all(axis=1)]
    covers = options.covers[fitting]
    rarest = np.flatnonzero(uncovered)[covers[:, uncovered].sum(axis=0).argmin()]
    for option in fitting[covers[:, rarest]]:
        if next(steps) >= _STEPS_PER_RESTART:
            break
        taken = options.covers[option]
        others = fitting[~covers[:, taken].any(axis=1)]
        rest = _cover(options, others, uncovered & ~taken, quota - options.categories[option], steps)
        if rest is not None:
            return options.tuples[option] + rest
    return None


def find_starter(order: int) -> list[Entries]:
    """Returns a starter of an order. It never returns for an order that has none."""
    hole = hole_order(order)
    modulus = order - hole
    options = _options(modulus, with_transposes=order != 14)
    size, items = options.covers.shape
    quota = np.array([hole, hole, hole, hole, modulus - 2 * hole])
    restarts = (shuffled(np.arange(size), size, restart) for restart in count())
    found = (_cover(options, sequence, np.ones(items, bool), quota, count()) for sequence in restarts)
    return sorted(next(starter for starter in found if starter))


if __name__ == "__main__":
    print(json.dumps({"starter": find_starter(int(sys.argv[1]))}))
