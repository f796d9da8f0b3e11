"""`predict` and `walk_square` accept integers of any type, and raise InputError for anything else."""

import numpy as np
import pytest

from magicseeds.core import InputError, Walk, predict, walk_square

MASKED = np.ma.masked_array([[0, 1], [1, 0]], [[0, 1], [0, 0]])
CLASSIC = Walk(3, 0, 1, -1, 1, 1, 0)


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
