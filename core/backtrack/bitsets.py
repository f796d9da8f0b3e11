"""Searches the last rows with bitsets, once each row has at most 128 candidates.

A **node** of the search tree is two vectors, with one lane for each open row. They hold the low and the high word of
that row's bitset of open candidates. Its **level** is the number of rows chosen here. A level's nodes wait in a queue
and advance together, in order and almost without branches. Choosing a candidate leaves only its own bit in its lane, so
a finished node identifies its seed.

An array of nodes is flat int64, with NODE_WORDS entries for each.
"""

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline, macro
from ..compiler.matches import append_sparse_matches
from ..compiler.simd import and_not, load, load_16_bytes, popcounts, reduce_min_16, splat, store, zero_lanes
from .workspace import (
    CANDIDATE_BITS,
    CANDIDATES,
    LANES,
    MAX_LINES,
    NODE_WORDS,
    QUEUE_SIZE,
    SYMBOL_BITS,
    SYMBOLS,
    Workspace,
)

# A pick is one choice of a candidate, packed into a word. From the high bits down it holds the lanes that are then
# done, the node's index, the lane and the candidate. The last two together index the table of conflicts.
_NODE_SHIFT, _DONE_SHIFT = 10, 20
_CONFLICT_INDEX_MASK = (1 << _NODE_SHIFT) - 1
_SORTED_ROWS = 4  # in this many last rows a listing also takes the shortest list first, and sorts afterwards


@inline
def _symbol_in(row: int, column: int) -> int:
    """Returns the symbol that a packed row has in a column."""
    return (row >> (SYMBOL_BITS * column)) & (SYMBOLS - 1)


@inline
def _node_of(pick: int) -> int:
    """Returns the index of the node that a pick applies to."""
    return (pick & ((1 << _DONE_SHIFT) - 1)) >> _NODE_SHIFT


@inline
def _size_of(bounds: np.ndarray, lists: int, lane: int) -> int:
    """Returns the number of candidates in a lane. It is 0 for an oversized list, whose row the others force.

    Args:
        bounds: Where each list starts in the pool, and where the last one ends.
        lists: The number of lists.
        lane: The list's index. It may be `lists` or more, for an unused lane.
    """
    size = bounds[lane + 1] - bounds[lane] if lane < lists else 0
    return size if size <= CANDIDATES else 0


@helper
def _find_conflicts(w: Workspace, n: int, depth: int) -> None:
    """Finds the candidates that each candidate rules out, and builds the first node, with every candidate open.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The number of rows already placed, which selects the lists.
    """
    bounds = w.bounds[depth]
    for column in range(n):
        for entry in range(2 * column * SYMBOLS, 2 * (column * SYMBOLS + n)):
            store(w.by_symbol, entry * LANES, splat(w.by_symbol, 0))
    w.done_masks[0, 0] = 0
    for lane in range(LANES):
        unused = _size_of(bounds, n - depth, lane) == 0
        w.nodes[0, lane], w.nodes[0, LANES + lane] = unused, 0  # an unused lane is never empty
        w.done_masks[0, 0] |= unused << lane
        for i in range(_size_of(bounds, n - depth, lane)):
            row, word, bit = w.pool[unsigned(bounds[lane] + i)], (i >> 6) * LANES + lane, 1 << (i & 63)
            w.nodes[0, unsigned(word)] |= bit
            for column in range(MAX_LINES):  # a constant bound, so that the loop is unrolled
                if column < n:
                    w.by_symbol[unsigned((column * SYMBOLS + _symbol_in(row, column)) * NODE_WORDS + word)] |= bit
    for lane in range(LANES):
        for i in range(_size_of(bounds, n - depth, lane)):
            row, low, high = w.pool[unsigned(bounds[lane] + i)], splat(w.conflicts, 0), splat(w.conflicts, 0)
            for column in range(MAX_LINES):
                if column < n:
                    by_symbol = (column * SYMBOLS + _symbol_in(row, column)) * NODE_WORDS
                    low, high = low | load(w.by_symbol, by_symbol), high | load(w.by_symbol, by_symbol + LANES)
            conflicts = (lane * CANDIDATES + i) * NODE_WORDS
            store(w.conflicts, conflicts, low)
            store(w.conflicts, conflicts + LANES, high)
            w.conflicts[unsigned(conflicts + lane)] = w.conflicts[unsigned(conflicts + LANES + lane)] = -1
            w.conflicts[unsigned(conflicts + (i >> 6) * LANES + lane)] ^= 1 << (i & 63)


