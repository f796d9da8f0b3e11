"""Counting by quarters, against backtracking and stored shards of order 10."""

import csv
from collections import Counter
from itertools import pairwise, product
from math import factorial

import numpy as np
import pytest

from magicseeds.core.backtrack.search import count_in_steps
from magicseeds.core.quarters import counter as counting, packing, products as narrow
from magicseeds.core.quarters.board import SUMS_OF, board_of, sums_from
from magicseeds.core.quarters.counter import ShardCounter, Side, whole_shard
from magicseeds.core.quarters.cuts import FIELD, FIELD_BITS, MARK, all_cuts, build_hash, cuts_by_slot
from magicseeds.core.quarters.fillings import (
    box_permutations,
    class_counts,
    classes_of,
    contribution_of,
    orbit_sums,
    orbits_of,
)
from magicseeds.core.quarters.units import Units, shards_of
from magicseeds.core.squares.board import normalized_start
from magicseeds.core.steps import finish

from support import DATA, published

SHARDS = list(csv.DictReader((DATA / "order10_quarters.csv").open()))
NAIVE = [row for row in SHARDS if row["use"] == "naive"]
# Small ones among the baseline's: two with sums that saturate a byte, and one with 20 splits and several panels.
BY_SIZE = {(int(row["uppers"]), int(row["lowers"])): row for row in SHARDS}
SMALL = [BY_SIZE[size] for size in [(237, 29), (84, 31), (256, 49), (194, 160)]]


@pytest.fixture(scope="module")
def counter():
    return ShardCounter(10)


def share(counter, row):
    """Returns what a shard of the data file adds to the count, before its weight."""
    board = board_of(10, int(row["pattern"]))
    second = board.turned(4 * board.ones - sums_from(row["upper"]))
    shard = whole_shard(board, second, sums_from(row["middle"]))
    [matrix] = finish(counter.count(board, Side(second, board.bands(second)), [shard]))
    return contribution_of(board, orbit_sums(board, matrix))


def name(row):
    return f"{row['pattern']}-{row['upper']}-{row['middle']}"


@pytest.mark.parametrize("row", NAIVE + SMALL, ids=name)
def test_shards_of_order_10(counter, row):
    assert share(counter, row) == int(row["share"])


def test_order_6_gives_what_backtracking_gives_for_each_filling():
    sums, counter = {}, ShardCounter(6)
    for pattern in range(2):
        units = Units(board_of(6, pattern), 1)
        sums[pattern] = finish(units.count(counter, 0, box_permutations(units.board)[-1]))
    found = class_counts(6, sums)
    for filling, _, counts in found:
        square = normalized_start(6)
        square[range(6), range(5, -1, -1)] = list(map(int, filling))
        assert set(counts) == {sum(count_in_steps(square))}
    assert sum(size * counts[0] for _, size, counts in found) == published("normalized", 6)


@pytest.mark.parametrize("limit", ["MAX_ENTRY", "MAX_FACTOR"])
@pytest.mark.parametrize("row", [NAIVE[0], NAIVE[7], SMALL[1]], ids=name)
def test_a_shard_that_overflows_is_retried_with_the_wide_kernels(monkeypatch, row, limit):
    wide_calls = []

    class Spy(counting.WideProducts):
        def matrix(self, *halves):
            wide_calls.append(self)
            return super().matrix(*halves)

    monkeypatch.setattr(narrow, limit, 3)
    monkeypatch.setattr(counting, "WideProducts", Spy)
    assert share(ShardCounter(10), row) == int(row["share"])
    assert wide_calls


def test_a_shard_divided_to_fit_memory_has_the_same_count(monkeypatch):
    for budget in ("SECOND_TABLE_BYTES", "FIRST_TABLE_BYTES"):
        with monkeypatch.context() as patch:
            patch.setattr(counting, budget, 1)
            patch.setattr(counting, "F_BYTES", 1)
            assert share(ShardCounter(10), SMALL[3]) == int(SMALL[3]["share"])


def test_a_unit_yields_its_progress():
    units = Units(board_of(8, 0), 4)
    steps = units.count(ShardCounter(8), 0, box_permutations(units.board)[0])
    fractions = [fraction for fraction in steps if fraction is not None]
    assert len(fractions) >= units.size_of(0)[0] > 1
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.5 and fractions[-1] == pytest.approx(1)


