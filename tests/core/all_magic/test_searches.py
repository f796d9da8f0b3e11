"""The searches by series and by cells, against naive ones, each other and the published counts."""

from collections import Counter
from functools import cache
from itertools import islice
from random import Random

import numpy as np
import pytest

from magicseeds.core.all_magic import by_series, columns
from magicseeds.core.all_magic.by_cells import CellSearch
from magicseeds.core.all_magic.by_series import Piece, SeriesSearch
from magicseeds.core.all_magic.chain import random_squares
from magicseeds.core.all_magic.query import KINDS, Query, are_normalized, orientations
from magicseeds.core.all_magic.series import all_series, first_row, next_rows
from magicseeds.core.published import MAGIC
from magicseeds.core.squares.sums import are_magic
from magicseeds.core.stats import from_sample
from magicseeds.core.steps import finish

import naive
from support import slow_case

SEARCHES = [SeriesSearch, CellSearch]
every_square = cache(naive.magic_squares_by_rows)


def batches(search, max_squares=10**6):
    return (squares for block in search.blocks(max_squares) for piece in block for squares in search.squares_in(piece))


def as_tuples(squares):
    """Returns the squares as a set, after checking that none repeats."""
    found = [tuple(map(tuple, square)) for square in squares.tolist()]
    assert len(set(found)) == len(found)
    return set(found)


def listed(search, max_squares=10**6):
    order = search.query.order
    return np.vstack([np.empty((0, order, order), np.int16), *batches(search, max_squares)])


def counted(search, rng=None):
    return sum(finish(search.count(shard, rng)) for shard in search.shards())


def partial_squares(order, empty, count):
    """Yields random squares with random cells emptied. In every third, two given numbers are swapped."""
    rng = np.random.default_rng(order)
    for number, square in enumerate(np.vstack([*random_squares(order, count, 0)]).reshape(count, -1)):
        cells = rng.permutation(order * order)
        square[cells[:empty]] = 0
        if number % 3 == 2:
            square[cells[-2:]] = square[cells[:-3:-1]]
        yield square


def test_the_numbers_of_series():
    assert [len(all_series(order)) for order in (4, 5, 6)] == [86, 1394, 32134]


@pytest.mark.parametrize("max_squares", [2, 50, 10**6])
@pytest.mark.parametrize("search", SEARCHES)
def test_the_880_and_the_7040_as_sets_however_they_are_split(search, max_squares):
    squares, expected = listed(search(Query(4)), max_squares), every_square(4)
    assert len(squares) == 880
    assert as_tuples(squares) == set(filter(naive.is_in_standard_form, expected))
    assert as_tuples(orientations(squares)) == expected


@pytest.mark.parametrize("search", SEARCHES)
def test_an_empty_square_has_them_all_as_completions(search):
    empty = search(Query(4, given=(0,) * 16))
    assert (as_tuples(listed(empty)), counted(empty)) == (every_square(4), 7040)


def test_the_smallest_orders():
    assert [listed(CellSearch(Query(order))).tolist() for order in (1, 2)] == [[[[1]]], []]
    assert as_tuples(orientations(listed(CellSearch(Query(3))))) == every_square(3)


def test_order_5_and_its_complemented_search():
    search = SeriesSearch(Query(5))
    counts = [finish(search.count(shard)) for shard in search.shards()]
    assert sum(counts) == MAGIC[None].values[5]
    assert [finish(search.count(shard, Random(0))) for shard in search.shards()[::9]] == counts[::9]


@pytest.mark.parametrize("first", [0, 1, 160, 180])  # the last two are their own complements
def test_a_shard_of_order_5_lists_what_it_counts(first):
    search = SeriesSearch(Query(5))
    squares = np.vstack([*search.squares_in(Piece(first, share=0, shares=40))])
    assert len(np.unique(squares, axis=0)) == len(squares) == finish(search.count(Piece(first, share=0, shares=40))) > 0
    assert are_magic(squares).all()
    assert are_normalized(squares).all()


@pytest.mark.parametrize("order", [3, 4, 5, 6])
@pytest.mark.parametrize("kind", KINDS)
def test_the_kinds(kind, order):
    search, wanted = CellSearch(Query(order, kind)), KINDS[kind]
    squares = as_tuples(listed(search))
    assert len(squares) == MAGIC[kind].values[order]
    for square in islice(squares, 500):
        assert naive.is_magic(square)
        assert naive.is_in_standard_form(square)
        assert naive.is_pandiagonal(square) >= wanted.pandiagonal
        assert naive.is_associative(square) >= wanted.associative
    if order < 5 or wanted.associative:
        assert counted(search) == counted(search, Random(order)) == len(squares)


