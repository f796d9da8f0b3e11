"""The last rows of a search, once each has at most 64 candidates.

A state is one vector with a bitset of open candidates for each row. A level's states wait in a queue
and advance together, in order and almost without branches. Choosing a candidate leaves only its own
bit in its lane, so a finished state spells its seed.
"""

import numpy as np

from ..bits import at, lowest_bit, popcount
from ..jit import helper, inline
from ..vectors import VECTOR_BYTES, and_not, load, store, zero_lanes, zeros
from .workspace import LANES, QUEUE, SYMBOL_BITS, SYMBOLS, WORD, Workspace


@inline
def _symbol(row: int, column: int) -> int:
    return row >> SYMBOL_BITS * column & SYMBOLS - 1


@helper
def _order_lanes(w: Workspace, depth: int, lanes: int, shortest_first: bool) -> None:
    bounds = w.bounds[depth]
    for k in range(lanes):
        lane, size = k, bounds[k + 1] - bounds[k]
        while shortest_first and lane and bounds[w.lists[lane - 1] + 1] - bounds[w.lists[lane - 1]] > size:
            w.lists[lane] = w.lists[lane - 1]
            lane -= 1
        w.lists[lane] = k


@helper
def _find_rivals(w: Workspace, n: int, depth: int, lanes: int) -> None:
    """Fills the table of rivals, and opens every candidate in the first state."""
    for entry in range(n * SYMBOLS):
        store(w.holders, entry * LANES, zeros(w.holders))
    for lane in range(LANES):
        w.states[0, 0, lane] = -1
    for lane in range(lanes - 1, -1, -1):  # backwards, since only later rows need ruling out
        begin, end = w.bounds[depth, w.lists[lane]], w.bounds[depth, w.lists[lane] + 1]
        for i in range(end - begin):
            row, rivals = w.pool[at(begin + i)], zeros(w.rivals)
            for column in range(n):
                rivals = rivals | load(w.holders, (column * SYMBOLS + _symbol(row, column)) * LANES)
            store(w.rivals, (lane * WORD + i) * LANES, rivals)
            w.rivals[at(lane), at(i), at(lane)] = ~(1 << i)
        for i in range(end - begin if lane else 0):
            row = w.pool[at(begin + i)]
            for column in range(n):
                w.holders[at(column), at(_symbol(row, column)), at(lane)] |= 1 << i
        w.states[0, 0, lane] = ~(-2 << end - begin - 1)


@inline
def _pick(states: np.ndarray, lane: int, state: int, size: int, picks: np.ndarray) -> tuple[int, int]:
    """Lists the open candidates of states until a queue is full. Returns the next state and the picks made."""
    made = 0
    while state < size:
        word = states[at(state), at(lane)]
        end = made + popcount(word)
        if end > QUEUE:
            break
        while True:  # four at a time, needed or not, so that this branch is easy to predict
            for k in range(4):
                picks[at(made + k)] = state * WORD + lowest_bit(word)
                word &= word - 1
            made += 4
            if word == 0:
                break
        state, made = state + 1, end
    return state, made


@inline
def _advance(states: np.ndarray, rivals: np.ndarray, picks: np.ndarray, made: int, children: np.ndarray) -> int:
    """Applies each pick to its state, and keeps the children in which every row has a candidate left."""
    alive = 0
    for k in range(made):
        pick = picks[at(k)]
        child = and_not(load(states, (pick >> 6) * LANES), load(rivals, (pick & WORD - 1) * LANES))
        store(children, alive * LANES, child)
        alive += zero_lanes(child) == 0
    return alive


@inline
def _count_last_row(states: np.ndarray, rivals: np.ndarray, picks: np.ndarray, made: int, last: int) -> int:
    total = 0
    for k in range(made):
        pick = picks[at(k)]
        total += popcount(states[at(pick >> 6), at(last)] & ~rivals[at(pick & WORD - 1), at(last)])
    return total


@helper
def _spell_candidates(w: Workspace, n: int, depth: int) -> None:
    for r in range(n - 1):
        begin, end = (0, 1) if r < depth else (w.bounds[depth, r - depth], w.bounds[depth, r - depth + 1])
        for i in range(end - begin):
            row = w.placed[r] if r < depth else w.pool[at(begin + i)]
            for column in range(n):
                w.spelled[at(r), at(i), at(column)] = _symbol(row, column)
    every_symbol = 0
    for symbol in range(n):
        every_symbol ^= symbol
    for column in range(n):
        w.spelled[n - 1, 0, column] = every_symbol


@helper
def _write_seeds(w: Workspace, n: int, depth: int, size: int, out: np.ndarray) -> None:
    """Writes finished states. Each store runs past its row, and the next one overwrites the excess."""
    cell = w.found[0] * n * n
    if cell + size * n * n + VECTOR_BYTES > len(out):
        w.fuel[0] = -1
        return
    states = w.states[n - 1 - depth]
    for state in range(size):
        last_row = load(w.spelled, (n - 1) * WORD * SYMBOLS)  # what each column lacks, by exclusive or
        for r in range(n - 1):
            candidate = 0 if r < depth else lowest_bit(states[at(state), at(r - depth)])
            row = load(w.spelled, (r * WORD + candidate) * SYMBOLS)
            store(out, cell + r * n, row)
            last_row = last_row ^ row
        store(out, cell + (n - 1) * n, last_row)
        cell += n * n


@helper
def _descend(w: Workspace, n: int, depth: int, lane: int, size: int, out: np.ndarray) -> int:
    lanes = n - 1 - depth
    if lane == lanes:
        if len(out):
            _write_seeds(w, n, depth, size, out)
        w.found[0] += size
        return 0
    states, rivals, children = w.states[lane], w.rivals[lane], w.states[lane + 1]
    state = 0
    while state < size and w.fuel[0] >= 0:
        state, made = _pick(states, lane, state, size, w.picks)
        w.fuel[0] -= made
        if lane == lanes - 2 and len(out) == 0:
            w.found[0] += _count_last_row(states, rivals, w.picks, made, lane + 1)
        else:
            _descend(w, n, depth, lane + 1, _advance(states, rivals, w.picks, made, children), out)
    return 0


@helper
def search_bitsets(w: Workspace, n: int, depth: int, out: np.ndarray) -> None:
    """Finishes the search from the lists of one depth."""
    lanes = n - 1 - depth
    _order_lanes(w, depth, lanes, len(out) == 0)
    _find_rivals(w, n, depth, lanes)
    if len(out):
        _spell_candidates(w, n, depth)
    w.fuel[0] -= n * (w.bounds[depth, lanes] - w.bounds[depth, 0])
    _descend(w, n, depth, np.int64(0), np.int64(1), out)
