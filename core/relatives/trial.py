"""Tests a relative for a mate, by a short search that needs no set-up of its own.

A set of transversals is a few vectors. Lane c has the transversals through cell c of the first row, 32 in each vector,
so a mate takes one bit from each lane. A transversal's **slot** is the position of its bit in such a set.

The search is breadth first, in short loops over the nodes of a level, since the processor can overlap those. A node is
**live** if every lane that it has not chosen from still has a transversal.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiler.bits import append_bits, as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import inline
from ..compiler.simd import aligned, and_not, load, popcounts, reduce_min_16, splat, store, zero_lanes
from ..partitions.options import column_of
from .pairing import ROW

LANES, LANE_BITS = 16, 32
NO_MATE, HAS_A_MATE, UNDECIDED = 0, 1, 2
MAX_NODES = 1000  # in one search; a longer one is left undecided
MAX_SIZE = 20 * LANES  # of a set; with more transversals the tables would be too large, and every search too long
_SLOT_BITS = 16


class Trial(NamedTuple):
    """The sets of one square's transversals, and scratch space. Each array holds its sets consecutively.

    Attributes:
        slots: The slot of each transversal.
        through: For each cell, the transversals through it.
        meeting: For each slot, the transversals that meet it.
        nodes: For each node of the search, the transversals that it can still take.
        unions: For each node, the OR of its vectors. That is enough to find a short list to branch on.
        live: The numbers of a level's live nodes.
        lanes: Scratch space, with a number for each node of a level.
        branches: The next level's nodes, each as its parent's number above the slot that it takes.
    """

    slots: np.ndarray
    through: np.ndarray
    meeting: np.ndarray
    nodes: np.ndarray
    unions: np.ndarray
    live: np.ndarray
    lanes: np.ndarray
    branches: np.ndarray


def new_trial(count: int) -> Trial:
    """Returns the buffers for `count` transversals. Only the pages that a square needs are ever touched."""
    slots = MAX_SIZE * LANE_BITS
    return Trial(
        slots=np.zeros(count, np.int64),
        through=aligned(ROW * ROW * MAX_SIZE, np.uint32),
        meeting=aligned(slots * MAX_SIZE, np.uint32),
        nodes=aligned(MAX_NODES * MAX_SIZE, np.uint32),
        unions=aligned(MAX_NODES * LANES, np.uint32),
        live=np.zeros(MAX_NODES, np.int64),
        lanes=np.zeros(MAX_NODES, np.int64),
        branches=np.zeros(MAX_NODES + slots, np.int64),
    )


@inline
def _meetings(through: np.ndarray, order: int, size: int, own: int, at: int) -> tuple[Any, Any]:
    """Returns one vector of the transversals that meet a packed one, and of those that do so once.

    Args:
        through: `Trial.through`.
        order: The order n.
        size: The lanes in one set, from `make_sets`.
        own: The packed transversal.
        at: The vector's offset within a set.
    """
    some = several = splat(through, 0)
    for row in range(order):
        here = load(through, (row * order + column_of(own, row)) * size + at)
        some, several = some | here, several | some & here
    return some, and_not(some, several)


@inline
def make_sets(trial: Trial, order: int, packed: np.ndarray) -> int:
    """Fills the sets from the packed transversals, and returns their size in lanes, or 0 if that is too large."""
    through, slots, filled, size = trial.through, trial.slots, trial.lanes, 0
    filled[:LANES] = 0
    for number in range(len(packed)):
        first = column_of(packed[number], 0)
        slots[number] = (filled[first] // LANE_BITS * LANES + first) * LANE_BITS + filled[first] % LANE_BITS
        size = max(size, (filled[first] // LANE_BITS + 1) * LANES)
        filled[first] += 1
    if size > MAX_SIZE:
        return 0
    through[: order * order * size] = 0
    for number, own in enumerate(packed):
        lane, bit = slots[number] // LANE_BITS, 1 << slots[number] % LANE_BITS
        for row in range(order):
            through[unsigned((row * order + column_of(own, row)) * size + lane)] |= bit
    for number, own in enumerate(packed):
        for at in range(0, size, LANES):
            store(trial.meeting, slots[number] * size + at, _meetings(through, order, size, own, at)[0])
    return size


@inline
def _list_branches(trial: Trial, size: int, alive: int, room: int) -> int:
    """Lists the branches of the live nodes, and returns their number. It stops early if they exceed `room`.

    Args:
        trial: Holds the `live` nodes, and receives the `branches`.
        size: The lanes in one set.
        alive: The number of live nodes.
        room: The number of nodes that the search may still make.
    """
    unions, live, lanes, count = trial.unions, trial.live, trial.lanes, as_int64(0)
    for k in range(alive):
        sizes = popcounts(load(unions, live[k] * LANES)) - splat(unions, 1)  # so an empty lane is the highest
        lanes[k] = lowest_bit(zero_lanes(sizes - splat(unions, reduce_min_16(sizes))))
    for k in range(alive):
        for at in range(lanes[k], size, LANES):
            bits = as_int64(trial.nodes[unsigned(live[k] * size + at)])
            count = append_bits(trial.branches, count, live[k] << _SLOT_BITS | at * LANE_BITS, bits, 2)
        if count > room:
            break
    return count


@inline
def _follow_branches(trial: Trial, size: int, count: int, first: int, left: int) -> int:
    """Makes a node of each branch, and returns how many of those are live.

    Args:
        trial: Holds the `branches`, and receives the nodes and the list of `live` ones.
        size: The lanes in one set.
        count: The number of branches.
        first: The number of the first new node.
        left: The number of lanes that a new node has not chosen from.
    """
    nodes, branches, lanes, alive = trial.nodes, trial.branches, trial.lanes, 0
    for k in range(count):
        parent, slot, union = branches[k] >> _SLOT_BITS, branches[k] & (1 << _SLOT_BITS) - 1, splat(nodes, 0)
        for at in range(0, size, LANES):
            missed = and_not(load(nodes, parent * size + at), load(trial.meeting, slot * size + at))
            store(nodes, (first + k) * size + at, missed)
            union = union | missed
        store(trial.unions, (first + k) * LANES, union)
        lanes[k] = zero_lanes(union)
    for k in range(count):
        trial.live[unsigned(alive)] = first + k
        alive += popcount(lanes[k]) == LANES - left
    return alive


@inline
def try_for_a_mate(trial: Trial, order: int, size: int, packed: np.ndarray, diagonals: np.ndarray) -> int:
    """Searches some relatives together. Returns HAS_A_MATE if any has one, NO_MATE if none has, or UNDECIDED.

    Args:
        trial: The sets, from `make_sets`.
        order: The order n.
        size: The lanes in one set.
        packed: The square's packed transversals.
        diagonals: The numbers of each relative's two diagonals among those, of shape (k, 2).
    """
    through, alive, made = trial.through, as_int64(0), len(diagonals)
    for root in range(made):
        one, other, union = packed[diagonals[root, 0]], packed[diagonals[root, 1]], splat(trial.nodes, 0)
        for at in range(0, size, LANES):
            both = _meetings(through, order, size, one, at)[1] & _meetings(through, order, size, other, at)[1]
            store(trial.nodes, root * size + at, both)
            union = union | both
        store(trial.unions, root * LANES, union)
        trial.live[unsigned(alive)] = root
        alive += popcount(zero_lanes(union)) == LANES - order
    for left in range(order - 1, 0, -1):
        if alive == 0:
            break
        count = _list_branches(trial, size, alive, MAX_NODES - made)
        if made + count > MAX_NODES:
            return UNDECIDED
        alive, made = _follow_branches(trial, size, count, made, left), made + count
    return HAS_A_MATE if alive else NO_MATE
