"""The relatives of a Latin square, and random Latin squares."""

from collections import Counter
from itertools import combinations, islice
from random import Random

import numpy as np
import pytest

from magicseeds.core.properties.mates import count_mates
from magicseeds.core.properties.transversals import count_transversals
from magicseeds.core.relatives.random_squares import random_latin_squares
from magicseeds.core.relatives.search import RelativeSearch
from magicseeds.core.squares.board import are_latin
from magicseeds.core.squares.main_classes import main_classes
from magicseeds.core.squares.notation import from_string, to_string
from magicseeds.core.steps import finish
from magicseeds.pipeline import enumerate_seeds

import naive
from support import DATA, long_case


def naive_relatives(square):
    """Tries every two transversals of each conjugate as the diagonals."""
    n, cells = len(square), [(r, c, square[r][c]) for r in range(len(square)) for c in range(len(square))]
    for row, column, symbol in [(0, 1, 2), (0, 2, 1), (2, 1, 0)]:
        viewed = [[None] * n for _ in range(n)]
        for cell in cells:
            viewed[cell[row]][cell[column]] = cell[symbol]
        for main, anti in combinations(naive.transversals(viewed, False), 2):
            opposite = [main.index(taken) for taken in anti]
            upper, middle = [r for r in range(n) if r < opposite[r]], [r for r in range(n) if r == opposite[r]]
            if len(middle) == n % 2 and all(opposite[opposite[r]] == r for r in range(n)):
                rows = upper + middle + [opposite[r] for r in reversed(upper)]
                yield [[viewed[r][main[c]] for c in rows] for r in rows]


def classes_of(seeds, order):
    least, _ = finish(main_classes(np.array(seeds, np.int8).reshape(-1, order, order)))
    return Counter(map(to_string, least))


def assert_as_the_oracle(square, has_a_mate):
    order, expected = len(square), list(naive_relatives(square))
    found = finish(RelativeSearch(order).with_a_mate(np.array(square)))
    assert all(naive.is_seed(seed) for seed in [*expected, *found.seeds.tolist()])
    assert found.tested == len(expected)
    assert classes_of(found.seeds, order) == classes_of([seed for seed in expected if has_a_mate(seed)], order)
    return found


@pytest.mark.parametrize("order", range(2, 8))
def test_random_squares_agree_with_the_naive_oracle(order):
    chance = Random(order)
    found = [assert_as_the_oracle(naive.random_latin_square(order, chance), naive.mates) for _ in range(12)]
    assert order < 7 or sum(each.tested for each in found) > 0


@pytest.mark.parametrize("order", [4, 5, 7])
def test_seeds_with_a_mate_agree_with_the_naive_oracle(order):
    known = {}

    def has_a_mate(seed):
        [name] = classes_of([seed], order)
        return known[name] if name in known else known.setdefault(name, naive.mates(seed))

    for seed in enumerate_seeds(order, classes=True, where="mates > 0").columns["square"]:
        assert len(assert_as_the_oracle(seed.tolist(), has_a_mate).seeds) > 0


FIND = "021456387318702456572638140265380714830147265704265831153874602486021573647513028"
WITH_A_MATE = {9: FIND, 10: (DATA / "n10_10_mates.txt").read_text()}


@pytest.mark.parametrize("order", [9, long_case(10)])
def test_the_fast_paths_agree_with_the_naive_relatives(order):
    """A few of these seeds' relatives have a mate, so a batch holds both kinds."""

    def has_a_mate(relative):
        return finish(count_mates(np.array([relative], np.int8)))[1][0] > 0

    found = assert_as_the_oracle(from_string("".join(WITH_A_MATE[order].split())).tolist(), has_a_mate)
    assert 0 < len(found.seeds) < found.tested


def test_the_seed_of_order_1_is_its_own_relative():
    assert finish(RelativeSearch(1).with_a_mate(np.zeros((1, 1)))).seeds.tolist() == [[[0]]]


def test_a_square_with_many_transversals_is_not_passed_over():
    """The relatives of the cyclic square of order 9 need long searches, which the kernel leaves undecided."""
    square, search = np.add.outer(range(9), range(9)) % 9, RelativeSearch(9)
    assert finish(count_transversals(square[None].astype(np.int8), False)).tolist() == [2025]
    found = finish(search.with_a_mate(square))
    shares = [finish(search.with_a_mate(square, share, 3)) for share in range(3)]
    assert sum(share.tested for share in shares) == found.tested
    assert sum((classes_of(share.seeds, 9) for share in shares), Counter()) == (classes := classes_of(found.seeds, 9))
    assert classes
    assert finish(count_mates(np.array([from_string(name) for name in classes], np.int8)))[1].all()


def test_random_latin_squares_are_uniform():
    squares = np.array(list(islice(random_latin_squares(4, 1), 576 * 30)))
    times = np.array(list(Counter(map(to_string, squares)).values()))
    assert are_latin(squares, diagonals=False).all()
    assert len(times) == 576
    assert abs(((times - 30) ** 2 / 30).sum() - 575) < 4 * (2 * 575) ** 0.5  # chi-squared