@inline
def _choose_lanes(
    nodes: np.ndarray, done_masks: np.ndarray, size: int, tie_breaks: np.ndarray, chosen: np.ndarray
) -> None:
    """Finds the unfinished lane with the fewest candidates in each node.

    Args:
        nodes: The level's nodes.
        done_masks: The mask of the finished lanes of each node, of shape (QUEUE_SIZE,).
        size: The number of nodes.
        tie_breaks: `Workspace.tie_breaks`, of shape (2**LANES, LANES).
        chosen: Receives each node's lane, of shape (QUEUE_SIZE,).
    """
    for node in range(size):
        sizes = popcounts(load(nodes, node * NODE_WORDS)) + popcounts(load(nodes, node * NODE_WORDS + LANES))
        chosen[unsigned(node)] = reduce_min_16(
            sizes * splat(nodes, LANES) + load(tie_breaks, done_masks[unsigned(node)] * LANES)
        ) & (LANES - 1)


@inline
def _pick(
    nodes: np.ndarray, done_masks: np.ndarray, chosen: np.ndarray, node: int, size: int, picks: np.ndarray
) -> tuple[int, int]:
    """Makes a pick for each open candidate until the queue is full. Returns the next node and the number of picks.

    Args:
        nodes: The level's nodes.
        done_masks: The mask of the finished lanes of each node, of shape (QUEUE_SIZE,).
        chosen: The lane to pick from in each node, of shape (QUEUE_SIZE,).
        node: The index of the first node to handle.
        size: The number of nodes.
        picks: Receives the picks, of shape (2 * QUEUE_SIZE,).
    """
    pick_count = 0
    while node < size and pick_count <= QUEUE_SIZE - CANDIDATES:
        lane = chosen[unsigned(node)]
        first = (
            ((done_masks[unsigned(node)] | (1 << lane)) << _DONE_SHIFT)
            | (node << _NODE_SHIFT)
            | (lane << CANDIDATE_BITS)
        )
        pick_count = append_sparse_matches(picks, pick_count, first, nodes[unsigned(node * NODE_WORDS + lane)])
        pick_count = append_sparse_matches(
            picks, pick_count, first + 64, nodes[unsigned(node * NODE_WORDS + LANES + lane)]
        )
        node += 1
    return node, pick_count


@inline
def _advance(
    nodes: np.ndarray,
    conflicts: np.ndarray,
    picks: np.ndarray,
    pick_count: int,
    children: np.ndarray,
    done_masks: np.ndarray,
) -> int:
    """Applies each pick to its node, and keeps the children in which every row has a candidate. Returns how many.

    Args:
        nodes: The level's nodes.
        conflicts: `Workspace.conflicts`.
        picks: The picks, of shape (2 * QUEUE_SIZE,).
        pick_count: The number of picks.
        children: Receives the next level's nodes.
        done_masks: Receives the masks of their finished lanes, of shape (QUEUE_SIZE,).
    """
    alive = 0
    for k in range(pick_count):
        pick = picks[unsigned(k)]
        node, ruled_out = _node_of(pick) * NODE_WORDS, (pick & _CONFLICT_INDEX_MASK) * NODE_WORDS
        low = and_not(load(nodes, node), load(conflicts, ruled_out))
        high = and_not(load(nodes, node + LANES), load(conflicts, ruled_out + LANES))
        store(children, alive * NODE_WORDS, low)
        store(children, alive * NODE_WORDS + LANES, high)
        done_masks[unsigned(alive)] = pick >> _DONE_SHIFT
        alive += zero_lanes(low | high) == 0
    return alive


@inline
def _count_last_two_rows(nodes: np.ndarray, conflicts: np.ndarray, picks: np.ndarray, pick_count: int) -> int:
    """Counts the seeds below picks that leave two rows open. The arguments are as in `_advance`.

    Each candidate that is left for one of those rows forces the other row.
    """
    total = 0
    for k in range(pick_count):
        pick = picks[unsigned(k)]
        lane = lowest_bit(~(pick >> _DONE_SHIFT))
        node, ruled_out = _node_of(pick) * NODE_WORDS + lane, (pick & _CONFLICT_INDEX_MASK) * NODE_WORDS + lane
        total += popcount(nodes[unsigned(node)] & ~conflicts[unsigned(ruled_out)])
        total += popcount(nodes[unsigned(node + LANES)] & ~conflicts[unsigned(ruled_out + LANES)])
    return total


