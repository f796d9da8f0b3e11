"""Turns finished states into the cells of seeds, in the search sequence."""

import numpy as np

from ..compiler.bits import at, lowest_bit
from ..compiler.jit import helper, inline
from ..compiler.simd import copy_16_bytes
from .workspace import CANDIDATE_BITS, CANDIDATES, LANES, STATE, SYMBOL_BITS, SYMBOLS, Workspace


@inline
def symbol_in(row: int, column: int) -> int:
    """Returns the symbol that a packed row has in a column."""
    return (row >> (SYMBOL_BITS * column)) & (SYMBOLS - 1)


@inline
def insert_keys(w: Workspace, lanes: int, states: np.ndarray, size: int, found: int) -> int:
    """Adds a key for each finished state to the sorted keys, and returns how many keys there are now.

    A key packs the number of each row's candidate. States arrive almost sorted, so an insertion sort is fast.
    """
    keys = w.keys
    if found + size > len(keys):
        w.fuel[0] = -1
        return found
    for state in range(size):
        key, place = 0, found + state
        for word in range(state * STATE, state * STATE + lanes):
            key = (key << CANDIDATE_BITS) + lowest_bit(states[at(word)]) + (lowest_bit(states[at(word + LANES)]) & 63)
        while place and keys[at(place - 1)] > key:
            keys[at(place)] = keys[at(place - 1)]
            place -= 1
        keys[at(place)] = key
    return found + size


@helper
def write_seeds(w: Workspace, n: int, depth: int, found: int, out: np.ndarray) -> None:
    """Appends the keys' seeds to `out`. Each store runs past its row, and the next one overwrites the excess."""
    cell = w.found[0] * n * n
    if cell + found * n * n + SYMBOLS > len(out):
        w.fuel[0] = -1
        return
    for r in range(n):
        begin, end = (0, 1) if r < depth else (w.bounds[depth, r - depth], w.bounds[depth, r - depth + 1])
        for i in range(end - begin):
            row = w.placed[r] if r < depth else w.pool[at(begin + i)]
            for column in range(n):
                w.spelled[at((r * CANDIDATES + i) * SYMBOLS + column)] = symbol_in(row, column)
    for key in w.keys[:found]:
        for r in range(n):
            candidate = (key >> min(CANDIDATE_BITS * (n - 1 - r), 63)) & (CANDIDATES - 1)  # 0 for a placed row
            copy_16_bytes(out, cell, w.spelled, (r * CANDIDATES + candidate) * SYMBOLS)
            cell += n