def test_too_few_spare_rows_are_noticed(monkeypatch):
    pack, attempts = packing._pack, []

    def spy(table, shift, limit, panel, carries, used):
        used = pack(table, shift, limit, panel, carries, used)
        attempts.append((len(panel) - len(table), used == packing._BUFFER_FULL))
        return used

    monkeypatch.setattr(packing, "SPARE_ROWS", 1)
    monkeypatch.setattr(packing, "_pack", spy)
    monkeypatch.delattr(counting, "WideProducts")  # the fallback would hide a retry that gave up
    assert share(ShardCounter(10), SMALL[1]) == int(SMALL[1]["share"])
    retries = [(spare, next_spare) for (spare, ran_out), (next_spare, _) in pairwise(attempts) if ran_out]
    assert retries
    assert all(next_spare > spare for spare, next_spare in retries)


def test_large_completions_are_paired_without_overflow():
    random = np.random.default_rng(0)
    stored, streamed = random.integers(2**15 - 9, 2**15, (2, 1, 1, 4, 32, 32), np.uint16)
    totals = np.zeros((4, 4, 8), np.int64)
    narrow.pair(
        stored, 0, 32, streamed, narrow.safe_rows(2**15 - 1, 2**15 - 1), np.zeros((4, 33 * 32), np.uint16), totals
    )
    assert np.array_equal(totals.sum(axis=2), np.einsum("dul,elu->de", stored[0, 0], streamed[0, 0], dtype=np.int64))


@pytest.mark.parametrize(
    ("digits", "height", "is_marked"),
    [((2, 1, 1, 1, 1, 0), 2, False), ((2, 3, 2, 1, 1, 1, 1, 1), 3, True), ((3, 2, 2, 2, 1, 1, 1, 0), 3, False)],
)
def test_every_cut_is_listed_once_and_has_its_own_slot(digits, height, is_marked):
    fields = [field for field in range(1 << len(digits)) if field.bit_count() == height]
    sums, symbols, expected = sums_from("".join(map(str, digits))), len(digits) // 2, set()
    last_by_sums = {int(SUMS_OF[field]): field for field in fields}
    for cut in product(fields, repeat=symbols - 1):
        if (last := last_by_sums.get(sums - int(SUMS_OF[list(cut)].sum()))) and (last & 1 or not is_marked):
            expected.add(tuple(sorted([*cut, last | (MARK if is_marked else 0)])))
    cuts = all_cuts(digits, height, is_marked)
    listed = [tuple(sorted((cut >> (FIELD_BITS * k)) & FIELD for k in range(symbols))) for cut in cuts.tolist()]
    assert Counter(listed) == Counter(expected)
    assert set(cuts_by_slot(cuts, build_hash(cuts)).tolist()) == {0, *cuts.tolist()}


@pytest.mark.parametrize(
    ("pattern", "count", "footprints"),
    [(0, 287_145, 6_794_127_986_864), (1, 181_219, 6_596_212_077_120), (2, 914_444, 6_499_608_468_752)],
)
def test_the_weights_of_order_10_cover_every_footprint(pattern, count, footprints):
    board = board_of(10, pattern)
    shards = shards_of(board)
    assert len(shards.weight) == count
    assert np.sum(shards.weight * shards.second_bands * shards.first_bands * shards.splits) == footprints
    for row in SHARDS:
        if row["weight"] and int(row["pattern"]) == pattern:
            second = board.turned(4 * board.ones - sums_from(row["upper"]))
            [index] = np.flatnonzero((shards.second == second) & (shards.middle == sums_from(row["middle"])))
            assert shards.weight[index] == int(row["weight"])


def test_the_orbits_of_order_10_reach_every_class_of_fillings():
    boards = [board_of(10, pattern) for pattern in range(3)]
    classes = {found for board in boards for found in classes_of(board)}
    assert [len(orbits_of(board)) for board in boards] == [37, 37, 101]
    assert (len(classes), sum(found.size for found in classes)) == (67, 440_192)
    assert all(4 * 2**5 * factorial(5) % found.size == 0 for found in classes)
