"""`inspect`."""

import json

import numpy as np

from magicseeds.core import check_sums
from magicseeds.pipeline import inspect, magic

from support import cli_json, shared


def test_inspect_names_the_first_failure():
    square = magic(5).rows
    [whole] = inspect(square)
    assert whole.magic
    assert whole.digit_verdicts == ["a seed", "a seed"]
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


def test_a_square_is_compared_with_the_one_before():
    first, second = magic(5).seeds
    found = inspect([first, second + 1, second, magic(5).rows, magic(4).seeds[0], *magic(4).seeds])
    assert [each.orthogonal_to_previous for each in found] == [None, True, False, False, None, False, True]
    assert ["orthogonal_to_previous" in each.to_json() for each in found[:2]] == [False, True]
    many = inspect(np.array([first, second] * 5000))
    assert all(each.orthogonal_to_previous for each in many[1:])


def test_the_two_meanings_of_pandiagonal():
    [seed], [square] = inspect(magic(5).seeds[0]), inspect(magic(5).rows)
    assert seed.kinds == ["self_orthogonal", "doubly_self_orthogonal", "centrally_symmetric", "pandiagonal"]
    assert (square.kinds, square.pandiagonal) == ([], True)


def test_batch_inspection_agrees_with_check_sums():
    random = np.random.default_rng(0)
    squares = magic(4, sample=300).to_numpy().astype(int)
    squares[100:, 1, 2] += random.integers(-1, 2, 200)
    squares[200:] = random.integers(0, 2, (100, 4, 4))
    for square, found in zip(squares, inspect(squares), strict=True):
        sums = check_sums(square)
        assert all(
            getattr(found, name) == getattr(sums, name)
            for name in ("normal", "semi_magic", "magic", "pandiagonal", "associative")
        )
        assert sums.magic or found.failures["magic"].startswith(sums.failing[0].name())


def test_rows_are_always_a_masked_array():
    full, partial = found = inspect(["0110", "0..0"])
    assert (full.rows.mask.tolist(), partial.rows.mask.tolist()) == ([[False] * 2] * 2, [[False, True], [True, False]])
    printed = cli_json("inspect", "-", input="0 1\n1 0\n\n0 .\n. 0\n")
    expected = [[[0, 1], [1, 0]], [[0, None], [None, 0]]]
    assert [each["rows"] for each in printed] == [each.to_json()["rows"] for each in found] == expected
    assert printed[0]["where"] != printed[1]["where"]
    assert not any(key.startswith("_") for key in printed[0])


def test_sums_of_huge_entries_do_not_overflow():
    big = 2**62
    assert not inspect([[big] * 4, [-big] * 4, [big] * 4, [-big] * 4])[0].semi_magic
