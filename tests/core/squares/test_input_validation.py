"""The functions that take squares or strings read every valid form exactly, and raise InputError for the rest."""

from fractions import Fraction

import numpy as np
import pytest

from magicseeds.core import InputError, check_sums, from_string, to_string
from magicseeds.core.squares.board import as_partial_square, as_squares, as_squares_with_gaps
from magicseeds.core.squares.notation import parse_unchecked

LO_SHU = [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
MASKED = np.ma.masked_array([[0, 1], [1, 0]], [[0, 1], [0, 0]])
NOT_SQUARES = [
    [],
    [[]],
    5,
    None,
    [0, 1],
    [[0, 1]],
    [[0, 1], [1]],
    [[2.9]],
    [[np.inf]],
    [[Fraction(1, 2)]],
    [[1j]],
    [["1"]],
    [[True]],
    [[None, "x"], [0, 0]],
    np.zeros((0, 0)),
    np.zeros((1, 1, 1, 1), int),
]


@pytest.mark.parametrize(
    "text", ["012", "", "01100", "01 0", "0110\n", "01é0", "01٠0", "A" * 144, "2", "0120", "1231", b"0110", None, 110]
)
def test_from_string_refuses(text):
    with pytest.raises(InputError):
        from_string(text)


@pytest.mark.parametrize(
    ("text", "rows"), [("0110", [[0, 1], [1, 0]]), ("122.", [[1, 2], [2, -1]]), (".", [[-1]]), ("1", [[1]])]
)
def test_from_string_keeps_the_symbols_as_written(text, rows):
    assert from_string(text).tolist() == parse_unchecked(text).tolist() == rows
    assert (from_string(text).dtype, parse_unchecked(text).dtype) == (np.int64, np.int8)


def test_every_digit_round_trips():
    square = np.add.outer(range(36), range(36)) % 36
    assert np.array_equal(from_string(to_string(square)), square)


@pytest.mark.parametrize(
    "square",
    [
        MASKED,
        list(MASKED),
        MASKED.astype(np.uint8),
        MASKED.astype(object),
        [[0, -1], [1, 0]],
        [[0, None], [1, 0]],
        [[0, np.ma.masked], [1, 0]],
        np.array([[0, np.nan], [1, 0]], np.float16),
        np.ma.masked_equal([[0, 0.5], [1, 0]], 0.5),
        np.ma.masked_greater(np.array([[0, 2**64 - 1], [1, 0]], np.uint64), 1),
    ],
)
def test_every_form_of_an_empty_cell(square):
    assert to_string(square) == "0.10"
    for rows, count in ((square, 1), ([square, square], 2)):
        values, empty = as_squares_with_gaps(rows)
        assert values.dtype == np.int64
        assert values.tolist() == as_squares(rows).tolist() == [[[0, -1], [1, 0]]] * count
        assert empty.tolist() == [[[False, True], [False, False]]] * count


def test_the_callers_array_is_not_modified():
    as_squares(MASKED)
    assert MASKED.data.tolist() == [[0, 1], [1, 0]]


def test_minus_one_is_a_value_if_the_square_has_smaller_ones():
    _, empty = as_squares_with_gaps([[[-1, -2], [None, 0]], [[-1, 2], [None, 0]]])
    assert empty.reshape(2, 4).tolist() == [[False, False, True, False], [True, False, True, False]]


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, float])
def test_an_empty_array_of_squares(dtype):
    assert [array.shape for array in as_squares_with_gaps(np.zeros((0, 4, 4), dtype))] == [(0, 4, 4)] * 2


def test_large_entries_are_not_rounded():
    assert as_squares([[2**63 - 1, 2.0], [2**53 + 1, -(2**63)]]).ravel().tolist() == [2**63 - 1, 2, 2**53 + 1, -(2**63)]


@pytest.mark.parametrize(
    "rows", [*NOT_SQUARES, [[2**63]], [[-(10**5000)]], [[2.0**63]], np.array([[2**63]], np.uint64)]
)
def test_as_squares_refuses(rows):
    with pytest.raises(InputError):
        as_squares(rows)


@pytest.mark.parametrize(
    "square", [*NOT_SQUARES, [[36]], [[-2]], [[256]], np.full((2, 2, 2), 36), np.zeros((2, 2, 3), int)]
)
def test_to_string_refuses(square):
    with pytest.raises(InputError):
        to_string(square)


@pytest.mark.parametrize("square", [*NOT_SQUARES, np.zeros((0, 4, 4)), [[np.nan]], MASKED, list(MASKED), "012", "0.10"])
def test_check_sums_refuses(square):
    with pytest.raises(InputError):
        check_sums(square)


@pytest.mark.parametrize("target", [15.5, "15", np.nan, [15], True])
def test_check_sums_refuses_a_target(target):
    with pytest.raises(InputError, match="`target`"):
        check_sums(LO_SHU, target)


@pytest.mark.parametrize("square", [np.array(LO_SHU, float), np.array(LO_SHU, np.uint64), to_string(LO_SHU)])
def test_check_sums_takes_other_forms(square):
    assert check_sums(square) == check_sums(square, 15.0) == check_sums(LO_SHU)
    assert not check_sums(square, 15 + 2**64).semi_magic


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[0, -1], [-1, 0]], r"\(0, 0\) and \(1, 1\).*main diagonal"),
        ([[0, 2], [-1, -1]], "symbols 0 to 1"),
        ([[0, 1], [1]], "differ in length"),
        ([[0.5]], "whole numbers"),
        (np.full((13, 13), -1), "orders 1 to 12"),
    ],
)
def test_bad_partial_squares(rows, words):
    with pytest.raises(InputError, match=words):
        as_partial_square(rows)
