"""Counts a shard of an odd order, in which the centre symbol joins the two halves' tables.

The moves that fix a shard spare some of its tabulating. A table that takes one case of each orbit, weighted by the
orbit's size, has the same average over those moves as the true table. Those moves do not change the join's result, so
it is enough to average one of its two tables. Where a move swaps the halves, one table is the other's image.
"""

import numpy as np

from .geometry import Half, bits_of
from .layout import WIDEST
from .shards import Moves, moves_of
from .tables import add_image
from .workspace import Table, Workspace, as_factor


def _orbit_weights(moves: Moves, keeping: np.ndarray, half: Half, held: int) -> np.ndarray | None:
    """Returns a weight for each squeezed set of held cells that the left symbols may take.

    The least set of each orbit weighs the orbit's size, and the others 0. If only the identity keeps the shard, no
    weights are needed, and it returns None.
    """
    if len(keeping) == 1:
        return None
    images = moves.cell_images(1 << np.array(bits_of(held)))[:, keeping]
    keys = np.zeros((1, len(keeping)), np.int64)  # [squeezed set, move]: its image
    for squeezed in 1 << np.bitwise_count(held & (images - 1)).astype(np.int64):
        keys = np.concatenate([keys, keys | squeezed])
    stays_left = np.isin(moves.symbols[keeping, half.tabulated[0]], half.tabulated[:2])
    keys = np.where(stays_left, keys, keys ^ (len(keys) - 1))
    own = keys[:, :1]
    return np.where(keys.min(axis=1) == own[:, 0], len(keeping) // (keys == own).sum(axis=1), 0).astype(np.uint8)


def _doublings(moves: Moves, keeping: np.ndarray) -> list[int]:
    """Returns a chain of moves that builds up the group `keeping`, whose size is a power of two.

    Each move doubles the subgroup of those before it. So adding a table's image under each in turn sums over the
    group.
    """
    members = {(*moves.symbols[move].tolist(), int(moves.transposes[move])): move for move in keeping.tolist()}

    def after(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
        return (*(a[symbol] for symbol in b[:-1]), a[-1] ^ b[-1])

    subgroup, chain = {next(iter(members))}, []
    while len(subgroup) < len(members):
        for step in members.keys() - subgroup:
            coset = {after(step, member) for member in subgroup}
            if after(step, step) in subgroup and coset == {after(member, step) for member in subgroup}:
                subgroup |= coset
                chain.append(members[step])
                break
    return chain


def _add_image(workspace: Workspace, source: Table, move: int, target: Table) -> None:
    """Adds the image of one table under a move to another table."""
    moved = workspace.board.numbers[moves_of(workspace.board.order).free[move]]
    add_image(source.layout, source.ways, moved, target.places, target.ways, np.empty((2, WIDEST), np.int64))


def _averaged(workspace: Workspace, table: Table, keeping: np.ndarray) -> Table:
    """Returns the average of a table's images under the moves in `keeping`."""
    sums = table._replace(ways=table.ways.astype(np.uint32))
    for move in _doublings(moves_of(workspace.board.order), keeping):
        _add_image(workspace, sums._replace(ways=sums.ways.copy()), move, sums)
    return table._replace(ways=sums.ways // np.uint32(len(keeping)))


def count_odd(workspace: Workspace, shard: int) -> int:
    """Returns the number of normalized seeds in one shard of an odd order."""
    board, moves = workspace.board, moves_of(workspace.board.order)
    (first, second), rest = board.halves, board.all_fixed ^ shard
    fixes = moves.images(shard) == shard
    keeping, swapping = np.flatnonzero(fixes & ~moves.swaps), np.flatnonzero(fixes & moves.swaps)
    ours, theirs = workspace.new_source(first.symbols, shard), workspace.new_target(second.symbols, rest, np.uint16)
    ways = workspace.fill(ours, first, shard, _orbit_weights(moves, keeping, first, shard))
    if len(swapping):
        image = theirs._replace(ways=theirs.ways.astype(np.uint32))
        _add_image(workspace, _averaged(workspace, ours, keeping), swapping[0], image)
        theirs.ways[:] = image.ways  # an average fits where its terms do
    else:
        workspace.fill(theirs, second, rest, _orbit_weights(moves, keeping, second, rest))
        if len(keeping) > 1:
            theirs.ways[:] = _averaged(workspace, theirs, keeping).ways
    centre = int(workspace.transversals.first_group[board.order // 2])
    return workspace.multiply(ours, ways, centre, as_factor(theirs))
