"""The chain that draws magic squares: its distribution, and how little a square says of the next."""

from collections import Counter

import numpy as np
import pytest

from magicseeds.core.all_magic import by_series
from magicseeds.core.all_magic.by_series import SeriesSearch
from magicseeds.core.all_magic.chain import TUNINGS, random_squares
from magicseeds.core.all_magic.query import MAX_ORDER, Query, orientations
from magicseeds.core.all_magic.series import first_row, first_row_indices, row_partitions
from magicseeds.core.squares.sums import are_magic
from magicseeds.core.squares.symmetry import moves

from support import slow_case
from support.statistics import MAX_DEVIATIONS, chi_squared_deviations


def drawn(order, count, seed=0):
    return np.vstack([*random_squares(order, count, seed)])


def all_of_order_4():
    search = SeriesSearch(Query(4))
    return orientations(np.vstack([squares for shard in search.shards() for squares in search.squares_in(shard)]))


def orbit_of(square):
    """The chain applies a random move and complement, so only these orbits show how well it mixes."""
    images = square.ravel()[moves(len(square))]
    return min(map(bytes, np.vstack([images, square.size + 1 - images])))


@pytest.mark.parametrize("order", sorted({*range(1, MAX_ORDER + 1)} - {2}))
def test_every_order_gives_magic_squares_and_a_longer_sample_extends_a_shorter(order):
    squares = drawn(order, 3)
    assert squares.shape == (3, order, order)
    assert are_magic(squares).all()
    assert np.array_equal(drawn(order, 2), squares[:2])
    assert order in TUNINGS


@pytest.mark.slow
def test_all_7040_squares_of_order_4_are_equally_likely():
    observed, weights = Counter(map(bytes, drawn(4, 75_000))), dict.fromkeys(map(bytes, all_of_order_4()), 1)
    assert abs(chi_squared_deviations(observed, weights)) < MAX_DEVIATIONS


@pytest.mark.parametrize("per_chain", [1, 4000])
def test_the_orbits_of_order_4_come_in_proportion_from_the_first_square_on(per_chain):
    squares = np.vstack([drawn(4, per_chain, seed) for seed in range(4000 // per_chain)])
    observed, weights = Counter(map(orbit_of, squares)), Counter(map(orbit_of, all_of_order_4()))
    assert abs(chi_squared_deviations(observed, weights)) < MAX_DEVIATIONS


@pytest.mark.slow
def test_the_centres_of_order_5_come_in_the_proportions_that_a_count_gives():
    centres = Counter(np.abs(drawn(5, 6000)[:, 2, 2] - 13).tolist())
    weights = Counter()
    for first in (first_row(5, index) for index in first_row_indices(5)):
        _, found = by_series._run(first, row_partitions(first), room=2**20)  # every move keeps the centre
        weights.update(dict(enumerate(np.bincount(np.abs(found.squares[:, 2, 2] - 13), found.weights).tolist())))
    assert abs(chi_squared_deviations(centres, weights)) < MAX_DEVIATIONS


@pytest.mark.parametrize(("order", "count"), [(5, 2000), (6, 2000), slow_case(8, 600)])
def test_consecutive_squares_do_not_keep_their_numbers_in_the_same_lines(order, count):
    rows, columns = np.divmod(drawn(order, count).reshape(count, -1).argsort(axis=1), order)
    together = ((rows[:, :, None] == rows[:, None]) | (columns[:, :, None] == columns[:, None])).astype(np.float32)
    together += together[:, ::-1, ::-1].copy()  # so that no move or complement changes it
    together -= together.mean(axis=0)
    assert abs((together[1:] * together[:-1]).mean() / (together**2).mean()) < 0.01
