"""Searches of any size, as a series of kernel calls that each take about a second at most."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..squares.board import EMPTY, split
from .cells import is_viable
from .rows import GAVE_UP, search
from .sampling import rough_count
from .workspace import MOST_LISTED, SYMBOLS, Workspace, new_workspace

FUEL = 300_000_000  # steps in one kernel call
COUNTED_AT_ONCE = 15_000_000  # about a quarter of what that fuel counts
LISTED_AT_ONCE = MOST_LISTED // 4  # sizes are only estimated


def small_prefixes(square: np.ndarray, most: int, tries: int) -> Iterator[tuple[np.ndarray, int]]:
    """Splits a search into prefixes of roughly `most` seeds or fewer, and yields each with its rough count."""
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


def _search_in_steps(square: np.ndarray, w: Workspace, out: np.ndarray, *, listing: bool) -> Iterator[int]:
    """Yields the number of seeds that each kernel call finds. A prefix on which the kernel gives up is split."""
    most, tries = (LISTED_AT_ONCE, 64) if listing else (COUNTED_AT_ONCE, 256)
    for prefix, _ in small_prefixes(square, most, tries):
        found = search(w, prefix.copy(), FUEL, listing, out)
        yield max(found, 0)
        if found == GAVE_UP:
            for child in split(prefix):
                yield from _search_in_steps(child, w, out, listing=listing)


def count_in_steps(square: np.ndarray) -> Iterator[int]:
    """Yields numbers that add up to the count of a partial square's completions. The caller may stop at any one."""
    return _search_in_steps(square, new_workspace(), np.empty(0, np.int8), listing=False)


def list_in_steps(prefixes: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Yields the completions of some partial squares, in the search sequence, as arrays of shape (k, n, n).

    An array may be empty, and each is overwritten by the next.
    """
    order, workspace = len(prefixes[0]) if len(prefixes) else 0, new_workspace()
    out = np.empty(MOST_LISTED * order**2 + SYMBOLS, np.int8)
    for prefix in prefixes:
        for found in _search_in_steps(prefix, workspace, out, listing=True):
            yield out[: found * order**2].reshape(found, order, order)
