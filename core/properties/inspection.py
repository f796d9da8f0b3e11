"""Checks whether each of many squares is Latin, magic and so on, and finds the first place where each check fails.

Squares have the shape (k, n, n), and `squares.board` defines their ranks. Sums are exact at any size.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..integers import widened
from ..kinds.table import KINDS
from ..squares.board import (
    are_latin,
    are_orthogonal,
    clash_message,
    lines_of,
    lines_that_repeat,
    ranks_of,
    repeat_in_rows_or_columns,
)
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

Reasons = np.ndarray  # of objects: a message for each square, or None where it does not fail


def _reasons(fails: np.ndarray, message: Callable[..., str], *shown: np.ndarray) -> Reasons:
    """Gives each square that fails the message for its first failing position, and each `shown` array's value there.

    Args:
        fails: A mask of the failing positions, with the squares on its first axis.
        message: Takes the flat position, and then those values.
        shown: Arrays that broadcast to that mask.
    """
    reasons, flat = np.full(len(fails), None), fails.reshape(len(fails), -1 if len(fails) else 1)
    squares = np.flatnonzero(flat.any(axis=1))
    positions = flat.argmax(axis=1)[squares]
    places = squares, *np.unravel_index(positions, fails.shape[1:] or 1)[: fails.ndim - 1]
    values = (np.broadcast_to(array, fails.shape)[places].tolist() for array in shown)
    reasons[squares] = [*map(cache(message), positions.tolist(), *values)]  # many squares fail alike
    return reasons


def _holds(reasons: Reasons) -> np.ndarray:
    """Returns a mask of the squares that pass."""
    return ~reasons.astype(bool)


def _or_else(reasons: Reasons, more: Callable[..., Reasons], *arrays: np.ndarray) -> Reasons:
    """Gives each square that has no reason yet the one that `more` finds, from those squares' entries of `arrays`."""
    reasons, passing = reasons.copy(), _holds(reasons)
    if passing.any():
        reasons[passing] = more(*(array[passing] for array in arrays))
    return reasons


