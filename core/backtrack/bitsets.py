"""The last rows of a search, once each has at most 128 candidates.

A state is two vectors, which hold the low and high words of a bitset of open candidates for each row. Each row has
one lane of them. A level's states wait in a queue and advance together, first to last and almost without branches.
Choosing a candidate leaves only its own bit in its lane, so a finished state spells its seed.

Turns finished states into the cells of seeds, in the search sequence.
"""

import numpy as np

from ..compiler.bits import append_bits, as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline
from ..compiler.simd import and_not, copy_16_bytes, least, load, popcounts, splat, store, zero_lanes
from .workspace import CANDIDATE_BITS, CANDIDATES, LANES, QUEUE, STATE, SYMBOL_BITS, SYMBOLS, Workspace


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
            key = (
                (key << CANDIDATE_BITS)
                + lowest_bit(states[unsigned(word)])
                + (lowest_bit(states[unsigned(word + LANES)]) & 63)
            )
        while place and keys[unsigned(place - 1)] > key:
            keys[unsigned(place)] = keys[unsigned(place - 1)]
            place -= 1
        keys[unsigned(place)] = key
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
            row = w.placed[r] if r < depth else w.pool[unsigned(begin + i)]
            for column in range(n):
                w.spelled[unsigned((r * CANDIDATES + i) * SYMBOLS + column)] = symbol_in(row, column)
    for key in w.keys[:found]:
        for r in range(n):
            candidate = (key >> min(CANDIDATE_BITS * (n - 1 - r), 63)) & (CANDIDATES - 1)  # 0 for a placed row
            copy_16_bytes(out, cell, w.spelled, (r * CANDIDATES + candidate) * SYMBOLS)
            cell += n


# A pick is one choice of a candidate, packed into a word. From the high bits down it holds the lanes that are then
# done, the state's number, the lane and the candidate. The last two together index the table of rivals.
_STATE_SHIFT, _DONE_SHIFT = 10, 20
_RIVALS = (1 << _STATE_SHIFT) - 1
_SORTED_ROWS = 4  # for its last rows, a listing too takes the shortest list first, and then sorts


@inline
def _state_of(pick: int) -> int:
    """Returns the number of the state that a pick applies to."""
    return (pick & ((1 << _DONE_SHIFT) - 1)) >> _STATE_SHIFT


@inline
def _size_of(bounds: np.ndarray, lists: int, lane: int) -> int:
    """Returns the number of candidates in a lane. A list that is too long gets none: the other rows force its row."""
    size = bounds[lane + 1] - bounds[lane] if lane < lists else 0
    return size if size <= CANDIDATES else 0


@helper
def _find_rivals(w: Workspace, n: int, depth: int) -> None:
    """Finds the candidates that each candidate rules out, its rivals, and opens every candidate in the first state."""
    bounds = w.bounds[depth]
    for entry in range(2 * n * SYMBOLS):
        store(w.holders, entry * LANES, splat(w.holders, 0))
    w.dones[0, 0] = 0
    for lane in range(LANES):
        spare = _size_of(bounds, n - depth, lane) == 0
        w.states[0, lane], w.states[0, LANES + lane] = spare, 0  # a spare lane never runs out
        w.dones[0, 0] |= spare << lane
        for i in range(_size_of(bounds, n - depth, lane)):
            row, word, bit = w.pool[unsigned(bounds[lane] + i)], (i >> 6) * LANES + lane, 1 << (i & 63)
            w.states[0, unsigned(word)] |= bit
            for column in range(n):
                w.holders[unsigned((column * SYMBOLS + symbol_in(row, column)) * STATE + word)] |= bit
    for lane in range(LANES):
        for i in range(_size_of(bounds, n - depth, lane)):
            row, low, high = w.pool[unsigned(bounds[lane] + i)], splat(w.rivals, 0), splat(w.rivals, 0)
            for column in range(n):
                holders = (column * SYMBOLS + symbol_in(row, column)) * STATE
                low, high = low | load(w.holders, holders), high | load(w.holders, holders + LANES)
            rivals = (lane * CANDIDATES + i) * STATE
            store(w.rivals, rivals, low)
            store(w.rivals, rivals + LANES, high)
            w.rivals[unsigned(rivals + lane)] = w.rivals[unsigned(rivals + LANES + lane)] = -1
            w.rivals[unsigned(rivals + (i >> 6) * LANES + lane)] ^= 1 << (i & 63)


