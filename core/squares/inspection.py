"""What a square is, and the first place where it fails to be more."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .board import EMPTY, find_clash
from .sums import check_sums, first_odd_diagonal, first_odd_pair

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
    order: int
    rows: np.ndarray  # masked where a cell is empty; a Latin square, whole or partial, has symbols from 0
    latin: bool
    seed: bool
    normal: bool  # it holds 1 to n²
    semi_magic: bool  # this and the rest are judged by sums, so entries may repeat
    magic: bool
    pandiagonal: bool
    associative: bool
    failures: dict[str, str]  # for each kind that it is not
    digits: np.ndarray | None  # of a semi-magic square of consecutive numbers: A and B in n·A + B + its least

    @property
    def digit_kinds(self) -> list[str]:
        return [
            "not Latin" if find_clash(digits, diagonals=False) else "Latin" if find_clash(digits) else "a seed"
            for digits in ([] if self.digits is None else self.digits)
        ]

    def to_json(self) -> dict[str, Any]:
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in vars(self).items()}


def _first(cells: np.ndarray) -> tuple[int, ...]:
    return tuple(np.argwhere(cells)[0].tolist())


def _symbol_failures(values: np.ndarray, empty: np.ndarray) -> dict[str, str | None]:
    symbols = np.unique(values[~empty])
    ranks = np.where(empty, EMPTY, np.searchsorted(symbols, values))
    too_many = f"it has {len(symbols)} different entries, not {len(values)}" if len(symbols) > len(values) else None
    latin = too_many or find_clash(ranks, diagonals=False)
    return {"latin": latin, "seed": latin or find_clash(ranks)}


def _why_not_normal(values: np.ndarray) -> str:
    if (outside := (values < 1) | (values > values.size)).any():
        return f"cell {_first(outside)} holds {values[_first(outside)]}, which is outside 1 to {values.size}"
    repeat = np.ones(values.size, bool)
    repeat[np.unique(values, return_index=True)[1]] = False
    cell = _first(repeat.reshape(values.shape))
    return f"cells {_first(values == values[cell])} and {cell} both hold {values[cell]}"


def _sum_failures(values: np.ndarray) -> dict[str, str | None]:
    sums = check_sums(values)
    line = next((f"{line.name()} adds up to {line.total}, not {sums.target}" for line in sums.failing), None)
    return {
        "normal": None if sums.normal else _why_not_normal(values),
        "semi_magic": None if sums.semi_magic else line,
        "magic": line,
        "pandiagonal": line or first_odd_diagonal(values, sums.target),
        "associative": line or first_odd_pair(values),
    }


def inspect_square(values: np.ndarray, empty: np.ndarray, base: int) -> Inspection:
    """`base` is its lowest symbol, in case it is Latin."""
    order, reasons = len(values), _symbol_failures(values, empty)
    has_symbols = order > 1 and not reasons["latin"] and np.isin(values[~empty], base + np.arange(order)).all()
    if empty.any():
        reasons = {kind: reasons.get(kind) or f"cell {_first(empty)} is empty" for kind in KINDS}
    else:
        reasons |= _sum_failures(values)
    counted = values - values.min()
    has_digits = not reasons["semi_magic"] and np.array_equal(np.sort(counted, axis=None), np.arange(order * order))
    return Inspection(
        order,
        np.ma.masked_array(values - base * has_symbols, empty),
        **{kind: not reasons[kind] for kind in KINDS},
        failures={kind: reason for kind, reason in reasons.items() if reason},
        digits=np.array(np.divmod(counted, order)) if has_digits else None,
    )
