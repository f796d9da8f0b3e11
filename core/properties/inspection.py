"""Checks whether each of many squares is Latin, magic and so on, and finds the first place where each check fails.

Squares have the shape (k, n, n), and `squares.board` defines their ranks. Sums are exact at any size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..integers import widened
from ..kinds.table import KINDS
from ..squares.board import are_orthogonal, clash_in, find_clash, lines_of, lines_that_repeat, ranks_of
from ..squares.sums import block_sums, broken_diagonal_sums, halfway_sums, magic_constant, modes, opposite_sums

# Each check's key, and its label in text.
CHECKS = {
    "latin": "Latin",
    "seed": "a seed",
    "normal": "holds 1 to n²",
    "semi_magic": "semi-magic",
    "magic": "magic",
    "pandiagonal": "pandiagonal",
    "associative": "associative",
}
# The checks that only a magic square of different numbers can pass, and that only such a square gets a reason for.
MAGIC_CHECKS = {"most_perfect": "most-perfect", "bimagic": "bimagic", "from_seeds": "from seeds"}
_NOT_MAGIC = dict.fromkeys(MAGIC_CHECKS, False)

Reasons = list[str | None]  # one for each square, or None where it does not fail


def _first_failures(fails: np.ndarray, *shown: np.ndarray) -> Iterator[tuple[int, ...]]:
    """Yields the index of each square that fails, its first failing position, and each `shown` array's value there."""
    fails = fails.reshape(len(fails), -1)
    squares = np.flatnonzero(fails.any(axis=1))
    indices = fails.argmax(axis=1)[squares]
    found = (array.reshape(len(fails), -1)[squares, indices].tolist() for array in shown)
    return zip(squares.tolist(), indices.tolist(), *found, strict=True)


