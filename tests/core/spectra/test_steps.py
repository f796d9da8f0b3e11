"""The parts of the search for spectra, each against a naive oracle."""

from itertools import combinations, permutations, product as all_tuples
from random import Random

import numpy as np
import pytest

from magicseeds.core.chain.moves import cyclic_square
from magicseeds.core.properties.transversals import count_transversals
from magicseeds.core.relatives.counts import RelativeCounter
from magicseeds.core.relatives.search import conjugates, relatives_from
from magicseeds.core.spectra import groups, orbits, phases, starts, trades, walk
from magicseeds.core.spectra.archive import Archive
from magicseeds.core.spectra.cover import new_cover
from magicseeds.core.spectra.diagonals import draw_diagonals, draw_transversal
from magicseeds.core.spectra.draws import Draws
from magicseeds.core.spectra.goal import Goal
from magicseeds.core.spectra.points import ROLE, TABLE_SIZE
from magicseeds.core.spectra.symmetries import draw_symmetry, new_matcher, set_square
from magicseeds.core.spectra.with_mates import NeighbourCollector
from magicseeds.core.squares.board import EMPTY
from magicseeds.core.steps import finish

import naive
from support import random_seeds


def is_latin(square):
    return all(sorted(line) == list(range(len(square))) for line in (*square.tolist(), *square.T.tolist()))


def triples(square):
    return {frozenset((r, ROLE + c, 2 * ROLE + int(s))) for (r, c), s in np.ndenumerate(square)}


def keeps(symmetry, square):
    own = triples(square)
    return {frozenset(int(symmetry[point]) for point in triple) for triple in own} == own


def random_square(order, number):
    return np.array(naive.random_latin_square(order, Random(number)), np.int8)


def are_placed(main, anti):
    """Returns whether two transversals differ by an involution with as few fixed points as can be."""
    n, to = len(main), [main.index(column) for column in anti]
    return all(to[to[r]] == r for r in range(n)) and sum(to[r] == r for r in range(n)) == n % 2


def relative_count(rows):
    return sum(are_placed(*pair) for pair in combinations(naive.transversals(rows, False), 2))


@pytest.mark.parametrize("order", [4, 7, 10, 13, 21])
def test_a_symmetric_square_has_its_group(order):
    draws, problem, sizes = Draws(order), orbits.new_orbits(order), set()
    for _ in range(40):
        square, group = starts.symmetric_square(problem, draws)
        assert is_latin(square) and all(keeps(symmetry, square) for symmetry in group[:5])
        sizes.add(len(group))
    assert len(sizes) >= 4


def test_completing_reaches_exactly_the_squares_that_a_group_keeps():
    rows = list(permutations(range(4)))
    every = [
        np.array(each) for each in permutations(rows, 4) if all(len(set(line)) == 4 for line in zip(*each, strict=True))
    ]
    draws, problem, out, counts = Draws(0), orbits.new_orbits(4), np.empty((4, 4), np.int8), set()
    for _ in range(25):
        orbits.set_group(problem, group := groups.random_group(4, draws))
        kept = {square.astype(np.int8).tobytes() for square in every if all(keeps(g, square) for g in group[1:])}
        empty, found = np.full((4, 4), EMPTY, np.int8), set()
        for _ in range(40 * len(kept) + 1):
            if orbits.complete(problem, group, empty, orbits.ALL_KEPT, draws.stream, 10**6, out):
                found.add(out.tobytes())
        assert found == kept
        counts.add(len(kept))
    assert 0 in counts and len(counts) > 3


def naive_symmetry_count(square):
    """For each exchange of roles and permutation of the rows, the image of one column decides the rest."""
    n, cells, count = len(square), np.array([(r, c, s) for (r, c), s in np.ndenumerate(square)]), 0
    for roles in permutations(range(3)):
        other = np.empty_like(square)
        other[cells[:, roles[0]], cells[:, roles[1]]] = cells[:, roles[2]]
        for rows, column in all_tuples(permutations(range(n)), range(n)):
            names = np.empty(n, int)
            names[other[:, 0]] = square[rows, column]
            columns = square[rows[0]].argsort()[names[other[0]]]
            count += np.array_equal(square[np.ix_(rows, columns)], names[other])
    return count


@pytest.mark.parametrize("square", [cyclic_square(4), random_square(5, 1), random_square(6, 2), random_square(6, 3)])
def test_every_symmetry_is_drawn_and_nothing_else(square):
    matcher, draws, out, found = new_matcher(len(square)), Draws(0), np.empty(TABLE_SIZE, np.uint8), set()
    set_square(matcher, square)
    for _ in range(20_000):
        if draw_symmetry(matcher, draws.stream, 10, out):
            found.add(out.tobytes())
    assert all(keeps(symmetry, square) for symmetry in found)
    assert len(found) + 1 == naive_symmetry_count(square)


@pytest.mark.parametrize("step", [walk.SHORT_TRADES, walk.ANY_SWITCHES, walk.REDRAWS])
@pytest.mark.parametrize("by_intercalates", [True, False])
def test_a_walk_keeps_its_group_and_computes_each_key(step, by_intercalates):
    draws, walker, lengths = Draws(step), walk.new_walker(7, by_intercalates, 8), []
    for target in [0, walk.MAX_KEY, walk.RARE_KEYS] * 4:
        walker.squares[0], group = starts.symmetric_square(walker.orbits, draws)
        size, best = walk.walk(walker, group, walk.Route(step, 0, target, 1, 5), draws.stream, 8)
        for square, key in zip(walker.squares[:size], walker.keys, strict=False):
            rows = square.tolist()
            assert is_latin(square) and all(keeps(symmetry, square) for symmetry in group)
            assert key == (naive.intercalates(rows) if by_intercalates else len(naive.transversals(rows, False)))
        if target != walk.RARE_KEYS:
            assert best == np.abs(walker.keys[:size] - target).argmin()
        lengths.append(size)
    assert walker.visits.sum() == sum(lengths) > 30


