"""Predicts what a walk will make, from a few greatest common divisors. docs/loubere.md states the rules."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from .walk import Walk, reduced

_MAX_PREDICTED_ORDER = 2**30  # the rules multiply numbers below 2n, and int64 must hold the products
_MAX_TABULATED_ORDER = 2**16

# Arrays for many walks, and scalars for one.
Integers: TypeAlias = npt.NDArray[np.int64] | Any
Flags: TypeAlias = npt.NDArray[np.bool_] | Any


class Diagonal(NamedTuple):
    """A diagonal of a semi-magic walk adds up to the magic constant exactly when `period` divides `offset`."""

    period: Integers
    offset: Integers


class Prediction(NamedTuple):
    """The result of `predict` for a walk. The fields hold scalars for one walk, and NumPy arrays for many.

    Attributes:
        determinant: The determinant of the step and the jump, each taken modulo n.
        filled: The number of cells that the walk fills.
        main_diagonal: A `period` and an `offset`. In a semi-magic square, that diagonal adds up to the magic constant
            exactly when the period divides the offset.
        anti_diagonal: The same for the anti-diagonal.
        complete: Whether the walk fills every cell.
        semi_magic: Whether every row and column adds up to the magic constant.
        magic: Whether both diagonals do too.
        pandiagonal: Whether every broken diagonal does too.
        associative: Whether it is magic, and opposite cells add up to n² + 1.

    Example:
        >>> int(predict(Walk(5, 0, 0, 1, 1, 2, 2)).filled)
        5
    """

    determinant: Integers
    filled: Integers
    main_diagonal: Diagonal
    anti_diagonal: Diagonal
    complete: Flags
    semi_magic: Flags
    magic: Flags
    pandiagonal: Flags
    associative: Flags


def predict(walk: Walk) -> Prediction:
    """Predicts from a walk's parameters whether its square is magic, pandiagonal and so on, without walking it.

    Args:
        walk: One walk, or many whose fields are arrays, of an order up to 2³⁰.

    Returns:
        A `Prediction`, with the number of cells filled and a flag for each magic property.

    Raises:
        InputError: If the order is out of range, a field holds anything but whole numbers, or the fields' arrays do
            not broadcast together.

    Example:
        >>> prediction = predict(Walk(3, 0, 1, -1, 1, 1, 0))
        >>> bool(prediction.magic), bool(prediction.pandiagonal)
        (True, False)
    """
    n, start_row, start_col, step_row, step_col, jump_row, jump_col = reduced(walk, _MAX_PREDICTED_ORDER)
    table = np.gcd(np.arange(n), n) if n <= _MAX_TABULATED_ORDER else None  # a lookup table is faster for many walks

    def gcd_with_order(value: Any) -> Any:
        """Returns the greatest common divisor of a value and the order."""
        return np.gcd(value, n) if table is None else table[value % n]

    shift_row, shift_col = jump_row - step_row, jump_col - step_col  # from one loop's first cell to the next one's
    off_row, off_col = (jump_row - 2 * start_row - 1) % n, (jump_col - 2 * start_col - 1) % n
    determinant = step_row * jump_col - step_col * jump_row
    common = gcd_with_order(np.gcd(np.gcd(step_row, step_col), np.gcd(jump_row, jump_col)))
    main, anti = (
        Diagonal(
            gcd_with_order((step_row + sign * step_col) * (shift_row + sign * shift_col)),
            (off_row + sign * off_col) % n,
        )
        for sign in (-1, 1)
    )
    complete = gcd_with_order(determinant) == 1
    semi_magic = complete & (gcd_with_order(step_row * step_col) == 1) & (gcd_with_order(shift_row * shift_col) == 1)
    magic = semi_magic & (main.offset % main.period == 0) & (anti.offset % anti.period == 0)
    return Prediction(
        determinant,
        n * n // np.gcd(determinant, n * common),
        main,
        anti,
        complete,
        semi_magic,
        magic,
        pandiagonal=semi_magic & (main.period == 1) & (anti.period == 1),
        associative=magic & (off_row == 0) & (off_col == 0),
    )
