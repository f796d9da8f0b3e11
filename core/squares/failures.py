"""Says for each of many squares where it first fails to be Latin, magic and so on. Sums are exact at any size.

Squares have the shape (k, n, n). Their **ranks** number each one's different entries from 0, with −1 for an empty cell.
"""

from collections.abc import Iterator

import numpy as np

from ..integers import wide_enough
from .board import clash_in, lines_of
from .gaps import lines_that_repeat
from .sums import broken_diagonal_sums, commonest, magic_constant, opposite_sums

Reasons = list[str | None]  # one for each square, or None where it does not fail


def _first_failures(fails: np.ndarray, *shown: np.ndarray) -> Iterator[tuple[int, ...]]:
    """Yields each square that fails somewhere, with the first such place and what each array has there."""
    fails = fails.reshape(len(fails), -1)
    squares = np.flatnonzero(fails.any(axis=1))
    places = fails.argmax(axis=1)[squares]
    found = (array.reshape(len(fails), -1)[squares, places].tolist() for array in shown)
    return zip(squares.tolist(), places.tolist(), *found, strict=True)


def _lines(squares: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Gives the names of the rows, columns and diagonals, their flat cells, and each square's entries in them."""
    names, cells = zip(*lines_of(squares.shape[1]), strict=True)
    return list(names), np.array(cells), squares.reshape(len(squares), -1)[:, np.array(cells)]


def empty_cell_failures(empty: np.ndarray) -> dict[int, str]:
    return {square: f"cell {divmod(cell, empty.shape[1])} is empty" for square, cell in _first_failures(empty)}


def symbol_failures(ranks: np.ndarray) -> dict[str, Reasons]:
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
    for square, place, total in _first_failures(sums != targets[:, None], sums):
        direction, column = ("right", place) if place < order else ("left", 2 * order - 1 - place)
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


def sum_failures(values: np.ndarray, ranks: np.ndarray) -> dict[str, Reasons]:
    """A line should add up to the magic constant in a square of 1 to n², and otherwise to what most lines do."""
    order = values.shape[1]
    values = wide_enough(values, terms=max(order, 2))
    normal, (names, _, lines) = _why_not_normal(values, ranks), _lines(values)
    totals = lines.sum(axis=2)
    targets = np.where([reason is None for reason in normal], magic_constant(order), commonest(totals[:, :-2]))
    magic: Reasons = [None] * len(values)
    semi_magic = magic.copy()
    for square, line, total in _first_failures(totals != targets[:, None], totals):
        magic[square] = f"{names[line]} adds up to {total}, not {targets[square]}"
        semi_magic[square] = magic[square] if line < 2 * order else None
    found = {"normal": normal, "semi_magic": semi_magic, "magic": magic}
    for kind, reasons in (
        ("pandiagonal", _why_not_pandiagonal(values, targets)),
        ("associative", _why_not_associative(values)),
    ):
        found[kind] = [line or reason for line, reason in zip(magic, reasons, strict=True)]
    return found
