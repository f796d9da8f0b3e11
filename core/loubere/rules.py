"""What a walk will make, from a few greatest common divisors. See docs/loubere.md."""

from typing import Any, NamedTuple

import numpy as np

from .walk import Walk


class Diagonal(NamedTuple):
    """A diagonal of a semi-magic walk adds up exactly when `period` divides `offset`."""

    period: Any
    offset: Any


class Prediction(NamedTuple):
    determinant: Any  # of the step and the jump
    filled: Any
    main_diagonal: Diagonal
    anti_diagonal: Diagonal
    complete: Any
    semi_magic: Any
    magic: Any
    pandiagonal: Any
    associative: Any


def predict(walk: Walk) -> Prediction:
    """For one walk, or for many at once."""
    n = walk.order
    start_row, start_col, step_row, step_col, jump_row, jump_col = (part % n for part in walk[1:])
    shared_with_n = np.gcd(np.arange(n), n)

    def factor(value: Any) -> Any:
        return shared_with_n[value % n]

    lap_row, lap_col = jump_row - step_row, jump_col - step_col  # from one lap's start to the next one's
    off_row, off_col = (jump_row - 2 * start_row - 1) % n, (jump_col - 2 * start_col - 1) % n
    determinant = step_row * jump_col - step_col * jump_row
    common = factor(np.gcd(np.gcd(step_row, step_col), np.gcd(jump_row, jump_col)))
    main, anti = (
        Diagonal(factor((step_row + sign * step_col) * (lap_row + sign * lap_col)), (off_row + sign * off_col) % n)
        for sign in (-1, 1)
    )
    complete = factor(determinant) == 1
    semi_magic = complete & (factor(step_row * step_col) == 1) & (factor(lap_row * lap_col) == 1)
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
