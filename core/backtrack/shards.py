"""Splits a count into shards: weighted prefixes of one depth."""

import numpy as np

from ..errors import InputError
from ..squares.board import branch, open_cells
from .sampling import rough_count

FEWEST = 128  # enough to share out among workers, sites and parts
MOST = 100_000  # few enough for each worker to hold
SEEDS_IN_A_SHARD = 50_000_000  # about a second
MOST_AT_A_CHOSEN_DEPTH = 5_000_000


def prefix_shards(starts: np.ndarray, weights: np.ndarray, depth: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Fills `depth` more cells of each start. Without a depth, fills as many as suit the size of the search."""
    if len(starts) == 0:
        return starts, weights
    wanted = min(max(FEWEST, len(starts) * rough_count(starts[0], 256) // SEEDS_IN_A_SHARD), MOST)
    for cell in open_cells(starts[0])[:depth]:
        if depth is None and len(starts) >= wanted:
            break
        starts, parents = branch(starts, cell)
        weights = weights[parents]
        if len(starts) > MOST_AT_A_CHOSEN_DEPTH:
            raise InputError(f"depth {depth} makes over {MOST_AT_A_CHOSEN_DEPTH:,} shards: choose a smaller one")
    return starts, weights
