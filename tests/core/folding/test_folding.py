"""Counting on a folded board, against lists of seeds from the plain search, published values and the C baseline."""

import csv
from functools import cache
from random import Random

import numpy as np
import pytest

from magicseeds.core.folding import counter as counters, workspace as workspaces
from magicseeds.core.folding.burnside import burnside_sums
from magicseeds.core.folding.counter import case_counters, count_fixed
from magicseeds.core.folding.moves import kind_moves, move_of, random_conjugate
from magicseeds.core.folding.workspace import Workspace
from magicseeds.core.published import CLASSES, SEEDS
from magicseeds.core.squares.symmetry import EVERY_VIEW, line_permutations
from magicseeds.core.steps import finish
from magicseeds.pipeline import enumerate_seeds

import naive
from support import DATA, slow_case

SYMMETRIC = ["horizontally_symmetric", "doubly_symmetric", "centrally_symmetric"]
WORKSPACE = Workspace()


def fixed(order, *moves):
    return finish(count_fixed(order, moves, WORKSPACE))


def every_move(order):
    return [move_of(lines, view) for lines in line_permutations(order) for view in EVERY_VIEW]


@cache
def listed(order, kind=None):
    return enumerate_seeds(order, kind=kind).columns["square"]


def only_renamed(seeds, move):
    """Counts the normalized seeds whose image is a renaming of them, testing a cell at a time."""
    order = seeds.shape[1]

    def image_of(row, column):
        first, second = sorted((move[row], move[order + column]))
        return first, second - order

    left = np.arange(len(seeds))
    names = np.stack([seeds[:, *image_of(symbol, symbol)] for symbol in range(order)], axis=1)
    for row, column in np.ndindex(order, order):
        left = left[names[left, seeds[left, row, column]] == seeds[left, *image_of(row, column)]]
    return len(left)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_every_move_agrees_with_the_naive_oracle(order):
    start = np.where(np.eye(order), np.arange(order), -1)
    seeds = np.array([list(map(int, text)) for text in naive.completions(start)], int).reshape(-1, order, order)
    assert [fixed(order, move) for move in every_move(order)] == [
        only_renamed(seeds, move) for move in every_move(order)
    ]


@pytest.mark.parametrize(
    ("order", "kind"),
    [(6, None), (6, "horizontally_symmetric"), slow_case(7, None), (7, "centrally_symmetric")],
)
def test_every_move_agrees_with_the_search(order, kind):
    for move in every_move(order):
        assert fixed(order, *kind_moves(order, kind), move) == only_renamed(listed(order, kind), move), move


@pytest.mark.parametrize("kind", SYMMETRIC[1:])
def test_every_summand_of_order_8_agrees_with_the_search(kind):
    [found] = burnside_sums(8, kind)
    for summand in found.summands:
        move = random_conjugate(summand.move, Random(8))
        assert (
            fixed(8, *summand.generators())
            == fixed(8, *kind_moves(8, kind), move)
            == only_renamed(listed(8, kind), move)
        )


def test_the_summands_stand_for_every_move():
    [found] = burnside_sums(6, None)
    counts = [only_renamed(listed(6), move) for move in every_move(6)]
    by_summands = [only_renamed(listed(6), summand.move) for summand in found.summands for _ in range(summand.moves)]
    assert found.moves == len(counts)
    assert sorted(filter(None, by_summands)) == sorted(filter(None, counts))


@pytest.mark.parametrize("kind", SYMMETRIC)
def test_the_published_counts(kind):
    for order, expected in SEEDS[kind].values.items():
        assert order > 12 or fixed(order, *kind_moves(order, kind)) == expected


@pytest.mark.slow
def test_the_doubly_symmetric_seeds_of_order_16():
    assert fixed(16, *kind_moves(16, "doubly_symmetric")) == SEEDS["doubly_symmetric"].values[16]


