"""Splits a count into shards: weighted prefixes of one depth."""

import numpy as np

from ..compiler.bits import at, popcount
from ..compiler.jit import kernel
from ..errors import InputError
from ..squares.board import Cell, branch, open_cells
from .cells import allowed, mark_symbols, toggle
from .sampling import rough_count

FEWEST = 128  # enough to share out among workers, sites and parts
MOST = 100_000  # few enough for each worker to hold
SEEDS_IN_A_SHARD = 50_000_000  # about a second
MOST_AT_A_CHOSEN_DEPTH = 5_000_000

_LOOKAHEADS = (8, 16, 32)  # a large search passes the limit within a few cells, and a shallow count finds that sooner


@kernel
def _passes_limit(starts: np.ndarray, cells: np.ndarray, limit: int, used: np.ndarray, levels: np.ndarray) -> bool:
    """Counts the prefixes of each depth without keeping them, and returns True once a depth has more than `limit`."""
    n, counts, untried, placed = starts.shape[1], levels[0], levels[1], levels[2]
    for i in range(len(starts)):
        mark_symbols(starts[i], used)
        level = 0
        while level >= 0:
            symbols = allowed(used, n, cells[at(level), 0], cells[at(level), 1])
            counts[at(level)] += popcount(symbols)
            if counts[at(level)] > limit:
                return True
            untried[at(level)], placed[at(level)] = (symbols if level + 1 < len(cells) else 0), 0
            while level >= 0:  # goes back to the last cell that has a symbol left to try, and puts that one in
                bit = untried[at(level)] & -untried[at(level)]
                toggle(used, n, cells[at(level), 0], cells[at(level), 1], placed[at(level)] ^ bit)
                if bit:
                    untried[at(level)] ^= bit
                    placed[at(level)] = bit
                    level += 1
                    break
                level -= 1
    return False


def _makes_too_many(starts: np.ndarray, cells: list[Cell]) -> bool:
    """Tells whether filling these cells one by one ever gives more than MOST_AT_A_CHOSEN_DEPTH prefixes."""
    order, starts = starts.shape[1], np.ascontiguousarray(starts, np.int8)
    if not cells or len(starts) * order ** len(cells) <= MOST_AT_A_CHOSEN_DEPTH:
        return False
    used = np.empty(2 * order + 2, np.int64)
    return any(
        _passes_limit(starts, np.array(cells[:depth]), MOST_AT_A_CHOSEN_DEPTH, used, np.zeros((3, depth), np.int64))
        for depth in [*(depth for depth in _LOOKAHEADS if depth < len(cells)), len(cells)]
    )


def prefix_shards(starts: np.ndarray, weights: np.ndarray, depth: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Fills `depth` more cells of each start in every way, and returns those prefixes with their starts' weights.

    Without a depth, it fills as many cells as suit the size of the search. It raises InputError, before it builds any
    prefix, if this depth or a smaller one has more than MOST_AT_A_CHOSEN_DEPTH of them.
    """
    if len(starts) == 0:
        return starts, weights
    cells, enough = open_cells(starts[0])[:depth], None
    if depth is None:
        enough = min(max(FEWEST, len(starts) * rough_count(starts[0], 256) // SEEDS_IN_A_SHARD), MOST)
    elif _makes_too_many(starts, cells):
        raise InputError(f"`depth` {depth} makes over {MOST_AT_A_CHOSEN_DEPTH:,} shards: choose a smaller one")
    for cell in cells:
        if enough is not None and len(starts) >= enough:
            break
        starts, parents = branch(starts, cell)
        weights = weights[parents]
    return starts, weights
