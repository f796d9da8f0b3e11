"""Searches of any size, as a series of kernel calls that each take about a second at most."""

from collections.abc import Iterator

import numpy as np

from ..board import EMPTY, split
from ..sampling import rough_count
from ..vectors import VECTOR_BYTES
from .cells import is_viable
from .rows import GAVE_UP, search
from .workspace import new_workspace

FUEL = 300_000_000  # steps in one kernel call
COUNTED_AT_ONCE = 8_000_000  # about a quarter of what that fuel counts
LISTED_AT_ONCE = 100_000  # the buffer has room for four times as many, since sizes are only estimated


def small_prefixes(square: np.ndarray, most: int, tries: int = 32) -> Iterator[tuple[np.ndarray, int]]:
    """Splits a search into prefixes of roughly `most` seeds or fewer. Gives each with its rough count."""
    used = np.empty(2 * len(square) + 2, np.int64)
    waiting = [square]
    while waiting:
        prefix = waiting.pop()
        if is_viable(prefix, used):
            size = rough_count(prefix, tries)
            if size <= most or EMPTY not in prefix:
                yield prefix, size
            else:
                waiting.extend(split(prefix)[::-1])


def _search_in_steps(square: np.ndarray, most: int, out: np.ndarray) -> Iterator[int]:
    workspace = new_workspace()

    def steps(start: np.ndarray) -> Iterator[int]:
        for prefix, _ in small_prefixes(start, most):
            found = search(workspace, prefix.copy(), FUEL, out)
            yield max(found, 0)
            if found == GAVE_UP:
                for child in split(prefix):
                    yield from steps(child)

    return steps(square)


def count_in_steps(square: np.ndarray) -> Iterator[int]:
    """Numbers that add up to the completions of a partial square. The caller may stop between any two."""
    return _search_in_steps(square, COUNTED_AT_ONCE, np.empty(0, np.int8))


def list_in_steps(square: np.ndarray) -> Iterator[np.ndarray]:
    """The completions of a partial square in the search order, as arrays of shape (k, n, n); k may be 0."""
    out = np.empty(4 * LISTED_AT_ONCE * square.size + VECTOR_BYTES, np.int8)
    for found in _search_in_steps(square, LISTED_AT_ONCE, out):
        yield out[: found * square.size].reshape(found, *square.shape).copy()
