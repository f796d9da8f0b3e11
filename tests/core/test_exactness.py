"""The public functions and `as_squares` return an exact answer for any input, or raise InputError."""

import doctest
from fractions import Fraction
from statistics import multimode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magicseeds import core
from magicseeds.core import InputError, Walk, check_sums, from_string, predict, to_string, walk_square
from magicseeds.core.properties.inspection import Inspection, inspect_squares
from magicseeds.core.squares.board import as_squares, as_squares_with_gaps
from magicseeds.core.squares.notation import parse_unchecked
from magicseeds.core.squares.sums import modes

import naive

LO_SHU = [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
MASKED = np.ma.masked_array([[0, 1], [1, 0]], [[0, 1], [0, 0]])
CLASSIC = Walk(3, 0, 1, -1, 1, 1, 0)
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


@pytest.mark.parametrize("name", core.__all__)
def test_a_public_name_has_an_example_that_passes(name):
    names = {name: getattr(core, name) for name in core.__all__}
    example = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted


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


@given(st.lists(st.sampled_from([0, 1, 2**62, -(2**62), 2**63, -(2**63), 2**64, 10**30]), min_size=16, max_size=16))
def test_line_sums_are_exact(cells):
    rows = [cells[k : k + 4] for k in range(0, 16, 4)]
    assert sorted(line.total for line in check_sums(rows, 7).failing) == sorted(map(sum, naive.lines(rows)))


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=12))
def test_the_commonest_total_is_the_least_of_the_most_frequent(totals):
    assert modes(np.array([totals])).tolist() == [min(multimode(totals))]


def inspected(square):
    [fields] = inspect_squares(square[None], np.zeros((1, *square.shape), bool), np.zeros(1, int))
    return Inspection(**fields)


def test_sums_that_are_equal_only_after_overflow():
    assert not check_sums(np.outer([1, -1, 1, -1], [2**62] * 4)).semi_magic
    assert check_sums(np.full((3, 3), 2**64 - 1, np.uint64)).target == 3 * (2**64 - 1)
    assert check_sums([[10**5000 * cell for cell in row] for row in LO_SHU]).associative
    wrapping = 2**62 * np.array([[1, 1, -1, -1], [-1, -1, 1, 1], [1, 1, -1, -1], [-1, -1, 1, 1]])  # opposites: ±2^63
    found = inspected(wrapping)
    assert found.magic
    assert f"add up to {-(2**63)}, but the corners to {2**63}" in found.failures["associative"]


@pytest.mark.parametrize(
    ("shift", "dtype"), [(2**63 - 10, np.int64), (-(2**63) - 1, np.int64), (2**63, np.uint64), (118, np.int8)]
)
def test_inspection_is_exact_at_the_limits_of_a_dtype(shift, dtype):
    rows = [[cell + shift for cell in row] for row in LO_SHU]
    found = inspected(np.array(rows, dtype))
    assert (found.magic, found.associative, found.pandiagonal) == (True, True, False)
    assert found.failures["pandiagonal"].endswith(f"not {15 + 3 * shift}")
    assert found.to_json()["rows"] == rows
    assert (3 * found.digits[0] + found.digits[1] + 1).tolist() == LO_SHU


@pytest.mark.parametrize("function", [predict, walk_square])
@pytest.mark.parametrize(
    "walk",
    [
        *(CLASSIC._replace(order=order) for order in (0, -3, 2.5, "3", None, 2**31, 10**5000, np.array([3, 5]))),
        *(CLASSIC._replace(step_row=step) for step in (0.5, np.nan, None, "1", [0.5], [[1], [1, 2]], MASKED)),
        CLASSIC._replace(step_row=np.arange(2), step_col=np.arange(3)),
        tuple(CLASSIC),
    ],
)
def test_a_bad_walk_is_refused(function, walk):
    with pytest.raises(InputError):
        function(walk)


def test_walk_square_takes_only_one_walk():
    with pytest.raises(InputError, match="one walk"):
        walk_square(CLASSIC._replace(step_row=np.arange(2)))


@pytest.mark.parametrize("convert", [float, np.int8, np.uint8, np.uint64, lambda value: value + 105 * 10**30])
def test_a_walk_does_not_depend_on_the_type_of_its_numbers(convert):
    plain = Walk(105, 100, 90, 103, 101, 97, 88)
    walk = Walk(np.int8(105), *map(convert, plain[1:]))
    assert np.array_equal(walk_square(walk), walk_square(plain))
    assert predict(walk) == predict(plain)
    many = predict(Walk(105.0, *(np.array([part] * 2) for part in walk[1:])))
    assert many.determinant.tolist() == [103 * 88 - 101 * 97] * 2


def test_a_prediction_for_the_largest_odd_order():
    order = 2**30 - 1
    prediction = predict(Walk(order, 0, order // 2, -1, 1, 1, 0))
    assert (prediction.filled, prediction.associative, prediction.pandiagonal) == (order**2, True, False)
