"""Heuristics for choosing a layout. They tolerate a few typos, since people also inspect squares with mistakes."""

from collections import Counter
from collections.abc import Sequence

from .cells import BLANK, HOLE, LETTERS, MAX_PACKED_ROW, PAIR_SEPARATOR, Rows

_EMPTY = (HOLE, BLANK, "-1")


def is_nearly_a_packed_square(word: str) -> bool:
    """Returns whether a word could be a packed square with a few characters lost, added or changed."""
    order = round(len(word) ** 0.5)
    if not 3 <= order <= 35 or len(set(word)) < 3:
        return False
    alphabets = ("0123456789abcdefghijklmnopqrstuvwxyz"[: order + 1], "abcdefghijklmnopqrstuvwxyz"[:order])
    invalid = min(sum(character not in alphabet + HOLE for character in word.lower()) for alphabet in alphabets)
    if len(word) <= MAX_PACKED_ROW:
        return invalid <= 1 and abs(len(word) - order * order) <= 1
    return invalid <= len(word) // 8 or sum(map(str.isdigit, word)) > 0.75 * len(word)


def majority(verdicts: list[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def sum_of(cells: Sequence[str]) -> str | None:
    return str(sum(map(int, cells))) if all(cells) and "".join(cells).replace("-", "").isdigit() else None


def are_consecutive(labels: Sequence[str], any_start: bool = False) -> bool:
    """Returns whether the labels are a, b, c, … or consecutive numbers: from 0 or 1, unless `any_start`."""
    if len(labels) < 3:
        return False
    if labels[0].isdigit() and (any_start or labels[0] in ("0", "1")):
        return all(label == str(number) for number, label in enumerate(labels, int(labels[0])))
    return all(LETTERS.get(label) == index for index, label in enumerate(labels))


def _are_nearly_latin(rows: Rows, empty: Sequence[str]) -> bool:
    def mostly_distinct(lines: Rows) -> bool:
        filled = ([cell for cell in line if cell not in empty] for line in lines)
        return majority([len(set(cells)) == len(cells) for cells in filled])

    counts = Counter(cell for row in rows for cell in row if cell not in empty)
    has_few_symbols = len(counts) <= len(rows[0]) or (len(counts) == len(rows[0]) + 1 > 3 and min(counts.values()) == 1)
    return has_few_symbols and mostly_distinct(rows) and mostly_distinct(list(zip(*rows, strict=True)))


def _are_nearly_magic(rows: Rows) -> bool:
    if not all(cell.lstrip("-").isdigit() for row in rows for cell in row):
        return False
    numbers = [list(map(int, row)) for row in rows]
    row_sums, column_sums = list(map(sum, numbers)), list(map(sum, zip(*numbers, strict=True)))
    [(target, _)] = Counter(row_sums + column_sums).most_common(1)
    is_varied = 4 * len({number for row in numbers for number in row}) > 3 * len(rows) ** 2
    return is_varied and all(majority([total == target for total in sums]) for sums in (row_sums, column_sums))


def is_plausible(rows: Rows) -> bool:
    """Returns whether the rows are nearly a Latin square (full or partial) or a magic square, or hold pairs."""
    if PAIR_SEPARATOR in rows[0][0] or _are_nearly_latin(rows, _EMPTY) or _are_nearly_magic(rows):
        return True
    has_many_zeros = sum(list(row).count("0") for row in rows) >= 2 * len(rows)
    return has_many_zeros and _are_nearly_latin(rows, ("0",))


def mostly_plausible(squares: Sequence[Rows], full: bool = False) -> bool:
    """Returns whether most of the squares are plausible. With `full`, partial squares and pairs do not count."""
    if full:
        return majority([_are_nearly_magic(rows) or _are_nearly_latin(rows, ()) for rows in squares])
    return majority(list(map(is_plausible, squares)))


def are_a_latin_rectangle(rows: Rows) -> bool:
    """Returns whether the rows look like part of a Latin square, which suggests that other rows are missing."""
    return len(rows) > 1 and _are_nearly_latin(rows, _EMPTY) and HOLE not in rows[0]
