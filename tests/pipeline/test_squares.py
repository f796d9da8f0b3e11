"""`mates`, `magic` and `inspect`."""

import json
import signal

import numpy as np
import pytest

from magicseeds.core import to_string
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.pipeline import InputError, inspect, magic, mates

import naive
from support import cli, cli_json, random_seeds, shared, start


def is_magic(square):
    n, rows = len(square), square.tolist()
    return sorted(square.ravel()) == list(range(1, n * n + 1)) and len(set(map(sum, naive.lines(rows)))) == 1


def test_mates_of_several_squares():
    rich, plain = self_orthogonal_seed(8), random_seeds(6, 1)[0]
    text = f"{to_string(plain)}\n{to_string(rich)}\n{to_string(self_orthogonal_seed(13))}\n"
    none, many, too_large = cli_json("mates", "-", input=text)
    assert (none["mates"], none["examples"]) == (0, [])
    assert (many["mates"], len(many["examples"]), many["complete"]) == (824, 3, True)
    assert too_large["mates"] is None
    assert too_large["diagonal_transversals"] > 0
    assert len(mates(rich, all=True)[0].examples) == 824
    assert "at least 5 mates" in cli("mates", "-", "--limit", 5, input=to_string(rich)).stdout


def test_a_long_search_shows_progress_and_stops_at_an_interrupt(tmp_path):
    (tmp_path / "rich.txt").write_text(
        to_string(
            np.bitwise_xor.outer([0, 1, 2, 3] * 3, [0, 1, 2, 3] * 3)
            + 4 * (np.add.outer(np.arange(12) // 4, np.arange(12) // 4) % 3)
        )
    )
    search = start("mates", tmp_path / "rich.txt")
    assert any("% done" in line for line in search.stderr)
    search.send_signal(signal.SIGINT)
    errors = search.communicate(timeout=30)[1]
    assert "mates so far" in errors
    assert errors.splitlines()[-1] == "magicseeds: interrupted"
    assert search.returncode == 130


@pytest.mark.parametrize("order", [1, *range(3, 38), 49, 100])
def test_a_magic_square_of_every_order(order):
    built = magic(order)
    assert is_magic(built.rows)
    assert (built.method == "seeds") == (order % 4 != 2 and order % 9 not in (3, 6))
    if built.method == "seeds":
        assert all(naive.is_seed(seed.tolist()) for seed in built.seeds)
        assert np.array_equal(built.rows, order * built.seeds[0] + built.seeds[1] + 1)


@pytest.mark.parametrize(("method", "order"), [("lux", 10), ("complement", 8), ("loubere", 7), ("seeds", 8)])
def test_each_method_can_be_asked_for(method, order):
    built = cli_json("magic", order, "--method", method)
    assert built["method"] == method
    assert is_magic(np.array(built["rows"]))


def test_single_squares_are_wide_enough_for_arithmetic():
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


def test_inspect_names_the_first_failure():
    square = magic(5).rows
    [whole] = inspect(square)
    assert whole.magic
    assert whole.digit_kinds == ["a seed", "a seed"]
    assert np.array_equal(5 * whole.digits[0] + whole.digits[1] + 1, square)
    square[3, 2] = square[0, 0]
    [broken] = inspect(square)
    assert broken.failures["normal"].startswith("cells (0, 0) and (3, 2)")
    assert broken.failures["magic"].startswith("row 3")
    [cyclic] = inspect([[1, 2, 3], [2, 3, 1], [3, 1, 2]])
    assert (cyclic.latin, cyclic.seed, cyclic.rows[0].tolist()) == (True, False, [0, 1, 2])
    assert "anti-diagonal" in cyclic.failures["seed"]


def test_published_magic_squares():
    entries = json.loads(shared("magic_squares.json").read_text())
    answers = cli_json("inspect", "-", input="\n".join(str(entry["rows"]) for entry in entries))
    for entry, answer in zip(entries, answers, strict=True):
        assert all(answer[key] == entry[key] for key in entry.keys() - {"name", "source"}), entry["name"]
