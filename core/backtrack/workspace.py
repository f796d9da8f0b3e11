"""The buffers of one search. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from ..compiler.simd import aligned
from ..squares.board import MAX_SEARCH_ORDER

LANES = 8  # rows that one vector of bitsets covers
CANDIDATE_BITS = 7
CANDIDATES = 1 << CANDIDATE_BITS  # the most candidates that the bitset of one row covers
STATE = 2 * LANES  # words in one state
QUEUE = 256  # states of one level in hand at once: more would crowd the cache
SYMBOL_BITS = 4  # a candidate row packs its symbols into one word
SYMBOLS = 1 << SYMBOL_BITS
MAX_LISTED = 400_000  # seeds in one kernel call
POOL = 1 << 16  # an order-9 filling needs a quarter of this; a search that needs more is split


class Workspace(NamedTuple):
    """The arrays that the search kernel works in, since a kernel allocates nothing."""

    fuel: np.ndarray  # [0]: the steps left; below zero, the search has given up
    found: np.ndarray  # [0]: the seeds found so far
    used: np.ndarray  # [line]: the symbols in each row, then each column, then the two diagonals
    pool: np.ndarray  # the lists of candidate rows
    bounds: np.ndarray  # [depth, k]: where the k-th list of that depth starts in the pool
    placed: np.ndarray  # [depth]: the candidate chosen from a list
    holders: np.ndarray  # a state for each column and symbol: the candidates that have it there
    rivals: np.ndarray  # a state for each lane and candidate: the candidates that it rules out
    states: np.ndarray  # [level]: its queue of states
    dones: np.ndarray  # [level, state]: a bit for each lane whose candidate is chosen
    chosen: np.ndarray  # [level, state]: the lane to choose a candidate in next
    ranks: np.ndarray  # [dones, lane]: the lane's number, plus enough to put it last if it is done
    picks: np.ndarray  # the choices of a candidate that are about to be applied
    keys: np.ndarray  # the seeds found and not yet written, each as its candidates
    spelled: np.ndarray  # for each row and candidate: its symbols, a byte each


_RANKS = np.arange(LANES) + ((np.arange(1 << LANES)[:, None] >> np.arange(LANES)) & 1) * LANES * CANDIDATES


def new_workspace() -> Workspace:
    """Returns buffers that serve a search of any order up to MAX_SEARCH_ORDER."""
    rows = MAX_SEARCH_ORDER + 1
    return Workspace(
        fuel=np.zeros(1, np.int64),
        found=np.zeros(1, np.int64),
        used=np.zeros(2 * rows, np.int64),
        pool=np.empty(POOL, np.int64),
        bounds=np.zeros((rows, rows), np.int64),
        placed=np.zeros(rows, np.int64),
        holders=aligned(rows * SYMBOLS * STATE, np.int64),
        rivals=aligned(LANES * CANDIDATES * STATE, np.int64),
        states=aligned((LANES, QUEUE * STATE), np.int64),
        dones=np.zeros((LANES, QUEUE), np.int64),
        chosen=np.zeros((LANES, QUEUE), np.int64),
        ranks=_RANKS,
        picks=np.zeros(2 * QUEUE, np.int64),
        keys=np.empty(MAX_LISTED, np.int64),
        spelled=aligned(rows * CANDIDATES * SYMBOLS, np.int8),
    )