@pytest.mark.parametrize("order", [*range(1, 9), slow_case(9)])
def test_the_published_main_classes(order):
    [found] = burnside_sums(order, None)
    others = sum(summand.moves * fixed(order, summand.move) for summand in found.summands[1:])
    assert found.summands[0].moves * SEEDS[None].values[order] + others == CLASSES[None].values[order] * found.moves


@pytest.mark.slow
def test_the_summands_of_order_10_are_the_baselines():
    with (DATA / "order10_moves.csv").open() as file:
        rows = list(csv.DictReader(file))
    [found] = burnside_sums(10, None)
    ours = [(summand.moves, count) for summand in found.summands[1:] if (count := fixed(10, summand.move))]
    assert sorted(ours) == sorted((int(row["class_size"]), int(row["kept"])) for row in rows)
    for row in rows:
        assert fixed(10, (*map(int, row["rows"]), *(10 + int(line) for line in row["columns"]))) == int(row["kept"])


@pytest.mark.parametrize(("order", "kind"), [(8, "horizontally_symmetric"), (9, "centrally_symmetric")])
def test_small_tables_and_symmetric_images_give_the_same_count(monkeypatch, order, kind):
    monkeypatch.setattr(counters, "MAX_TABLE_ENTRIES", 10)
    slices = [(counter, part) for counter in case_counters(order, kind_moves(order, kind)) for part in counter.slices]
    counts = [finish(counter.count(part, WORKSPACE)) for counter, part in slices]
    assert max(part.shares for _, part in slices) > 1
    assert np.dot([counter.case.weight for counter, _ in slices], counts) == SEEDS[kind].values[order]
    assert [finish(counter.count_image(part, WORKSPACE, Random(1))) for counter, part in slices] == counts


@pytest.mark.parametrize("threshold", [0, 2**63], ids=["always", "never"])
@pytest.mark.parametrize(
    ("order", "kind"), [(4, "doubly_symmetric"), (8, "horizontally_symmetric"), (9, "centrally_symmetric")]
)
def test_factoring_out_a_trace_does_not_change_the_count(monkeypatch, threshold, order, kind):
    monkeypatch.setattr(workspaces, "MIN_FACTORED_CHOICES", threshold)
    assert finish(count_fixed(order, kind_moves(order, kind), Workspace())) == SEEDS[kind].values[order]


def a_counter():
    return case_counters(8, kind_moves(8, "horizontally_symmetric"))[0]


def total_of(counter):
    return sum(finish(counter.count(part, WORKSPACE)) for part in counter.slices)


def test_a_count_that_was_abandoned_leaves_the_workspace_usable():
    counter = a_counter()
    expected = total_of(counter)
    for part in counter.slices:
        steps = counter.count(part, WORKSPACE)
        next(steps), next(steps, None)
    assert total_of(counter) == expected > 0


@pytest.mark.parametrize("scales", [(300, 1), (1, 300), (150, 150)], ids=["first table", "second table", "product"])
@pytest.mark.parametrize("threshold", [0, 2**63], ids=["factored", "plain"])
def test_an_overflow_is_an_error(monkeypatch, threshold, scales):
    monkeypatch.setattr(workspaces, "MIN_FACTORED_CHOICES", threshold)
    counter = a_counter()
    for half, scale in zip(counter.halves, scales, strict=True):
        half.weights[:] *= scale
    with pytest.raises(OverflowError):
        total_of(counter)


def test_a_sample_of_the_states_estimates_a_slice_without_bias():
    counter, rng = a_counter(), Random(0)
    part = max(counter.slices, key=lambda part: finish(counter.count(part, WORKSPACE)))
    exact = finish(counter.count(part, WORKSPACE))
    samples = [counter.sample(part, WORKSPACE, 0.5, rng)[0] for _ in range(300)]
    assert counter.sample(part, WORKSPACE, 1, rng)[0] == exact
    assert 0 < abs(np.mean(samples) - exact) < 3 * np.std(samples) / len(samples) ** 0.5
