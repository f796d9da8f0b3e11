"""The predicates that the parser and the layouts share.

The first half classifies one field or word as a cell, a packed row or a packed square. The second half checks whether
rows of cells form a plausible square, which decides between two ways to read a file. Those checks tolerate a few
typos, since people also inspect squares that have mistakes.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from math import isqrt

BLANK = ""  # an empty field of a spreadsheet, which may be a hole or a margin
HOLE = "."  # a cell marked as empty
PAIR_SEPARATOR = "⊕"  # joins the two symbols of a cell that holds a pair
MAX_PACKED_ROW = 15  # the longest packed row that may repeat a symbol

_HOLES = frozenset({".", "_", "*", "?", "-", "null", "none", "nan", "na"})
_EMPTY = (HOLE, BLANK, "-1")
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,][0-9]*)?(e[-+][0-9]{1,2})?")
MAX_NUMBER = 10**15  # spreadsheets round larger numbers
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,' ][0-9]{3}){1,4}")
_PACKED = re.compile(r"[0-9a-z.]{2,}")
_PAIR = re.compile(rf"([0-9]{{1,4}}|[a-z]){PAIR_SEPARATOR}([0-9]{{1,4}}|[a-z])")
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_SUPERSCRIPTS = re.compile("[²³¹¼-¾⁰-₉⅐-⅞]+")
_LOOKALIKES = str.maketrans("−–·“”‘’│、", "--.\"\"''|,") | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
WORD = re.compile(r"""[^\s,;|"'\[\]{}()]+""")
AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")  # 1.000 may be one or a thousand

Rows = Sequence[Sequence[str]]


def normalize_unicode(line: str) -> str:
    """Replaces full-width digits, curly quotes and the like with ASCII. A superscript gets a ^, so 68² is not 682."""
    return unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", line)).translate(_LOOKALIKES)


def split_words(text: str) -> list[str]:
    return WORD.findall(text)


def natural_order(word: str) -> list[tuple[str, int]]:
    """Returns a sort key by which a9 comes before a10."""
    return [(letters, int(digits or -1)) for letters, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", word)]


def as_latin_letter(letter: str) -> str:
    return chr(ord("a") + _GREEK.index(letter)) if len(letter) == 1 and letter in _GREEK else letter


def parse_cell(field: str) -> str | None:
    """Returns a field as BLANK, HOLE, a letter, an integer or a pair, or None if it is not a cell."""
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
    return str(int(number)) if number == int(number) and abs(number) < MAX_NUMBER else None


def _max_symbol(word: str) -> int:
    """Returns the largest symbol of a packed word. The letter a is 10, or 0 if the word has no digits."""
    top = max(word)
    return -1 if top == HOLE else int(top, 36) - (0 if re.search("[0-9]", word) else 10)


def is_packed_square(word: str) -> bool:
    order = isqrt(len(word))
    if order * order != len(word) or not _PACKED.fullmatch(word) or _max_symbol(word) > order:
        return False
    return len(word) > MAX_PACKED_ROW or (HOLE not in word and len(set(word)) <= order)


def is_packed_row(word: str) -> bool:
    if not _PACKED.fullmatch(word) or _max_symbol(word) > len(word):
        return False
    return len(word) <= MAX_PACKED_ROW or len(set(word)) == len(word)


def are_packed_rows(words: list[str]) -> bool:
    """Returns whether the words are packed rows of Latin squares, rather than numbers."""
    size = len(words[0])
    return size >= 3 and all(
        len(word) == len(set(word)) == size and HOLE not in word and is_packed_row(word) for word in words
    )


def is_nearly_a_packed_square(word: str) -> bool:
    """Returns whether a word could be a packed square with a few characters lost, added or changed."""
    order = round(len(word) ** 0.5)
    if not 3 <= order <= 35 or len(set(word)) < 3:
        return False
    alphabets = ("0123456789abcdefghijklmnopqrstuvwxyz"[: order + 1], "abcdefghijklmnopqrstuvwxyz"[:order])
    invalid = min(sum(character not in alphabet + HOLE for character in word) for alphabet in alphabets)
    if len(word) <= MAX_PACKED_ROW:
        return invalid <= 1 and abs(len(word) - order * order) <= 1
    return invalid <= len(word) // 8 or sum(map(str.isdigit, word)) > 0.75 * len(word)


def is_flat_size(cells: int) -> bool:
    """Returns whether so many cells can be a flat square. Fewer than 9 are far more likely a row."""
    return isqrt(cells) ** 2 == cells >= 9


def as_rows(cells: list[str]) -> list[list[str]]:
    """Splits a flat square into rows. It uses the last n² cells, since an id may come before them."""
    order = isqrt(len(cells))
    return [cells[start : start + order] for start in range(len(cells) - order * order, len(cells), order)]


def split_pairs(cells: list[str]) -> list[list[str]] | None:
    """Returns the cells of one square, or of two if every cell holds a pair. Returns None if only some cells do."""
    pairs = "".join(cells).count(PAIR_SEPARATOR)
    if pairs == 0:
        return [cells]
    if pairs < len(cells):
        return None
    return [list(square) for square in zip(*(cell.split(PAIR_SEPARATOR) for cell in cells), strict=True)]


def majority(verdicts: list[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def sum_of(cells: Sequence[str]) -> str | None:
    try:
        return str(sum(map(int, cells)))
    except ValueError:
        return None


def counts_up(labels: Sequence[str], any_start: bool = False) -> bool:
    """Returns whether the labels are 0, 1, 2, … or 1, 2, 3, … or a, b, c, ….

    With `any_start`, numbers may start anywhere.
    """
    if len(labels) < 3:
        return False
    if labels[0] == "a":
        return all(label == chr(ord("a") + index) for index, label in enumerate(labels))
    if not (labels[0] in ("0", "1") or (any_start and labels[0].isdigit())):
        return False
    return all(label == str(number) for number, label in enumerate(labels, int(labels[0])))


def _are_nearly_latin(rows: Rows, empty: Sequence[str]) -> bool:
    def mostly_distinct(lines: Rows) -> bool:
        filled = ([cell for cell in line if cell not in empty] for line in lines)
        return majority([len(set(cells)) == len(cells) for cells in filled])

    counts = Counter(cell for row in rows for cell in row if cell not in empty)
    order = len(rows[0])
    has_few_symbols = len(counts) <= order or (len(counts) == order + 1 > 3 and min(counts.values()) == 1)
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


def _is_full_and_plausible(rows: Rows) -> bool:
    return _are_nearly_magic(rows) or _are_nearly_latin(rows, ())


def mostly_plausible(squares: Sequence[Rows], full: bool = False) -> bool:
    """Returns whether most of the squares are plausible. With `full`, partial squares and pairs do not count."""
    return majority([_is_full_and_plausible(rows) if full else is_plausible(rows) for rows in squares])


def are_a_latin_rectangle(rows: Rows) -> bool:
    """Returns whether the rows look like part of a Latin square, which suggests that other rows are missing."""
    return len(rows) > 1 and _are_nearly_latin(rows, _EMPTY) and HOLE not in rows[0]
