"""The buffers of one search. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from ..compiler.simd import aligned
from ..squares.board import MAX_SEARCH_ORDER

MAX_LINES = MAX_SEARCH_ORDER + 1  # the rows, or the columns, that the buffers have room for
LANES = 8  # rows that one vector of bitsets covers
CANDIDATE_BITS = 7
CANDIDATES = 1 << CANDIDATE_BITS  # the most candidates that the bitset of one row covers
NODE_WORDS = 2 * LANES  # words in one node
QUEUE_SIZE = 384  # the most nodes queued at one level; more would overflow the CPU cache
SYMBOL_BITS = 4  # a candidate row packs its symbols into one word
SYMBOLS = 1 << SYMBOL_BITS
MAX_LISTED = 400_000  # seeds in one kernel call
POOL_SIZE = 1 << 16  # an order-9 filling needs a quarter of this; a search that needs more is split
_TIE_BREAKS = np.arange(LANES) + ((np.arange(1 << LANES)[:, None] >> np.arange(LANES)) & 1) * LANES * CANDIDATES


class Workspace(NamedTuple):
    """The arrays that the search kernel works in, since a kernel allocates nothing."""

    budget: np.ndarray  # [0]: the work budget, in steps; below zero, the search has given up
    found: np.ndarray  # [0]: the seeds found so far
    used: np.ndarray  # [line]: the symbols in each row, then each column, then the two diagonals
    pool: np.ndarray  # the lists of candidate rows
    bounds: np.ndarray  # [depth, k]: where the k-th list of that depth starts in the pool
    placed: np.ndarray  # [depth]: the candidate chosen from a list
    by_symbol: np.ndarray  # a node for each column and symbol: the candidates with that symbol in that column
    conflicts: np.ndarray  # a node for each lane and candidate: the candidates that it rules out
    nodes: np.ndarray  # [level]: its queue of nodes
    done_masks: np.ndarray  # [level, node]: a bit for each lane whose candidate is chosen
    chosen: np.ndarray  # [level, node]: the lane to choose a candidate in next
    tie_breaks: np.ndarray  # [done_masks, lane]: the lane's index, plus a penalty if it is done
    picks: np.ndarray  # the picks that are about to be applied; see `bitsets`
    keys: np.ndarray  # the seeds found and not yet written, each as its candidates' indices
    unpacked: np.ndarray  # for each row and candidate: its symbols, a byte each


def new_workspace() -> Workspace:
    """Returns the buffers for a search of any order up to MAX_SEARCH_ORDER."""
    rows = MAX_LINES
    return Workspace(
        budget=np.zeros(1, np.int64),
        found=np.zeros(1, np.int64),
        used=np.zeros(2 * rows, np.int64),
        pool=np.empty(POOL_SIZE, np.int64),
        bounds=np.zeros((rows, rows), np.int64),
        placed=np.zeros(rows, np.int64),
        by_symbol=aligned(rows * SYMBOLS * NODE_WORDS, np.int64),
        conflicts=aligned(LANES * CANDIDATES * NODE_WORDS, np.int64),
        nodes=aligned((LANES, QUEUE_SIZE * NODE_WORDS), np.int64),
        done_masks=np.zeros((LANES, QUEUE_SIZE), np.int64),
        chosen=np.zeros((LANES, QUEUE_SIZE), np.int64),
        tie_breaks=_TIE_BREAKS,
        picks=np.zeros(2 * QUEUE_SIZE, np.int64),
        keys=np.empty(MAX_LISTED, np.int64),
        unpacked=aligned(rows * CANDIDATES * SYMBOLS, np.int8),
    )