def _lines(squares: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Returns the names of the rows, columns and diagonals, their flat cells, and each square's entries in them."""
    names, cells = zip(*lines_of(squares.shape[1]), strict=True)
    return list(names), np.array(cells), squares.reshape(len(squares), -1).take(cells, axis=1)


def _first_repeats(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns a mask of the ranks that came earlier in their row, and where each row's first such rank first came."""
    by_rank = rows.argsort(axis=1, kind="stable")
    ascending, repeats = np.take_along_axis(rows, by_rank, axis=1), np.zeros(rows.shape, bool)
    np.put_along_axis(repeats, by_rank[:, 1:], (np.diff(ascending) == 0) & (ascending[:, 1:] >= 0), axis=1)
    repeated = np.take_along_axis(rows, repeats.argmax(axis=1, keepdims=True), axis=1)
    return repeats, (rows == repeated).argmax(axis=1, keepdims=True)


def _clashes(ranks: np.ndarray) -> Reasons:
    """Names the first two cells of one line that have the same rank. Rows and columns come before diagonals."""
    order, (names, cells, lines) = ranks.shape[1], _lines(ranks.astype(np.int16))
    line = lines_that_repeat(lines).argmax(axis=1)
    repeats, first = _first_repeats(lines[np.arange(len(lines)), line])

    def message(second: int, first: int, line: int) -> str:
        return clash_message(order, names[line], int(cells[line, first]), int(cells[line, second]))

    return _reasons(repeats, message, first, line[:, None])


def _symbol_failures(ranks: np.ndarray) -> dict[str, Reasons]:
    """Returns the reasons why each square is not Latin, and why it is not a seed."""
    order, symbols = ranks.shape[1], ranks.max(axis=(1, 2)) + 1
    too_many = _reasons(symbols > order, lambda _, number: f"it has {number} different entries, not {order}", symbols)
    seed = too_many.copy()
    unsure = ~are_latin(ranks.clip(max=order).astype(np.int8), diagonals=True)  # a quick test first
    seed[unsure] = _or_else(too_many[unsure], _clashes, ranks[unsure])
    latin, unsure = seed.copy(), np.flatnonzero(_holds(too_many) & ~_holds(seed))
    latin[unsure[~repeat_in_rows_or_columns(ranks[unsure])]] = None
    return {"latin": latin, "seed": seed}


def digit_verdicts(digits: np.ndarray) -> list[str]:
    """Returns "a seed", "Latin" or "not Latin" for each of some squares of digits."""
    repeats = lines_that_repeat(_lines(digits.astype(np.int16))[2])
    verdicts = np.array(["a seed", "Latin", "not Latin"], object)
    return list(verdicts[np.add(repeats.any(axis=1), repeats[:, :-2].any(axis=1), dtype=int)])


def _why_not_normal(values: np.ndarray, ranks: np.ndarray) -> Reasons:
    order, size = values.shape[1], values[0].size

    def outside(cell: int, value: int) -> str:
        return f"cell {divmod(cell, order)} holds {value}, which is outside 1 to {size}"

    def repeated(cell: int, first: int, value: int) -> str:
        return f"cells {divmod(first, order)} and {divmod(cell, order)} both hold {value}"

    def why_not_different(flat: np.ndarray, highest_rank: np.ndarray) -> Reasons:
        reasons, unsure = np.full(len(flat), None), highest_rank < size - 1
        repeats, first = _first_repeats(flat[unsure])
        reasons[unsure] = _reasons(repeats, repeated, first, flat[unsure])
        return reasons

    reasons = _reasons((values < 1) | (values > size), outside, values)
    return _or_else(reasons, why_not_different, values.reshape(-1, size), ranks.max(axis=(1, 2)))


def _why_not_pandiagonal(values: np.ndarray, targets: np.ndarray) -> Reasons:
    order, sums = values.shape[1], broken_diagonal_sums(values)

    def message(index: int, total: int, target: int) -> str:
        direction, column = ("right", index) if index < order else ("left", 2 * order - 1 - index)
        return f"the broken diagonal down and {direction} from cell (0, {column}) adds up to {total}, not {target}"

    return _reasons(sums != targets, message, sums, targets)


def _why_not_associative(values: np.ndarray) -> Reasons:
    def message(cell: int, total: int, corners: int) -> str:
        return f"cell {divmod(cell, values.shape[1])} and its opposite add up to {total}, but the corners to {corners}"

    sums = opposite_sums(values)
    return _reasons(sums != sums[:, :1, :1], message, sums, sums[:, :1, :1])


def _sum_failures(values: np.ndarray, ranks: np.ndarray) -> dict[str, Reasons]:
    """Returns the reasons why each square fails each check of its numbers and sums.

    A line should add up to the magic constant in a square of 1 to n², and otherwise to the most common sum.
    """
    order = values.shape[1]
    values = widened(values, addends=max(order, 2))
    normal, (names, _, lines) = _why_not_normal(values, ranks), _lines(values)
    totals = lines.sum(axis=2)
    targets = np.where(_holds(normal), magic_constant(order), modes(totals[:, :-2]))[:, None]
    fails = totals != targets
    magic = _reasons(
        fails, lambda line, total, target: f"{names[line]} adds up to {total}, not {target}", totals, targets
    )
    return {
        "normal": normal,
        "semi_magic": np.where(fails[:, :-2].any(axis=1), magic, np.array(None)),
        "magic": magic,
        "pandiagonal": _or_else(magic, _why_not_pandiagonal, values, targets),
        "associative": _or_else(magic, _why_not_associative, values),
    }


def _why_not_most_perfect(values: np.ndarray) -> Reasons:
    order = values.shape[1]

    def unequal(sums: np.ndarray, words: str) -> Reasons:
        def message(cell: int, total: int, first: int) -> str:
            return f"{words.format(divmod(cell, order))} to {total}, but at (0, 0) to {first}"

        return _reasons(sums != sums[:, :1, :1], message, sums, sums[:, :1, :1])

    if order % 2:
        return np.full(len(values), "its order is odd", object)
    halfway = f"cell {{}} and the one {order // 2} further along its diagonal add up"
    blocks = unequal(block_sums(values), "the 2×2 block at cell {} adds up")
    return _or_else(blocks, lambda rest: unequal(halfway_sums(rest), halfway), values)


def _why_not_bimagic(values: np.ndarray) -> Reasons:
    def message(line: int, total: int, first: int) -> str:
        return f"squared, {names[line]} adds up to {total}, but row 0 to {first}"

    names, _, lines = _lines(values if np.abs(values).max() < 2**24 else values.astype(object))
    totals = (lines * lines).sum(axis=2)
    return _reasons(totals != totals[:, :1], message, totals, totals[:, :1])


def _why_not_from_seeds(ranks: np.ndarray, are_consecutive: np.ndarray) -> Reasons:
    def in_digits(name: str, digits: np.ndarray) -> Reasons:
        reasons = _clashes(digits)
        reasons[~_holds(reasons)] = f"in digit square {name}, " + reasons[~_holds(reasons)]
        return reasons

    reasons = _reasons(~are_consecutive, lambda _: "its numbers have gaps")
    for name, digits in zip("AB", np.divmod(ranks, ranks.shape[1]), strict=True):
        reasons = _or_else(reasons, partial(in_digits, name), digits)
    return reasons


def _magic_failures(
    values: np.ndarray, ranks: np.ndarray, are_consecutive: np.ndarray, checked: np.ndarray
) -> dict[str, Reasons]:
    """Returns the reasons why the `checked` squares, which are magic and have different numbers, fail MAGIC_CHECKS."""
    found = {check: np.full(len(values), None) for check in MAGIC_CHECKS}
    if checked.any():
        values = widened(values[checked], addends=4)
        found["most_perfect"][checked], found["bimagic"][checked] = (
            _why_not_most_perfect(values),
            _why_not_bimagic(values),
        )
        found["from_seeds"][checked] = _why_not_from_seeds(ranks[checked], are_consecutive[checked])
    return found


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
        return [] if self.digits is None else digit_verdicts(self.digits)

    def to_json(self) -> dict[str, Any]:
        """Returns the fields as plain lists and values, with None for an empty cell."""
        answer = {"order": self.order, "rows": None, **vars(self)}
        del answer["_entries"], answer["_empty"]
        answer["rows"] = self._printable_rows.tolist()
        answer["digits"] = None if self.digits is None else self.digits.tolist()
        if self.orthogonal_to_previous is None:
            del answer["orthogonal_to_previous"]
        return answer


class Findings(NamedTuple):
    """The results of the checks of some squares of one order, by column. `Inspection` explains each.

    Attributes:
        reasons: Those of each check.
        are_checked: A mask of the squares that the MAGIC_CHECKS apply to.
        digits: Those of the squares that have any, by the square's index.
    """

    entries: np.ndarray
    empty: np.ndarray
    reasons: dict[str, Reasons]
    are_checked: np.ndarray
    digits: dict[int, np.ndarray]
    kinds: list[list[str]]
    orthogonal_to_previous: list[bool | None]

    @classmethod
    def of(cls, one: Inspection) -> "Findings":
        reasons = {check: np.array([one.failures.get(check)], object) for check in CHECKS | MAGIC_CHECKS}
        is_checked = one.bimagic or "bimagic" in one.failures
        digits = {} if one.digits is None else {0: one.digits}
        empty = np.ma.getmaskarray(one._printable_rows)[None]
        return cls(
            one._entries[None],
            empty,
            reasons,
            np.array([is_checked]),
            digits,
            [one.kinds],
            [one.orthogonal_to_previous],
        )

    def holds(self, check: str) -> np.ndarray:
        """Returns a mask of the squares that pass a check."""
        return np.asarray(_holds(self.reasons[check]) & (self.are_checked if check in MAGIC_CHECKS else True))

    def fields(self) -> Iterator[tuple[Any, ...]]:
        """Yields the fields of an `Inspection` for each square."""
        checks, count = list(CHECKS | MAGIC_CHECKS), len(self.entries)
        rows = zip(*(self.reasons[check].tolist() for check in checks), strict=True)
        failures = ({check: reason for check, reason in zip(checks, row, strict=True) if reason} for row in rows)
        is_partial: Any = self.empty.any(axis=(1, 2)).tolist()
        return zip(
            [self.entries.shape[1]] * count,
            self.entries,
            (self.empty[index] if has_gaps else None for index, has_gaps in enumerate(is_partial)),
            *(self.holds(check).tolist() for check in checks),
            failures,
            map(self.digits.get, range(count)),
            self.kinds,
            self.orthogonal_to_previous,
            strict=True,
        )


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
) -> Findings:
    """Checks some squares of one order.

    Args:
        values: The squares' entries, of shape (k, n, n).
        empty: A mask of their empty cells, of the same shape.
        bases: Each square's lowest symbol, of shape (k,). A Latin square with symbols from there is renumbered from 0.
        previous: The square before the first of them, masked where it is empty, or None.
    """
    order, ranks, is_partial = values.shape[1], ranks_of(values, empty), np.asarray(empty.any(axis=(1, 2)))
    reasons = _symbol_failures(ranks)
    is_latin, is_seed = _holds(reasons["latin"]), _holds(reasons["seed"])
    reasons |= _sum_failures(values, ranks)
    gaps = _reasons(empty, lambda cell: f"cell {divmod(cell, order)} is empty")
    for check, by_square in reasons.items():
        replaced = is_partial & _holds(by_square) if check in ("latin", "seed") else is_partial
        by_square[replaced] = gaps[replaced]
    lowest = bases[:, None, None]
    has_symbols = is_latin & (empty | ((values >= lowest) & (values < lowest + order))).all(axis=(1, 2)) & (order > 1)
    shown = np.where(has_symbols[:, None, None], values - lowest.astype(values.dtype), values)
    span = values.max(axis=(1, 2)).astype(object) - values.min(axis=(1, 2)).astype(object)
    are_different = ranks.max(axis=(1, 2)) == order * order - 1
    are_consecutive = are_different & (span == order * order - 1)
    are_checked = are_different & _holds(reasons["magic"])
    reasons |= _magic_failures(values, ranks, are_consecutive, are_checked)
    with_digits = np.flatnonzero(are_consecutive & _holds(reasons["semi_magic"]))
    digits = dict(zip(with_digits.tolist(), np.stack(np.divmod(ranks[with_digits], order), axis=1), strict=True))
    kinds, orthogonal = _kinds_of(ranks, is_seed & ~is_partial), _orthogonal_to_previous(ranks, previous)
    return Findings(shown, empty, reasons, are_checked, digits, kinds, orthogonal)