@inline
def _insert_keys(w: Workspace, lanes: int, nodes: np.ndarray, size: int, found: int) -> int:
    """Inserts a key for each finished node into the sorted `w.keys`, and returns the new number of keys.

    A key packs the index of each row's candidate. Nodes arrive almost sorted, so an insertion sort is fast.

    Args:
        w: The search's buffers.
        lanes: The number of lanes in use.
        nodes: The finished nodes.
        size: The number of nodes.
        found: The number of keys so far.
    """
    keys = w.keys
    if found + size > len(keys):
        w.budget[0] = -1
        return found
    for node in range(size):
        key, slot = 0, found + node
        for word in range(node * NODE_WORDS, node * NODE_WORDS + lanes):
            key = (
                (key << CANDIDATE_BITS)
                + lowest_bit(nodes[unsigned(word)])
                + (lowest_bit(nodes[unsigned(word + LANES)]) & 63)
            )
        while slot and keys[unsigned(slot - 1)] > key:
            keys[unsigned(slot)] = keys[unsigned(slot - 1)]
            slot -= 1
        keys[unsigned(slot)] = key
    return found + size


@helper
def _write_seeds(w: Workspace, n: int, depth: int, found: int, out: np.ndarray) -> None:
    """Appends the seeds of `w.keys` to `out`. Each store overruns its row, and the next one overwrites the excess.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The number of rows placed before the bitsets took over.
        found: The number of keys.
        out: The flat int8 buffer of cells, which already holds `w.found[0]` seeds.
    """
    cell = w.found[0] * n * n
    if cell + found * n * n + SYMBOLS > len(out):
        w.budget[0] = -1
        return
    for r in range(n):
        begin, end = (0, 1) if r < depth else (w.bounds[depth, r - depth], w.bounds[depth, r - depth + 1])
        for i in range(end - begin):
            row = w.placed[r] if r < depth else w.pool[unsigned(begin + i)]
            for column in range(n):
                w.unpacked[unsigned((r * CANDIDATES + i) * SYMBOLS + column)] = _symbol_in(row, column)
    for key in w.keys[:found]:
        for r in range(n):
            candidate = (key >> min(CANDIDATE_BITS * (n - 1 - r), 63)) & (CANDIDATES - 1)  # 0 for a placed row
            store(out, cell, load_16_bytes(w.unpacked, (r * CANDIDATES + candidate) * SYMBOLS))
            cell += n


@helper
def _descend(w: Workspace, lanes: int, level: int, size: int, listing: bool, found: int) -> int:
    """Searches below the nodes of one level, and returns `found` plus the number of their seeds.

    Args:
        w: The search's buffers.
        lanes: The number of lanes in use.
        level: The level, whose nodes are `w.nodes[level]`.
        size: The number of nodes.
        listing: Whether to keep a key for each seed.
        found: The number of seeds found so far.
    """
    nodes, done_masks, chosen = w.nodes[level], w.done_masks[level], w.chosen[level]
    rows_left = lanes - level
    if rows_left == 1:
        return _insert_keys(w, lanes, nodes, size, found) if listing else found + size
    if listing and rows_left > _SORTED_ROWS:
        chosen[:size] = level
    else:
        _choose_lanes(nodes, done_masks, size, w.tie_breaks, chosen)
    node = as_int64(0)
    while node < size and w.budget[0] >= 0:
        node, pick_count = _pick(nodes, done_masks, chosen, node, size, w.picks)
        w.budget[0] -= 2 * pick_count
        if rows_left == 3 and not listing:
            found += _count_last_two_rows(nodes, w.conflicts, w.picks, pick_count)
        else:
            alive = _advance(nodes, w.conflicts, w.picks, pick_count, w.nodes[level + 1], w.done_masks[level + 1])
            found = _descend(w, lanes, level + 1, alive, listing, found)
    return found


@macro
def search_bitsets(w: Workspace, n: int, depth: int, listing: bool, out: np.ndarray) -> None:
    """Finishes the search from the lists of one depth, and adds the number of seeds to `w.found`.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The number of rows already placed.
        listing: Whether to write the seeds to `out`, or only count them.
        out: The flat int8 buffer that the seeds' cells are appended to.
    """
    _find_conflicts(w, n, depth)
    w.budget[0] -= n * (w.bounds[depth, n - depth] - w.bounds[depth, 0])
    found = _descend(w, n - depth, as_int64(0), as_int64(1), listing, as_int64(0))
    if listing and found:
        _write_seeds(w, n, depth, found, out)
    w.found[0] += found
