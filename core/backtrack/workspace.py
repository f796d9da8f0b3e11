"""The buffers of one search. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from ..board import MAX_SEARCH_ORDER
from ..vectors import aligned

LANES = 8  # rows that one vector of bitsets covers
WORD = 64  # candidates that one bitset covers
QUEUE = 256  # states of one level in hand at once: a few levels fit the first-level cache
SYMBOL_BITS = 4  # a candidate row packs its symbols into one word
SYMBOLS = 1 << SYMBOL_BITS
POOL = 1 << 16  # an order-9 filling needs a quarter of this; a search that needs more is split


class Workspace(NamedTuple):
    fuel: np.ndarray  # [0]: the steps left; below zero, the search has given up
    found: np.ndarray  # [0]: the seeds found so far
    used: np.ndarray  # [line]: the symbols in each row, then each column, then the two diagonals
    pool: np.ndarray  # the lists of candidate rows
    bounds: np.ndarray  # [depth, k]: where the k-th list of that depth starts in the pool
    placed: np.ndarray  # [depth]: the candidate chosen from a list
    lists: np.ndarray  # [lane]: the list that a lane stands for
    holders: np.ndarray  # [column, symbol, lane]: the candidates with that symbol in that column
    rivals: np.ndarray  # [lane, candidate, lane]: the candidates that choosing this one rules out
    states: np.ndarray  # [level, state, lane]: the candidates still open
    picks: np.ndarray  # state * WORD + candidate, for each child of a level
    spelled: np.ndarray  # [row, candidate]: its symbols, a byte each


def new_workspace() -> Workspace:
    rows = MAX_SEARCH_ORDER + 1
    return Workspace(
        fuel=np.zeros(1, np.int64),
        found=np.zeros(1, np.int64),
        used=np.zeros(2 * rows, np.int64),
        pool=np.empty(POOL, np.int64),
        bounds=np.zeros((rows, rows), np.int64),
        placed=np.zeros(rows, np.int64),
        lists=np.zeros(LANES, np.int64),
        holders=aligned((rows, SYMBOLS, LANES), np.int64),
        rivals=aligned((LANES, WORD, LANES), np.int64),
        states=aligned((LANES + 1, QUEUE, LANES), np.int64),
        picks=np.zeros(QUEUE + WORD, np.int32),
        spelled=aligned((rows, WORD, SYMBOLS), np.int8),
    )
