"""Shards of an even order: each half's last symbol is joined on to tables of its other symbols.

Shards with the same cross need many of the same tables, so each table is built once for all of them.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator

import numpy as np

from .geometry import Half
from .workshop import Table, Workshop, require


def _shared_tables(shop: Workshop, half: Half, helds: list[int]) -> Iterator[tuple[Table, int, list[tuple[int, int]]]]:
    """Each table without the joined symbol, its sum, and its uses: which shard, and which group of that symbol."""
    assert half.joined is not None
    first, end = shop.transversals.first_group[half.joined : half.joined + 2].tolist()
    fixed = shop.transversals.fixed[first:end]
    uses = defaultdict(list)
    for k, held in enumerate(helds):
        for group in np.flatnonzero(fixed & ~held == 0).tolist():
            uses[held ^ int(fixed[group])].append((k, first + group))
    for held, users in uses.items():
        table = shop.new_source(half.tabulated, held)
        if ways := shop.fill(table, half, held):
            yield table, ways, users


def count_even(shop: Workshop, shards: list[int]) -> Generator[None, None, list[int]]:
    """Returns the shards' counts. It yields after each table, so that the caller can stop."""
    first, second = shop.board.halves
    wholes = [shop.new_target(first.symbols, shard, np.uint32) for shard in shards]
    added, counts = [0] * len(shards), [0] * len(shards)
    for table, _, users in _shared_tables(shop, first, shards):
        for k, group in users:
            added[k] += shop.add(table, group, wholes[k])
        yield
    require(added == [whole.ways.sum(dtype=np.int64) for whole in wholes], "a half's table")
    largest = [int(whole.ways.max()) for whole in wholes]
    for table, ways, users in _shared_tables(shop, second, [shop.board.all_fixed ^ shard for shard in shards]):
        for k, group in users:
            counts[k] += shop.multiply(table, ways, group, wholes[k], largest[k])
        yield
    return counts
