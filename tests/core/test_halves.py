import csv
from collections import Counter
from random import Random

import numpy as np
import pytest

from magicseeds.core.backtrack.search import list_in_steps
from magicseeds.core.board import normalized_start
from magicseeds.core.halves import workshop
from magicseeds.core.halves.geometry import geometry_of
from magicseeds.core.halves.moves import moves_of
from magicseeds.core.halves.shards import all_shards, crosses_of, family_of
from magicseeds.core.halves.transversals import transversals_of
from magicseeds.core.steps import finish
from magicseeds.pipeline.jobs.halves import HalvesCount

from support import DATA, published


def counts(order, shards):
    return finish(HalvesCount(order).count_shards(shards))


def baseline_rows(order):
    rows = csv.DictReader((DATA / f"order{order}_shards.csv").read_text().splitlines())
    return [{key: int(value) for key, value in row.items()} for row in rows]


@pytest.mark.parametrize("order", [5, 6, 7])
def test_each_shard_has_the_seeds_that_backtracking_lists(order):
    board, found = geometry_of(order), Counter()
    for seeds in list_in_steps([normalized_start(order)]):
        held = np.isin(seeds, board.halves[0].symbols)
        found.update(sum(held[:, r, c].astype(int) << bit for (r, c), bit in board.fixed.items()).tolist())
    shards, weights = (column.tolist() for column in all_shards(order))
    assert counts(order, shards) == [found[shard] for shard in shards]
    assert np.dot(weights, counts(order, shards)) == published("normalized", order)


@pytest.mark.parametrize("order", range(5, 11))
def test_the_published_number_of_transversals(order):
    assert len(transversals_of(order).cells) - 1 == published("diagonal_transversals_of_the_board", order)


def test_the_shards_of_order_9_are_the_baselines():
    rows = baseline_rows(9)
    assert np.transpose(all_shards(9)).tolist() == [[row["cells"], row["weight"]] for row in rows]
    most_symmetric = sorted(rows, key=lambda row: row["weight"])[:4]
    for row in Random(9).sample(rows, 12) + most_symmetric:
        assert counts(9, [row["cells"]]) == [row["count"]]


def test_the_baselines_shards_of_order_10():
    for row in baseline_rows(10):
        assert counts(10, [row["cells"]]) == [row["count"]]


@pytest.mark.parametrize("order", [8, 9, 10])
def test_related_shards_count_alike(order):
    chance = Random(order)
    for _ in range(1 if order == 10 else 4):
        shard = chance.choice(family_of(order, chance.choice(crosses_of(order).tolist())).shards.tolist())
        shard = baseline_rows(10)[2]["cells"] if order == 10 else shard  # a cheap one
        images = chance.sample(moves_of(order).images(shard).tolist(), 2)
        assert counts(order, [shard]) == counts(order, images[:1]) == counts(order, images[1:])


def test_sharing_tables_changes_no_count():
    for cross in Random(8).sample(crosses_of(8).tolist(), 5):
        shards = family_of(8, cross).shards.tolist()
        assert counts(8, shards) == [count for shard in shards for count in counts(8, [shard])]


def test_an_entry_that_overflows_is_noticed():
    shop, shard = workshop.Workshop(9), baseline_rows(9)[0]["cells"]
    half = shop.board.halves[0]
    with pytest.raises(OverflowError):
        shop.fill(shop.new_source(half.symbols, shard), half, shard, np.full(4096, 2**10))
