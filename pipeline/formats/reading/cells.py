"""What a single field or word can be: a cell, a packed row, or a whole packed square.

What tells two readings apart. A square with a slip or two still counts, since people inspect those too.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from math import isqrt

BLANK = ""  # a spreadsheet's field with nothing in it
HOLE = "."  # a cell marked as empty
PAIRED = "⊕"  # stands between the two symbols of a cell that holds a pair
MAX_PACKED_ROW = 15  # unless its symbols all differ

_HOLES = frozenset({".", "_", "*", "?", "-", "null", "none", "nan", "na"})
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,][0-9]*)?(e[-+][0-9]{1,2})?")
_LARGEST = 10**15  # a spreadsheet rounds what is larger
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,' ][0-9]{3}){1,4}")
_PACKED = re.compile(r"[0-9a-z.]{2,}")
_PAIR = re.compile(rf"([0-9]{{1,4}}|[a-z]){PAIRED}([0-9]{{1,4}}|[a-z])")
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_RAISED = re.compile("[²³¹¼-¾⁰-₉⅐-⅞]+")
_LOOKALIKES = str.maketrans("−–·“”‘’│、", "--.\"\"''|,") | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")


def in_plain_characters(line: str) -> str:
    """Replaces wide digits, curly quotes and the like. A raised digit stays apart from the number before it."""
    return unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", line)).translate(_LOOKALIKES)


def as_latin_letter(letter: str) -> str:
    return chr(ord("a") + _GREEK.index(letter)) if len(letter) == 1 and letter in _GREEK else letter


def cell_of(field: str) -> str | None:
    """Gives BLANK, HOLE, a letter, a whole number or a pair, or None if the field is no cell."""
    if field == BLANK or (field.isascii() and field.isdigit() and len(field) < 15):
        return field
    if field in _HOLES:
        return HOLE
    if len(field := as_latin_letter(field)) == 1:
        return field if field.isascii() and field.isalpha() else None
    if _PAIR.fullmatch(field):
        return field
    if _GROUPED_NUMBER.fullmatch(field):
        field = re.sub("[,' ]", "", field)
    if not _NUMBER.fullmatch(field):
        return None
    number = Decimal(field.replace(",", "."))
    return str(int(number)) if number == int(number) and abs(number) < _LARGEST else None


def _highest(word: str) -> int:
    """The highest symbol of a packed word. Letters follow the digits, or start from 0 if they stand alone."""
    top = max(word)
    return -1 if top == HOLE else int(top, 36) - (0 if re.search("[0-9]", word) else 10)


def is_packed_square(word: str) -> bool:
    order = isqrt(len(word))
    if order * order != len(word) or not _PACKED.fullmatch(word) or _highest(word) > order:
        return False
    return len(word) > MAX_PACKED_ROW or (HOLE not in word and len(set(word)) <= order)


def is_packed_row(word: str) -> bool:
    if not _PACKED.fullmatch(word) or _highest(word) > len(word):
        return False
    return len(word) <= MAX_PACKED_ROW or len(set(word)) == len(word)


def are_packed_rows(words: list[str]) -> bool:
    """Whether several words are rows of Latin squares, and not numbers."""
    size = len(words[0])
    return size >= 3 and all(
        len(word) == len(set(word)) == size and HOLE not in word and is_packed_row(word) for word in words
    )


def is_nearly_a_packed_square(word: str) -> bool:
    """Whether a word could be a packed square that has lost, gained or changed a few characters."""
    order = round(len(word) ** 0.5)
    if not 3 <= order <= 35 or len(set(word)) < 3:
        return False
    alphabets = ("0123456789abcdefghijklmnopqrstuvwxyz"[: order + 1], "abcdefghijklmnopqrstuvwxyz"[:order])
    strangers = min(sum(character not in alphabet + HOLE for character in word) for alphabet in alphabets)
    if len(word) <= MAX_PACKED_ROW:
        return strangers <= 1 and abs(len(word) - order * order) <= 1
    return strangers <= len(word) // 8 or sum(map(str.isdigit, word)) > 0.75 * len(word)


def folded(cells: list[str]) -> list[list[str]]:
    """Makes rows of the last n² of some cells. One before them is the square's id."""
    order = isqrt(len(cells))
    return [cells[start : start + order] for start in range(len(cells) - order * order, len(cells), order)]


def unpaired(cells: list[str]) -> list[list[str]] | None:
    """Gives a square's cells, or those of two squares if each holds a pair. It gives None if only some do."""
    pairs = "".join(cells).count(PAIRED)
    if pairs == 0:
        return [cells]
    if pairs < len(cells):
        return None
    return [list(own) for own in zip(*(cell.split(PAIRED) for cell in cells), strict=True)]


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
