"""Measures what a unit costs, by timing one of its shards, or a part of a large one."""

from random import Random
from time import thread_time

from ..steps import finish
from .units import Units, cost_of
from .workshop import Shard, Side, Workshop, turns_of, whole_shard

_MOST_BANDS, _MOST_SPLITS = 640, 10


def sample_seconds(units: Units, unit: int, shop: Workshop, rng: Random) -> float:
    """The shard is drawn by its share of the plan's guess at the unit's cost, and its time is scaled up by that."""
    board, pieces = units.board, units.pieces[unit]
    if not pieces:
        return 0.0
    [piece] = rng.choices(pieces, [piece.cost for piece in pieces])
    [number] = rng.choices(piece.shards, units.costs[piece.shards].tolist())
    sums = int(units.shards.second[number])
    first, splits = whole_shard(board, sums, int(units.shards.middle[number]))
    second = Side(sums, board.bands(sums)[piece.bands][:_MOST_BANDS])
    part = Shard(Side(first.sums, first.bands[:_MOST_BANDS]), rng.choice(turns_of(splits, _MOST_SPLITS)))
    began = thread_time()
    finish(shop.count(board, second, []))
    prepared = thread_time()
    finish(shop.count(board, second, [part]))
    for_the_side = (prepared - began) * len(piece.bands) / len(second.bands)
    for_the_shards = (
        (thread_time() - prepared) * piece.cost / cost_of(len(second.bands), len(part.first.bands), len(part.splits))
    )
    return float((for_the_side + for_the_shards) * sum(piece.cost for piece in pieces) / piece.cost)
