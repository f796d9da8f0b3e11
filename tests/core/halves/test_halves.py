"""Counting by halves, against backtracking, the published counts and the C baseline."""

import csv
import gc
import subprocess
from collections import Counter
from math import comb
from random import Random

import numpy as np
import pytest

from magicseeds.core.backtrack.search import list_in_steps
from magicseeds.core.halves import layout
from magicseeds.core.halves.geometry import OPPOSITE, UNRELATED, case_weights, geometry_of
from magicseeds.core.halves.shards import all_shards, crosses_of, moves_of, shards_with_cross
from magicseeds.core.halves.transversals import transversals_of
from magicseeds.core.halves.workspace import Factor, Workspace
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.squares.fillings import filling_classes
from magicseeds.core.squares.symmetry import images
from magicseeds.core.steps import finish
from magicseeds.pipeline.commands.count.halves import HalvesCount

from support import DATA, published, slow_case

CHEAP = 206821736122  # a colouring of order 10 whose first half holds the centre


def counts(order, shards):
    return finish(HalvesCount(order).count_shards(shards))


def baseline_rows(order):
    rows = csv.DictReader((DATA / f"order{order}_shards.csv").read_text().splitlines())
    return [{key: int(value) for key, value in row.items()} for row in rows]


def shards_of(seeds):
    """Returns the shard of each normalized seed, with the bit of its case in an even order."""
    order = seeds.shape[1]
    board, middle = geometry_of(order), order // 2
    held = np.isin(seeds, board.halves[0].symbols)
    shards = sum(held[:, r, c].astype(int) << bit for (r, c), bit in board.fixed.items())
    opposite = seeds[:, middle - 1, middle] + seeds[:, middle, middle - 1] == order - 1
    return (shards if order % 2 else shards | np.where(opposite, OPPOSITE, UNRELATED)).tolist()


@pytest.mark.parametrize("order", [5, 6, 7])
def test_each_shard_has_the_seeds_that_backtracking_lists(order):
    found = Counter(shard for seeds in list_in_steps([normalized_start(order)]) for shard in shards_of(seeds))
    shards, weights = (column.tolist() for column in all_shards(order))
    assert counts(order, shards) == [found[shard] for shard in shards]
    assert np.dot(weights, counts(order, shards)) == published("normalized", order)


@pytest.mark.parametrize("order", [6, 8, slow_case(10)])
def test_the_weights_of_the_cases_count_every_filling_once(order):
    """All fillings of a class have equally many seeds, so the rule holds for seeds if it holds for each class."""
    first, middle = geometry_of(order).halves[0].symbols, order // 2
    for filling in filling_classes(order)[0]:
        centres = images(filling)[:, [middle - 1, middle], [middle, middle - 1]]
        kept = centres[np.isin(centres, first).all(axis=1)]
        assert sum(case_weights(order)[OPPOSITE if a + b == order - 1 else UNRELATED] for a, b in kept) == len(centres)


@pytest.mark.parametrize("order", [6, 8])
def test_the_weights_add_up_to_the_colourings(order):
    outer = order - 2
    colourings = (comb(outer, 3) * comb(outer, 4)) ** 2 * comb(outer, 3)
    shards, weights = all_shards(order)
    for case, weight in case_weights(order).items():
        assert weights[shards & case != 0].sum() == weight * colourings


@pytest.mark.parametrize("order", range(5, 11))
def test_the_published_number_of_transversals(order):
    assert len(transversals_of(order).cells) - 1 == published("diagonal_transversals_of_the_board", order)


def test_the_shards_of_order_9_match_the_baseline():
    rows = baseline_rows(9)
    assert np.transpose(all_shards(9)).tolist() == [[row["cells"], row["weight"]] for row in rows]
    most_symmetric = sorted(rows, key=lambda row: row["weight"])[:4]
    for row in Random(9).sample(rows, 12) + most_symmetric:
        assert counts(9, [row["cells"]]) == [row["count"]]


@pytest.mark.slow
def test_shards_of_order_10_match_the_baseline():
    for row in baseline_rows(10):
        assert counts(10, [row["cells"]]) == [row["count"]]


def test_the_two_cases_of_a_colouring_add_up_to_the_baseline(baseline):
    colouring = CHEAP
    expected = int(subprocess.check_output([baseline("halves", "-DORDER=10"), "shard", str(colouring)]).split()[1])
    opposite, unrelated = counts(10, [colouring | OPPOSITE, colouring | UNRELATED])
    assert 0 < opposite < expected == opposite + unrelated


def test_a_table_of_several_digits(monkeypatch):
    monkeypatch.setattr("magicseeds.core.halves.workspace._DIGIT_BITS", 5)
    row = baseline_rows(10)[2]
    assert counts(10, [row["cells"]]) == [row["count"]]


@pytest.mark.parametrize("order", [8, 9, 10])
def test_shards_of_one_orbit_have_equal_counts(order):
    rng = Random(order)
    for _ in range(1 if order == 10 else 4):
        shard = rng.choice(shards_with_cross(order, rng.choice(crosses_of(order).tolist())).shards.tolist())
        shard = CHEAP | UNRELATED if order == 10 else shard
        related = rng.sample(moves_of(order).images(shard).tolist(), 2)
        assert counts(order, [shard]) == counts(order, related[:1]) == counts(order, related[1:])


def test_sharing_tables_changes_no_count():
    for cross in Random(8).sample(crosses_of(8).tolist(), 5):
        shards = shards_with_cross(8, cross).shards.tolist()
        assert counts(8, shards) == [count for shard in shards for count in counts(8, [shard])]


def test_an_entry_that_overflows_raises():
    workspace, shard = Workspace(9), baseline_rows(9)[0]["cells"]
    half = workspace.board.halves[0]
    table = workspace.new_source(half.symbols, shard)
    with pytest.raises(OverflowError):
        workspace.fill(table._replace(ways=table.ways.astype(np.uint8)), half, shard, np.full(4096, 255, np.uint8))


def test_a_units_tables_are_freed_without_the_garbage_collector():
    shards = shards_with_cross(8, int(crosses_of(8)[0])).shards.tolist()
    counts(8, shards)
    gc.collect()
    gc.disable()
    try:
        counts(8, shards)
        assert not [kept for kept in gc.get_objects() if type(kept) is Factor]
    finally:
        gc.enable()


def test_a_patch_that_is_too_wide_for_a_join_raises(monkeypatch):
    monkeypatch.setattr(layout, "MAX_WIDTH", 4)
    with pytest.raises(OverflowError, match="patch"):
        counts(9, [baseline_rows(9)[0]["cells"]])