@pytest.mark.parametrize("order", [6, 12, 15, 20])
def test_products_their_twists_and_their_resized_squares_are_latin(order):
    draws, walker = Draws(order), walk.new_walker(order, True, 20)
    larger, smaller, resized = orbits.new_orbits(order + 1), orbits.new_orbits(order - 1), []
    for _ in range(10):
        square = np.zeros((1, 1), np.int8)
        for factor in starts.factors_of(order, draws):
            square = starts.product(square, factor, draws)
        walker.squares[0], route = square, walk.Route(walk.TWISTS, factor, walk.MAX_KEY, 0, 20)
        size, _ = walk.walk(walker, groups.trivial_group(), route, draws.stream, 20)
        assert size == 20 and all(map(is_latin, walker.squares))
        resized += [starts.prolonged(larger, square, draws), starts.contracted(smaller, square, draws)]
    assert {len(each) for each in resized if each is not None} == {order - 1, order + 1}
    assert all(is_latin(each) for each in resized if each is not None)


def test_annealing_gives_far_fewer_or_more_transversals_than_the_usual_3500():
    draws = Draws(0)
    few, many = (np.stack([phases.annealed_square(11, few, draws) for _ in range(40)]) for few in (True, False))
    assert all(map(is_latin, [*few, *many]))
    assert np.median(finish(count_transversals(few, False))) < 3000
    assert np.median(finish(count_transversals(many, False))) > 4000


@pytest.mark.parametrize("order", [5, 6, 7])
def test_diagonals_are_found_exactly_if_a_square_has_them(order):
    cover, draws, out, verdicts = new_cover(order), Draws(0), np.empty((2, order), np.int64), set()
    seed = random_seeds(order, 1)[0][::-1, np.roll(range(order), 1)].copy()
    for square in [cyclic_square(order), seed, *(random_square(order, number) for number in range(8))]:
        every = naive.transversals(square.tolist(), False)
        assert draw_transversal(cover, square, draws.stream, out[0]) == bool(every)
        assert not every or tuple(out[0]) in every
        views = conjugates(square)
        exists = any(map(relative_count, views.tolist()))
        attempt = draw_diagonals(cover, views, draws.stream, 2000, out)
        assert (attempt < 2000) == exists
        assert not exists or naive.is_seed(relatives_from(views[attempt % 3][None], *out[:, None])[0].tolist())
        verdicts.add(exists)
    assert True in verdicts and (order != 6 or False in verdicts)


@pytest.mark.parametrize("square", [cyclic_square(5), random_square(7, 0), random_square(7, 5), cyclic_square(6)])
def test_each_relative_is_counted_once(square):
    counter, rows, found = RelativeCounter(len(square)), square.tolist(), []
    counter.set_square(square)
    for batch in counter.batches(3, 4, 1000):
        seeds = counter.seeds(batch.diagonals).tolist()
        assert batch.counts.tolist() == [len(naive.transversals(seed, True)) for seed in seeds]
        assert all(map(naive.is_seed, seeds))
        found += map(frozenset, batch.diagonals.tolist())
    assert len(found) == len(set(found)) == relative_count(rows)


def test_the_counts_of_relatives_with_many_chunks_of_transversals():
    counter = RelativeCounter(11)
    counter.set_square(cyclic_square(11))
    batch = next(counter.batches(0, 50, 200))
    assert (counter.transversals, len(batch.counts)) == (37_851, 200)
    assert np.array_equal(batch.counts, finish(count_transversals(counter.seeds(batch.diagonals), True)))


def test_the_relatives_that_a_symmetry_keeps():
    counter, lines = RelativeCounter(7), np.arange(7)
    counter.set_square(cyclic_square(7))
    [batch] = counter.batches(0, 1000, 10_000)
    kept = counter.are_kept(batch.diagonals, -lines[:, None] % 7 * 7 + -lines % 7)
    every = naive.transversals(cyclic_square(7).tolist(), False)
    negated = {way: tuple(-way[-r % 7] % 7 for r in range(7)) for way in every}
    pairs = [pair for pair in combinations(every, 2) if are_placed(*pair)]
    assert 0 < kept.sum() == sum({negated[way] for way in pair} == set(pair) for pair in pairs) < len(pairs)


@pytest.mark.parametrize("order", [7, 8, 11, 12])
def test_the_neighbours_are_the_switches_of_the_intercalates_off_the_diagonals(order):
    expected, found = [], []
    for seed in random_seeds(order, 5):
        for rows, columns in all_tuples(combinations(range(order), 2), repeat=2):
            switched, cells = seed.copy(), np.ix_(rows, columns)
            switched[cells] = seed[cells][::-1]
            if is_latin(switched) and all(column not in (row, order - 1 - row) for row in rows for column in columns):
                expected.append(switched.tolist())
        found += trades.neighbours(seed).tolist()
    assert found == expected and found and all(map(naive.is_seed, found))


@pytest.mark.parametrize("name", ["intercalates", "transversals", "diagonal_transversals"])
def test_a_seed_with_no_neighbours_can_be_revisited(name):
    seed = (np.arange(7)[:, None] * 2 + np.arange(7) * 6).astype(np.int8) % 7
    collector = NeighbourCollector(Goal(7, name, with_mate=True), Archive(), Draws(0))
    finish(collector.revisit(seed))
    assert len(trades.neighbours(seed)) == 0 and collector.seeds
