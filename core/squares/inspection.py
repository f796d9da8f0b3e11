"""Finds which kinds of square a square is, and for each other kind the first place where it fails."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..integers import read_integers, wide_enough
from .board import EMPTY, find_clash, first_cell
from .sums import check_sums, first_failing_diagonal, first_failing_pair, opposite_sums

KINDS = {
    "latin": "Latin",
    "seed": "a seed",
    "normal": "holds 1 to n²",
    "semi_magic": "semi-magic",
    "magic": "magic",
    "pandiagonal": "pandiagonal",
    "associative": "associative",
}


@dataclass(frozen=True)
class Inspection:
    """What one square is. `failures` gives the reason for each flag that is false."""

    order: int
    rows: np.ndarray  # masked where a cell is empty; a Latin square, whole or partial, has symbols from 0
    latin: bool
    seed: bool
    normal: bool  # it holds 1 to n²
    semi_magic: bool  # this and the rest are judged by sums, so entries may repeat
    magic: bool
    pandiagonal: bool
    associative: bool
    failures: dict[str, str]  # the reason, for each of KINDS that it is not
    digits: np.ndarray | None  # A and B in n·A + B + its least entry, if it is semi-magic with consecutive numbers

    @property
    def digit_kinds(self) -> list[str]:
        """For each of the two digit squares, "a seed", "Latin" or "not Latin". It is empty if there are no digits."""
        return [
            "not Latin" if find_clash(digits, diagonals=False) else "Latin" if find_clash(digits) else "a seed"
            for digits in ([] if self.digits is None else self.digits)
        ]

    def to_json(self) -> dict[str, Any]:
        """Returns the fields as plain lists and values, with None for an empty cell."""
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in vars(self).items()}


def _symbol_failures(values: np.ndarray, empty: np.ndarray) -> dict[str, str | None]:
    """Returns why the square is not Latin and why it is no seed, with None where it is."""
    symbols = np.unique(values[~empty])
    ranks = np.where(empty, EMPTY, np.searchsorted(symbols, values))
    too_many = f"it has {len(symbols)} different entries, not {len(values)}" if len(symbols) > len(values) else None
    latin = too_many or find_clash(ranks, diagonals=False)
    return {"latin": latin, "seed": latin or find_clash(ranks)}


def _why_not_normal(values: np.ndarray) -> str:
    if cell := first_cell((values < 1) | (values > values.size)):
        return f"cell {cell} holds {values[cell]}, which is outside 1 to {values.size}"
    repeat = np.ones(values.size, bool)
    repeat[np.unique(values, return_index=True)[1]] = False
    cell = first_cell(repeat.reshape(values.shape))
    return f"cells {first_cell(values == values[cell])} and {cell} both hold {values[cell]}"


def _why_not_pandiagonal(values: np.ndarray, target: int) -> str | None:
    if (diagonal := first_failing_diagonal(values, target)) is None:
        return None
    column, direction, total = diagonal
    return f"the broken diagonal down and {direction} from cell (0, {column}) adds up to {total}, not {target}"


def _why_not_associative(values: np.ndarray) -> str | None:
    if (cell := first_failing_pair(values)) is None:
        return None
    sums = opposite_sums(values)
    return f"cell {cell} and its opposite add up to {sums[cell]}, but the corners to {sums[0, 0]}"


def _sum_failures(values: np.ndarray) -> dict[str, str | None]:
    """Returns why a full square is not of each kind that its sums decide, with None where it is."""
    sums = check_sums(values)
    line = next((f"{line.name()} adds up to {line.total}, not {sums.target}" for line in sums.failing), None)
    return {
        "normal": None if sums.normal else _why_not_normal(values),
        "semi_magic": None if sums.semi_magic else line,
        "magic": line,
        "pandiagonal": line or _why_not_pandiagonal(values, sums.target),
        "associative": line or _why_not_associative(values),
    }


def inspect_square(values: np.ndarray, empty: np.ndarray, base: int) -> Inspection:
    """Returns what a square of integers is. `empty` marks its empty cells.

    If the square is Latin with symbols from `base` on, the result shows them from 0.
    """
    values, _ = read_integers(values, "the square")
    order, reasons = len(values), _symbol_failures(values, empty)
    has_symbols = order > 1 and not reasons["latin"] and np.isin(values[~empty], base + np.arange(order)).all()
    if empty.any():
        reasons = {kind: reasons.get(kind) or f"cell {first_cell(empty)} is empty" for kind in KINDS}
    else:
        reasons |= _sum_failures(values)
    counted = wide_enough(values, terms=2) - int(values.min())
    has_digits = not reasons["semi_magic"] and np.array_equal(np.sort(counted, axis=None), np.arange(order * order))
    return Inspection(
        order,
        np.ma.masked_array(values - base if has_symbols else values, empty),
        **{kind: not reasons[kind] for kind in KINDS},
        failures={kind: reason for kind, reason in reasons.items() if reason},
        digits=np.array(np.divmod(counted.astype(np.int64), order)) if has_digits else None,
    )
