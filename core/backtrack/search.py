"""Runs a search of any size as a series of kernel calls of about a second at most, and splits a count into shards.

The shards of a count are all the prefixes of one depth, each with a weight.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..compiler.bits import popcount, unsigned
from ..compiler.jit import kernel
from ..errors import InputError
from ..squares.board import EMPTY, Cell, branch, open_cells, split
from .cells import allowed, is_viable, mark_symbols, toggle
from .rows import GAVE_UP, search
from .sampling import rough_count
from .workspace import MAX_LISTED, SYMBOLS, Workspace, new_workspace

BUDGET = 600_000_000  # steps in one kernel call
MAX_COUNTED_PER_CALL = 30_000_000  # about a quarter of what that budget can count
MAX_LISTED_PER_CALL = MAX_LISTED // 4  # leaves a margin, since sizes are only estimated

# These constants define stored units, so never retune them.
MIN_SHARDS = 128  # enough to divide among workers, sites and parts
MAX_SHARDS = 100_000  # few enough for each worker to hold
SEEDS_PER_SHARD = 50_000_000  # about a second

MAX_SHARDS_AT_DEPTH = 5_000_000
_LOOKAHEADS = (8, 16, 32)  # a large search exceeds the limit within a few cells, and a shallow count finds that sooner


def small_prefixes(square: np.ndarray, max_seeds: int, tries: int) -> Iterator[tuple[np.ndarray, int]]:
    """Splits a search into prefixes of roughly `max_seeds` seeds or fewer, and yields each with its rough count."""
    used = np.empty(2 * len(square) + 2, np.int64)
    stack = [square]
    while stack:
        prefix = stack.pop()
        if is_viable(prefix, used):
            size = rough_count(prefix, tries)
            if size <= max_seeds or EMPTY not in prefix:
                yield prefix, size
            else:
                stack.extend(split(prefix)[::-1])


def _search_in_steps(square: np.ndarray, w: Workspace, out: np.ndarray, *, listing: bool) -> Iterator[int]:
    """Yields the number of seeds that each kernel call finds. A prefix on which the kernel gives up is split."""
    for prefix, _ in small_prefixes(square, MAX_LISTED_PER_CALL if listing else MAX_COUNTED_PER_CALL, tries=64):
        found = search(w, prefix.copy(), BUDGET, listing, out)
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
    out = np.empty(MAX_LISTED * order**2 + SYMBOLS, np.int8)
    for prefix in prefixes:
        for found in _search_in_steps(prefix, workspace, out, listing=True):
            yield out[: found * order**2].reshape(found, order, order)


@kernel
def _exceeds_limit(starts: np.ndarray, cells: np.ndarray, limit: int, used: np.ndarray, levels: np.ndarray) -> bool:
    """Counts the prefixes of each depth without storing them, and returns whether some depth has over `limit`.

    Args:
        starts: The partial squares to extend, int8 of shape (k, n, n).
        cells: The row and column of each cell to fill, in order, of shape (depth, 2).
        limit: The most prefixes that one depth may have.
        used: Scratch space for the lines' bit masks, int64 of shape (2n + 2,).
        levels: Zeroed scratch space, int64 of shape (3, depth).
    """
    n, counts, untried, placed = starts.shape[1], levels[0], levels[1], levels[2]
    for i in range(len(starts)):
        mark_symbols(starts[i], used)
        level = 0
        while level >= 0:
            symbols = allowed(used, n, cells[unsigned(level), 0], cells[unsigned(level), 1])
            counts[unsigned(level)] += popcount(symbols)
            if counts[unsigned(level)] > limit:
                return True
            untried[unsigned(level)], placed[unsigned(level)] = (symbols if level + 1 < len(cells) else 0), 0
            while level >= 0:  # backtracks to the last cell with an untried symbol, and places that symbol
                bit = untried[unsigned(level)] & -untried[unsigned(level)]
                toggle(used, n, cells[unsigned(level), 0], cells[unsigned(level), 1], placed[unsigned(level)] ^ bit)
                if bit:
                    untried[unsigned(level)] ^= bit
                    placed[unsigned(level)] = bit
                    level += 1
                    break
                level -= 1
    return False


def _makes_too_many(starts: np.ndarray, cells: list[Cell]) -> bool:
    """Returns whether filling these cells one by one ever gives more than MAX_SHARDS_AT_DEPTH prefixes."""
    order, starts = starts.shape[1], np.ascontiguousarray(starts, np.int8)
    if not cells or len(starts) * order ** len(cells) <= MAX_SHARDS_AT_DEPTH:
        return False
    used = np.empty(2 * order + 2, np.int64)
    return any(
        _exceeds_limit(starts, np.array(cells[:depth]), MAX_SHARDS_AT_DEPTH, used, np.zeros((3, depth), np.int64))
        for depth in [*(depth for depth in _LOOKAHEADS if depth < len(cells)), len(cells)]
    )


def prefix_shards(starts: np.ndarray, weights: np.ndarray, depth: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Fills `depth` more cells of each start in every way, and returns those prefixes with their starts' weights.

    Without a depth, it fills as many cells as suit the size of the search. It raises InputError, before it builds any
    prefix, if this depth or a smaller one has more than MAX_SHARDS_AT_DEPTH of them.
    """
    if len(starts) == 0:
        return starts, weights
    cells, enough = open_cells(starts[0])[:depth], None
    if depth is None:
        enough = min(max(MIN_SHARDS, len(starts) * rough_count(starts[0], 256) // SEEDS_PER_SHARD), MAX_SHARDS)
    elif _makes_too_many(starts, cells):
        raise InputError(f"`depth` {depth} makes over {MAX_SHARDS_AT_DEPTH:,} shards: choose a smaller one")
    for cell in cells:
        if enough is not None and len(starts) >= enough:
            break
        starts, parents = branch(starts, cell)
        weights = weights[parents]
    return starts, weights