@pytest.mark.parametrize(("order", "empty"), [(3, 7), (4, 9), (4, 13), (5, 12), (5, 16), (6, 19), (8, 22), (12, 30)])
def test_completions_of_random_partial_squares(order, empty):
    sizes = Counter()
    for square in partial_squares(order, empty, 12):
        expected = naive.magic_completions(square.reshape(order, order).tolist())
        for search in SEARCHES if order == 4 else [CellSearch]:
            search = search(Query(order, given=tuple(square.tolist())))
            assert as_tuples(listed(search)) == expected
            assert counted(search) == counted(search, Random(0)) == len(expected)
        sizes[bool(expected)] += 1
    assert sizes[True] >= 8
    assert sizes[False] or order == 4


@pytest.mark.parametrize("kind", KINDS)
def test_completions_of_a_kind(kind):
    squares, rng = orientations(listed(CellSearch(Query(5, kind)))).reshape(-1, 25), np.random.default_rng(0)
    for square in squares[rng.integers(len(squares), size=5)]:
        is_given = rng.permutation(25) < 3
        found = listed(CellSearch(Query(5, kind, tuple(np.where(is_given, square, 0).tolist()))))
        expected = squares[(squares == square)[:, is_given].all(axis=1)]
        assert as_tuples(found) == as_tuples(expected.reshape(-1, 5, 5))


@pytest.mark.long
def test_both_searches_complete_a_square_of_order_5_alike():
    query = Query(5, given=(1, 2, 13) + (0,) * 22)
    assert as_tuples(listed(SeriesSearch(query))) == as_tuples(listed(CellSearch(query))) != set()


@pytest.mark.parametrize(("order", "empty"), [(7, 49), (10, 50), (10, 70), (10, 100), slow_case(12, 100)])
def test_a_large_square_is_completed(order, empty):
    [square] = partial_squares(order, empty, 1)
    found = next(filter(len, batches(CellSearch(Query(order, given=tuple(square.tolist()))))))
    assert are_magic(found).all()
    assert (found.reshape(len(found), -1) == square)[:, square > 0].all()


def test_order_6_against_a_plain_search_of_one_set_of_rows_and_one_column():
    """Its pairs of diagonals span several words. With small buffers, each level of covers takes several passes."""
    first, rows, rng = first_row(6, 2000), [], Random(1)
    for _ in range(5):
        rows.append(int(rng.choice(next_rows(first, rows))))
    meets = [all((column & row).bit_count() == 1 for row in rows) for column in first.columns.tolist()]
    first = first.with_share(meets.index(True), 10**6)
    weight, found = by_series._run(first, np.array([rows]), room=1)
    assert weight == len(found.squares) > 1000
    assert are_magic(found.squares).all()

    def numbers_of(mask):
        return frozenset(first.others[mask >> np.arange(30) & 1 == 1].tolist())

    lines = [frozenset(first.numbers), *map(numbers_of, rows)]
    crossing = [each for each in map(frozenset, all_series(6).tolist()) if all(each & line for line in lines)]

    def pairs(chosen, disjoint, diagonals):
        if len(chosen) == 6:
            column_of = {number: index for index, column in enumerate(chosen) for number in column}
            ways = [[column_of[min(each & line)] for line in lines] for each in diagonals]
            swaps = (dict(zip(one, other, strict=True)) for i, one in enumerate(ways) for other in ways[:i])
            return sum(all(swap[swap[k]] == k != swap[k] for k in swap) for swap in swaps)
        options = [each for each in disjoint if first.numbers[len(chosen)] in each]
        return sum(
            pairs([*chosen, new], [t for t in disjoint if not t & new], [t for t in diagonals if len(t & new) == 1])
            for new in (options if chosen else [numbers_of(int(first.columns[0])) | {first.numbers[0]}])
        )

    assert pairs([], crossing, crossing) == weight
    tight = columns.new_workspace(6)._replace(masks=np.zeros((5, 64 * 200), np.uint32))
    no_room = columns.Found(found.squares[:0], found.weights[:0])
    assert columns.search(tight, first, by_series.diagonals_of(6), np.array([rows]), no_room)[0] == weight


@pytest.mark.parametrize(
    ("search", "order", "kind", "samples"),
    [(SeriesSearch, 5, None, 5000), (SeriesSearch, 6, None, 1000), (CellSearch, 5, "associative", 40)],
)
def test_samples_estimate_the_published_count(search, order, kind, samples):
    search, expected = search(Query(order, kind)), MAGIC[kind].values[order]
    value, error = from_sample([search.sample(seed).squares for seed in range(samples)], 1)
    assert abs(value - expected) < 3 * error < expected / 2
