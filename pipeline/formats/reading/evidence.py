"""What tells two readings apart. A square with a slip or two still counts, since people inspect those too."""

from collections import Counter
from collections.abc import Sequence

from .cells import BLANK, HOLE, PAIRED

Rows = Sequence[Sequence[str]]
_EMPTY = (HOLE, BLANK, "-1")


def _most(verdicts: list[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def counts_up(labels: Sequence[str], from_anywhere: bool = False) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, … or a, b, c, …."""
    if len(labels) < 3:
        return False
    if labels[0] == "a":
        return all(label == chr(ord("a") + place) for place, label in enumerate(labels))
    if not (labels[0] in ("0", "1") or (from_anywhere and labels[0].isdigit())):
        return False
    return all(label == str(number) for number, label in enumerate(labels, int(labels[0])))


def _are_nearly_latin(rows: Rows, empty: Sequence[str]) -> bool:
    def mostly_differ(lines: Rows) -> bool:
        filled = ([cell for cell in line if cell not in empty] for line in lines)
        return _most([len(set(cells)) == len(cells) for cells in filled])

    times = Counter(cell for row in rows for cell in row if cell not in empty)
    order = len(rows[0])
    has_few_symbols = len(times) <= order or (len(times) == order + 1 and min(times.values()) == 1)
    return has_few_symbols and mostly_differ(rows) and mostly_differ(list(zip(*rows, strict=True)))


def _are_nearly_magic(rows: Rows) -> bool:
    if not all(cell.lstrip("-").isdigit() for row in rows for cell in row):
        return False
    numbers = [list(map(int, row)) for row in rows]
    row_sums, column_sums = list(map(sum, numbers)), list(map(sum, zip(*numbers, strict=True)))
    [(target, _)] = Counter(row_sums + column_sums).most_common(1)
    is_varied = 4 * len({number for row in numbers for number in row}) > 3 * len(rows) ** 2
    return is_varied and all(_most([total == target for total in sums]) for sums in (row_sums, column_sums))


def makes_sense(rows: Rows) -> bool:
    """Whether a square is Latin, whole or in part, or is a pair, or has magic sums."""
    if PAIRED in rows[0][0] or _are_nearly_latin(rows, _EMPTY) or _are_nearly_magic(rows):
        return True
    has_many_zeros = sum(list(row).count("0") for row in rows) >= 2 * len(rows)
    return has_many_zeros and _are_nearly_latin(rows, ("0",))


def is_full_and_makes_sense(rows: Rows) -> bool:
    return _are_nearly_magic(rows) or _are_nearly_latin(rows, ())


def mostly_make_sense(squares: Sequence[Rows], full: bool = False) -> bool:
    return _most([is_full_and_makes_sense(rows) if full else makes_sense(rows) for rows in squares])


def are_a_latin_rectangle(rows: Rows) -> bool:
    """Whether these are some rows of a Latin square, so that others are missing."""
    return len(rows) > 1 and _are_nearly_latin(rows, _EMPTY) and HOLE not in rows[0]
