"""Classifies a word as a cell, a packed row or a packed square."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from math import isqrt

BLANK = ""  # an empty field of a spreadsheet, which may be a hole or a margin
HOLE = "."  # a cell marked as empty
PAIR_SEPARATOR = "⊕"  # joins the two symbols of a cell that holds a pair
MAX_PACKED_ROW = 15  # the longest packed row that may repeat a symbol

_HOLES = frozenset({".", "_", "*", "?", "-", "null", "none", "nan", "na"})
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,][0-9]*)?([eE][-+][0-9]{1,2})?")
MAX_NUMBER = 10**15  # spreadsheets round larger numbers
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,' ][0-9]{3}){1,4}")
_PACKED = re.compile(r"[0-9a-zA-Z.]{2,}")
_PAIR = re.compile(rf"([0-9]{{1,4}}|[a-zA-Z]){PAIR_SEPARATOR}([0-9]{{1,4}}|[a-zA-Zα-ω])")
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω")
LETTERS = {case(letter): k for letters in _ALPHABETS for k, letter in enumerate(letters) for case in (str, str.upper)}
_SUPERSCRIPTS = re.compile("[²³¹¼-¾⁰-₉⅐-⅞]+")
_LOOKALIKES = str.maketrans("−–·“”‘’│、", "--.\"\"''|,") | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
WORD = re.compile(r"""[^\s,;|"'\[\]{}()]+""")
TABLE_RULE = re.compile(r"(?=[-=_─┼\s|:+]*+$).*(?:[-=_─]{2}|:-|-:).*")  # between the rows of a drawn table
split_words = WORD.findall
GREEK_PAIR = re.compile(r"\b([0-9]+|[a-zA-Z])([α-ω])\b")

Rows = Sequence[Sequence[str]]


def normalize_unicode(line: str) -> str:
    """Replaces full-width digits, curly quotes and the like with ASCII. A superscript gets a ^, so 68² is not 682."""
    return unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", line)).translate(_LOOKALIKES)


def parse_cell(field: str) -> str | None:
    """Returns a field as BLANK, HOLE, a letter, an integer or a pair, or None if it is not a cell."""
    if field == BLANK or (field.isascii() and field.isdigit() and len(field) < 15):
        return field
    if field.lower() in _HOLES:
        return HOLE
    if field in LETTERS or _PAIR.fullmatch(field):
        return field
    if _GROUPED_NUMBER.fullmatch(field):
        field = re.sub("[,' ]", "", field)
    if not _NUMBER.fullmatch(field):
        return None
    number = Decimal(field.replace(",", "."))
    return str(int(number)) if number == int(number) and abs(number) < MAX_NUMBER else None


def _max_symbol(word: str) -> int:
    """Returns the largest symbol of a packed word. The letter a is 10, or 0 if the word has no digits."""
    top = max(word.lower())
    return -1 if top == HOLE else int(top, 36) - (0 if re.search("[0-9]", word) else 10)


def is_packed_square(word: str) -> bool:
    order = isqrt(len(word))
    if order * order != len(word):
        return False
    if not _PACKED.fullmatch(word) or _max_symbol(word) > order:
        return order > 2 and is_latin(as_rows(list(word)))
    return len(word) > MAX_PACKED_ROW or (HOLE not in word and len(set(word)) <= order)


def is_packed_row(word: str) -> bool:
    if not _PACKED.fullmatch(word) or _max_symbol(word) > len(word):
        return False
    return len(word) <= MAX_PACKED_ROW or len(set(word)) == len(word)


def are_packed_rows(words: list[str]) -> bool:
    """Returns whether the words are packed rows of Latin squares, rather than numbers."""
    are_alike = (len(word) == len(set(word) - {HOLE}) == len(words[0]) and is_packed_row(word) for word in words)
    return len(words[0]) >= 3 and all(are_alike)


def are_cells(words: set[str]) -> bool:
    """Returns whether the line parser accepts these words as cells, and as distinct ones."""
    cells = {parse_cell(normalize_unicode(word)) for word in words}
    are_pairs = all(map(GREEK_PAIR.fullmatch, words))
    return (None not in cells and len(cells) == len(words)) or are_pairs or are_packed_rows(list(words))


def is_flat_size(cells: int) -> bool:
    """Returns whether this number of cells can be a flat square. Fewer than 9 are far more likely a row."""
    return isqrt(cells) ** 2 == cells >= 9


def as_rows(cells: list[str]) -> list[list[str]]:
    """Splits a flat square into rows. It uses the last n² cells, since an id may come before them."""
    order = isqrt(len(cells))
    return [cells[start : start + order] for start in range(len(cells) - order * order, len(cells), order)]


def is_latin(rows: Rows) -> bool:
    """Returns whether the rows are a Latin square as typed. Even a hole counts as a symbol."""
    symbols, lines = set(rows[0]), chain(rows, zip(*rows, strict=False))
    return {len(symbols), *map(len, rows)} == {len(rows)} and all(map(symbols.__eq__, map(set, lines)))
