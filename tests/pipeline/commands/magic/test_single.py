"""`magic` for a single square."""

import numpy as np
import pytest

from magicseeds.core import to_string
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.pipeline import (
    InputError,
    inspect,
    magic,
    mates,
)

import naive
from support import cli_here, cli_json, random_seeds
from support.squares import as_set, is_magic


def test_the_summary_says_when_a_square_is_rearranged():
    assert "rearranged" not in str(magic(5, method="siamese"))
    assert "rearranged" in str(magic(5, method="siamese", seed=3))


def test_random_seeds_may_give_the_same_magic_square():
    assert len({magic(6, seed=seed).rows.tobytes() for seed in range(400)}) == 192
    assert "gives a different" not in " ".join((cli_here("magic", "--help").stdout + magic.__doc__).split())


@pytest.mark.parametrize("order", [3, 4, 6, 8, 10, 101])
def test_each_random_seed_gives_another_square(order):
    squares = [magic(order, seed=seed).rows for seed in range(8 if order == 3 else 40)]
    assert all(map(is_magic, squares))
    assert len(as_set(squares)) == len(squares)


@pytest.mark.parametrize("order", [1, 4, 5, *range(7, 30), 40, 50, 60, 70, 105, 140, 150])
def test_the_seeds_method_covers_orders_to_26_and_their_products(order):
    built = magic(order, method="seeds")
    first, second = built.seeds.tolist()
    assert naive.is_seed(first) and naive.is_seed(second) and naive.are_orthogonal(first, second)
    assert is_magic(built.rows)


@pytest.mark.parametrize("order", [1, *range(3, 38), 49, 100])
def test_a_magic_square_of_every_order(order):
    built = magic(order)
    assert is_magic(built.rows)
    assert (built.method == "seeds") == (order % 4 != 2 and order % 9 not in (3, 6))
    if built.method == "seeds":
        assert all(naive.is_seed(seed.tolist()) for seed in built.seeds)
        assert np.array_equal(built.rows, order * built.seeds[0] + built.seeds[1] + 1)


@pytest.mark.parametrize(("method", "order"), [("lux", 10), ("complement", 8), ("loubere", 7), ("seeds", 8)])
def test_each_method_can_be_selected(method, order):
    built = cli_json("magic", order, "--method", method)
    assert built["method"] == method
    assert is_magic(np.array(built["rows"]))


def test_single_squares_are_int64():
    first = self_orthogonal_seed(8)
    built, [found] = magic(source=first), mates(first)
    squares = [found.examples, built.rows, built.seeds, inspect(first.astype(np.int8))[0].rows]
    assert {square.dtype for square in squares} == {np.dtype(np.int64)}


def test_magic_from_a_seed_or_a_pair():
    seed = self_orthogonal_seed(8)[:, ::-1][[1, 0, 2, 3, 4, 5, 7, 6]][:, [1, 0, 2, 3, 4, 5, 7, 6]]
    for first in (seed, mates(seed)[0].examples[-1]):
        built = cli_json("magic", "--from", "-", input=to_string(first))
        assert is_magic(np.array(built["rows"]))
        assert built["seeds"][0] == first.tolist()
        assert magic(source=built["seeds"]).rows.tolist() == built["rows"]
    with pytest.raises(InputError, match="not orthogonal"):
        magic(source=[seed, seed])
    with pytest.raises(InputError, match="no orthogonal mate"):
        magic(source=random_seeds(6, 1))