@inline
def _choose_lanes(states: np.ndarray, dones: np.ndarray, size: int, ranks: np.ndarray, chosen: np.ndarray) -> None:
    """Finds the lane of each state that has the fewest candidates, among those not yet done."""
    for state in range(size):
        sizes = popcounts(load(states, state * STATE)) + popcounts(load(states, state * STATE + LANES))
        chosen[unsigned(state)] = least(sizes * splat(states, LANES) + load(ranks, dones[unsigned(state)] * LANES)) & (
            LANES - 1
        )


@inline
def _pick(
    states: np.ndarray, dones: np.ndarray, chosen: np.ndarray, state: int, size: int, picks: np.ndarray
) -> tuple[int, int]:
    """Lists the states' open candidates until a queue is full. Returns the next state and the picks made."""
    made = 0
    while state < size and made <= QUEUE - CANDIDATES:
        lane = chosen[unsigned(state)]
        first = (
            ((dones[unsigned(state)] | (1 << lane)) << _DONE_SHIFT) | (state << _STATE_SHIFT) | (lane << CANDIDATE_BITS)
        )
        made = append_bits(picks, made, first, states[unsigned(state * STATE + lane)], 3)
        made = append_bits(picks, made, first + 64, states[unsigned(state * STATE + LANES + lane)], 3)
        state += 1
    return state, made


@inline
def _advance(
    states: np.ndarray,
    rivals: np.ndarray,
    picks: np.ndarray,
    made: int,
    children: np.ndarray,
    dones: np.ndarray,
) -> int:
    """Applies each pick to its state, and keeps the children in which every row has a candidate. Returns how many."""
    alive = 0
    for k in range(made):
        pick = picks[unsigned(k)]
        state, ruled_out = _state_of(pick) * STATE, (pick & _RIVALS) * STATE
        low = and_not(load(states, state), load(rivals, ruled_out))
        high = and_not(load(states, state + LANES), load(rivals, ruled_out + LANES))
        store(children, alive * STATE, low)
        store(children, alive * STATE + LANES, high)
        dones[unsigned(alive)] = pick >> _DONE_SHIFT
        alive += zero_lanes(low | high) == 0
    return alive


@inline
def _count_last_two_rows(states: np.ndarray, rivals: np.ndarray, picks: np.ndarray, made: int) -> int:
    """Returns the seeds of picks that leave two rows open. Each candidate left for one of them forces the other."""
    total = 0
    for k in range(made):
        pick = picks[unsigned(k)]
        lane = lowest_bit(~(pick >> _DONE_SHIFT))
        state, ruled_out = _state_of(pick) * STATE + lane, (pick & _RIVALS) * STATE + lane
        total += popcount(states[unsigned(state)] & ~rivals[unsigned(ruled_out)])
        total += popcount(states[unsigned(state + LANES)] & ~rivals[unsigned(ruled_out + LANES)])
    return total


@helper
def _descend(w: Workspace, lanes: int, level: int, size: int, listing: bool, found: int) -> int:
    """Searches on from the states of one level, and returns `found` plus the number of their seeds."""
    states, dones, chosen = w.states[level], w.dones[level], w.chosen[level]
    rows_left = lanes - level
    if rows_left == 1:
        return insert_keys(w, lanes, states, size, found) if listing else found + size
    if listing and rows_left > _SORTED_ROWS:
        chosen[:size] = level
    else:
        _choose_lanes(states, dones, size, w.ranks, chosen)
    state = 0
    while state < size and w.fuel[0] >= 0:
        state, made = _pick(states, dones, chosen, state, size, w.picks)
        w.fuel[0] -= 2 * made
        if rows_left == 3 and not listing:
            found += _count_last_two_rows(states, w.rivals, w.picks, made)
        else:
            alive = _advance(states, w.rivals, w.picks, made, w.states[level + 1], w.dones[level + 1])
            found = _descend(w, lanes, level + 1, alive, listing, found)
    return found


@helper
def search_bitsets(w: Workspace, n: int, depth: int, listing: bool, out: np.ndarray) -> None:
    """Finishes the search from the lists of one depth. It adds to `w.found`, and with `listing` appends to `out`."""
    _find_rivals(w, n, depth)
    w.fuel[0] -= n * (w.bounds[depth, n - depth] - w.bounds[depth, 0])
    found = _descend(w, n - depth, as_int64(0), as_int64(1), listing, as_int64(0))
    if listing and found:
        write_seeds(w, n, depth, found, out)
    w.found[0] += found