def _lines(squares: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Returns the names of the rows, columns and diagonals, their flat cells, and each square's entries in them."""
    names, cells = zip(*lines_of(squares.shape[1]), strict=True)
    return list(names), np.array(cells), squares.reshape(len(squares), -1)[:, np.array(cells)]


def _empty_cell_failures(empty: np.ndarray) -> dict[int, str]:
    """Returns a message about the first empty cell of each square that has one, by the square's index."""
    return {square: f"cell {divmod(cell, empty.shape[1])} is empty" for square, cell in _first_failures(empty)}


def _symbol_failures(ranks: np.ndarray) -> dict[str, Reasons]:
    """Returns the reasons why each square is not Latin, and why it is not a seed."""
    order, (names, cells, lines) = ranks.shape[1], _lines(ranks)
    symbols = (ranks.max(axis=(1, 2)) + 1).tolist()
    latin: Reasons = [
        f"it has {number} different entries, not {order}" if number > order else None for number in symbols
    ]
    seed = latin.copy()
    for square, line in _first_failures(lines_that_repeat(lines)):
        if latin[square] is None:
            seed[square] = clash_in(names[line], cells[line].tolist(), lines[square, line].tolist())
            latin[square] = seed[square] if line < 2 * order else None
    return {"latin": latin, "seed": seed}


def _why_not_normal(values: np.ndarray, ranks: np.ndarray) -> Reasons:
    order, size = values.shape[1], values[0].size
    reasons: Reasons = [None] * len(values)
    for square, cell, value in _first_failures((values < 1) | (values > size), values):
        reasons[square] = f"cell {divmod(cell, order)} holds {value}, which is outside 1 to {size}"
    for square in np.flatnonzero(ranks.max(axis=(1, 2)) < size - 1).tolist():
        seen: dict[int, int] = {}
        for cell, value in enumerate([] if reasons[square] else values[square].ravel().tolist()):
            if seen.setdefault(value, cell) != cell:
                reasons[square] = f"cells {divmod(seen[value], order)} and {divmod(cell, order)} both hold {value}"
                break
    return reasons


def _why_not_pandiagonal(values: np.ndarray, targets: np.ndarray) -> Reasons:
    order, sums = values.shape[1], broken_diagonal_sums(values)
    reasons: Reasons = [None] * len(values)
    for square, index, total in _first_failures(sums != targets[:, None], sums):
        direction, column = ("right", index) if index < order else ("left", 2 * order - 1 - index)
        diagonal = f"the broken diagonal down and {direction} from cell (0, {column})"
        reasons[square] = f"{diagonal} adds up to {total}, not {targets[square]}"
    return reasons


def _why_not_associative(values: np.ndarray) -> Reasons:
    sums = opposite_sums(values)
    corners = sums[:, 0, 0].tolist()
    reasons: Reasons = [None] * len(values)
    for square, cell, total in _first_failures(sums != sums[:, :1, :1], sums):
        both = f"cell {divmod(cell, values.shape[1])} and its opposite"
        reasons[square] = f"{both} add up to {total}, but the corners to {corners[square]}"
    return reasons


def _sum_failures(values: np.ndarray, ranks: np.ndarray) -> dict[str, Reasons]:
    """Returns the reasons why each square fails each check of its numbers and sums.

    A line should add up to the magic constant in a square of 1 to n², and otherwise to the most common sum.
    """
    order = values.shape[1]
    values = widened(values, addends=max(order, 2))
    normal, (names, _, lines) = _why_not_normal(values, ranks), _lines(values)
    totals = lines.sum(axis=2)
    targets = np.where([reason is None for reason in normal], magic_constant(order), modes(totals[:, :-2]))
    magic: Reasons = [None] * len(values)
    semi_magic = magic.copy()
    for square, line, total in _first_failures(totals != targets[:, None], totals):
        magic[square] = f"{names[line]} adds up to {total}, not {targets[square]}"
        semi_magic[square] = magic[square] if line < 2 * order else None
    found = {"normal": normal, "semi_magic": semi_magic, "magic": magic}
    for check, reasons in (
        ("pandiagonal", _why_not_pandiagonal(values, targets)),
        ("associative", _why_not_associative(values)),
    ):
        found[check] = [line or reason for line, reason in zip(magic, reasons, strict=True)]
    return found


def _why_not_most_perfect(values: np.ndarray) -> Reasons:
    order = values.shape[1]
    if order % 2:
        return ["its order is odd"] * len(values)
    reasons: Reasons = [None] * len(values)
    for sums, words in (
        (halfway_sums(values), f"cell {{}} and the one {order // 2} further along its diagonal add up"),
        (block_sums(values), "the 2×2 block at cell {} adds up"),
    ):
        for square, cell, total in _first_failures(sums != sums[:, :1, :1], sums):
            reasons[square] = f"{words.format(divmod(cell, order))} to {total}, but at (0, 0) to {sums[square, 0, 0]}"
    return reasons


def _why_not_bimagic(values: np.ndarray) -> Reasons:
    names, _, lines = _lines(values if np.abs(values).max() < 2**24 else values.astype(object))
    totals = (lines * lines).sum(axis=2)
    reasons: Reasons = [None] * len(values)
    for square, line, total in _first_failures(totals != totals[:, :1], totals):
        reasons[square] = f"squared, {names[line]} adds up to {total}, but row 0 to {totals[square, 0]}"
    return reasons


def _why_not_from_seeds(ranks: np.ndarray, are_consecutive: np.ndarray) -> Reasons:
    high, low = (_symbol_failures(digits)["seed"] for digits in np.divmod(ranks, ranks.shape[1]))
    return [
        (a and f"in digit square A, {a}") or (b and f"in digit square B, {b}")
        if has_digits
        else "its numbers have gaps"
        for a, b, has_digits in zip(high, low, are_consecutive, strict=True)
    ]


def _magic_failures(values: np.ndarray, ranks: np.ndarray, are_consecutive: np.ndarray) -> Iterator[dict[str, str]]:
    """Yields the reasons why each magic square of different numbers fails the MAGIC_CHECKS."""
    if len(values) == 0:
        return
    values = widened(values, addends=4)
    found = (_why_not_most_perfect(values), _why_not_bimagic(values), _why_not_from_seeds(ranks, are_consecutive))
    for reasons in zip(*found, strict=True):
        yield {check: reason for check, reason in zip(MAGIC_CHECKS, reasons, strict=True) if reason}


@dataclass(frozen=True)
class Inspection:
    """The results of the checks of one square. `failures` gives the reasons for the flags that are false."""

    order: int
    _entries: np.ndarray  # a Latin square, whole or partial, has symbols from 0
    _empty: np.ndarray | None  # a mask of the empty cells, or None if there are none
    latin: bool
    seed: bool
    normal: bool  # it holds 1 to n²
    semi_magic: bool  # this and the next three depend only on sums, so entries may repeat
    magic: bool
    pandiagonal: bool
    associative: bool
    most_perfect: bool  # this and the next two need different numbers
    bimagic: bool
    from_seeds: bool
    failures: dict[str, str]  # the reason for each check that fails
    digits: np.ndarray | None  # A and B in n·A + B + its least entry, if it is semi-magic with consecutive numbers
    kinds: list[str]  # the kinds of a seed
    orthogonal_to_previous: bool | None  # None unless it follows a square of the same order

    @cached_property
    def rows(self) -> np.ndarray:
        """The square, masked where a cell is empty. It is made on first use, since masked arrays are slow to make."""
        return np.ma.masked_array(self._entries, False if self._empty is None else self._empty)

    @property
    def _printable_rows(self) -> np.ndarray:
        """The fast path for printing: like `rows`, but an ordinary array if no cell is empty."""
        return self._entries if self._empty is None else self.rows

    @property
    def digit_verdicts(self) -> list[str]:
        """For each of the two digit squares, "a seed", "Latin" or "not Latin". It is empty if there are no digits."""
        return [
            "not Latin" if find_clash(digits, diagonals=False) else "Latin" if find_clash(digits) else "a seed"
            for digits in ([] if self.digits is None else self.digits)
        ]

    def to_json(self) -> dict[str, Any]:
        """Returns the fields as plain lists and values, with None for an empty cell."""
        answer = {"order": self.order, "rows": None, **vars(self)}
        del answer["_entries"], answer["_empty"]
        answer["rows"] = self._printable_rows.tolist()
        answer["digits"] = None if self.digits is None else self.digits.tolist()
        if self.orthogonal_to_previous is None:
            del answer["orthogonal_to_previous"]
        return answer


def _kinds_of(ranks: np.ndarray, are_seeds: np.ndarray) -> list[list[str]]:
    """Returns the names of each square's kinds. Only the squares that `are_seeds` marks can have any."""
    found: list[list[str]] = [[] for _ in ranks]
    seeds, indices = ranks[are_seeds], np.flatnonzero(are_seeds)
    for name, kind in KINDS.items():
        for index in indices[kind.holds(seeds)].tolist():
            found[index].append(name)
    return found


def _orthogonal_to_previous(ranks: np.ndarray, previous: np.ndarray | None) -> list[bool | None]:
    """Returns whether each square is orthogonal to the one before it, or None if that one has another order."""
    order = ranks.shape[1]
    follows = previous is not None and len(previous) == order
    if previous is not None and follows:
        ranks = np.concatenate([ranks_of(np.ma.getdata(previous)[None], np.ma.getmaskarray(previous)[None]), ranks])
    ranks = np.where(ranks < order, ranks, -1)
    return ([] if follows else [None]) + list(are_orthogonal(ranks[1:], ranks[:-1]).tolist())


def inspect_squares(
    values: np.ndarray,
    empty: np.ndarray,
    bases: np.ndarray,
    previous: np.ndarray | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the fields of an `Inspection` for each square.

    Args:
        values: The squares' entries, of shape (k, n, n).
        empty: A mask of their empty cells, of the same shape.
        bases: Each square's lowest symbol, of shape (k,). A Latin square with symbols from there is renumbered from 0.
        previous: The square before the first of them, masked where it is empty, or None.
    """
    order, ranks, is_partial = values.shape[1], ranks_of(values, empty), np.asarray(empty.any(axis=(1, 2)))
    reasons = _symbol_failures(ranks)
    is_latin, is_seed = (np.equal(reasons[check], None) for check in ("latin", "seed"))  # type: ignore[call-overload]
    reasons |= _sum_failures(values, ranks)
    for index, reason in _empty_cell_failures(empty).items():
        for check, by_square in reasons.items():
            by_square[index] = (by_square[index] if check in ("latin", "seed") else None) or reason
    lowest = bases[:, None, None]
    has_symbols = is_latin & (empty | ((values >= lowest) & (values < lowest + order))).all(axis=(1, 2)) & (order > 1)
    shown = np.where(has_symbols[:, None, None], values - lowest.astype(values.dtype), values)
    span = values.max(axis=(1, 2)).astype(object) - values.min(axis=(1, 2)).astype(object)
    are_different = ranks.max(axis=(1, 2)) == order * order - 1
    are_consecutive = are_different & (span == order * order - 1)
    magic = [index for index in np.flatnonzero(are_different).tolist() if reasons["magic"][index] is None]
    more = dict(zip(magic, _magic_failures(values[magic], ranks[magic], are_consecutive[magic]), strict=True))
    kinds, orthogonal = _kinds_of(ranks, is_seed & ~is_partial), _orthogonal_to_previous(ranks, previous)
    for index, its_reasons in enumerate(zip(*(reasons[check] for check in CHECKS), strict=True)):
        failures = {check: reason for check, reason in zip(CHECKS, its_reasons, strict=True) if reason}
        has_digits = are_consecutive[index] and "semi_magic" not in failures
        yield {
            "order": order,
            "_entries": shown[index],
            "_empty": empty[index] if is_partial[index] else None,
            **{check: check not in failures for check in CHECKS},
            **({check: check not in more[index] for check in MAGIC_CHECKS} if index in more else _NOT_MAGIC),
            "failures": failures | more[index] if index in more else failures,
            "digits": np.array(np.divmod(ranks[index], order)) if has_digits else None,
            "kinds": kinds[index],
            "orthogonal_to_previous": orthogonal[index],
        }
