"""What one line of a file holds: rows of cells, whole squares, a title, or nothing."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from math import isqrt
from typing import NamedTuple

BLANK = ""  # a spreadsheet's field with nothing in it
HOLE = "."  # a cell marked as empty
LONGEST_PACKED_ROW = 15  # a longer run of digits is a whole square

_COMMENT = re.compile(r"(#(?!n/a|[a-z/0]+[!?])|//).*|^\s*%.*")  # but a spreadsheet's #N/A or #REF! is a bad cell
_RULE = re.compile(r"[\s|:+]*[-=_]{2}[-=_\s|:+]*")  # between the rows of a drawn table
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,][0-9]*)?(e[-+][0-9]{1,2})?")
_LARGEST = 10**15  # so that no sum of a line overflows
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,' ][0-9]{3}){1,4}")
_PACKED = re.compile(r"[0-9a-z.]{2,}")
_PLAIN_ROW = re.compile(r" *[0-9]{1,9}(?: +[0-9]{1,9})+ *")
_PLAIN_SQUARE = re.compile(r"[0-7]{49}|[0-8]{64}|[0-9]{81}|[0-9][0-9a]{99}|[0-9][0-9ab]{120,143}")
_LOOKALIKES = str.maketrans("−–·“”‘’│", "--.\"\"''|") | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060"))


class Row(NamedTuple):
    cells: list[str]  # each BLANK, HOLE, a letter or a whole number


class Packed(NamedTuple):
    cells: str  # a whole square, one character a cell


class Gap(NamedTuple):
    """An empty line or a title. It may stand between squares."""

    stranger: str = ""  # the word that shows it to be no row
    looks_like_data: bool = False


def _cell(field: str) -> str | None:
    if field in (".", "_", "*", "?", "-", "null", "none", "nan"):
        return HOLE
    if field == BLANK or (
        field.isascii() and ((field.isdigit() and len(field) < 15) or (len(field) == 1 and field.isalpha()))
    ):
        return field
    if _GROUPED_NUMBER.fullmatch(field):
        field = re.sub("[,' ]", "", field)
    if not _NUMBER.fullmatch(field):
        return None
    number = Decimal(field.replace(",", "."))
    return str(int(number)) if number == int(number) and abs(number) < _LARGEST else None


def _fields(text: str) -> list[str]:
    for separator in "\t;|,":
        if separator in re.sub('"[^"]*"', "", text):
            text = text.strip().strip("|") if separator == "|" else text
            fields = [field.strip(" '=\"") for field in next(csv.reader([text], delimiter=separator))]
            if sum(map(bool, fields)) != 1:
                return fields
            words = max(fields).split()  # a whole row pasted into one field
            return _fields(max(fields)) if len(words) > 1 else fields
    return [word for field in text.split() if (word := field.strip("'\""))]


def _highest(word: str) -> int:
    """The highest symbol of a packed word. Letters follow the digits, or start from 0 if they stand alone."""
    top = max(word)
    return -1 if top == HOLE else int(top, 36) - (0 if re.search("[0-9]", word) else 10)


def _is_whole_square(word: str) -> bool:
    order = isqrt(len(word))
    if order * order != len(word) or not _PACKED.fullmatch(word) or _highest(word) > order:
        return False
    return len(word) > LONGEST_PACKED_ROW or (HOLE not in word and len(set(word)) <= order)


def _classify(text: str) -> Iterator[Row | Packed | Gap]:
    fields = _fields(text)
    words = [field for field in fields if field]
    if squares := [
        word for word in words if (len(word) > LONGEST_PACKED_ROW or len(words) == 1) and _is_whole_square(word)
    ]:
        yield from map(Packed, squares)
    elif (
        len(fields) == 1 and _PACKED.fullmatch(word := fields[0]) and _highest(word) <= len(word) <= LONGEST_PACKED_ROW
    ):
        yield Row(list(word))
    elif None not in (cells := [_cell(field) for field in fields]):
        yield Row([cell or BLANK for cell in cells]) if cells else Gap()
    else:
        stranger = fields[cells.index(None)]
        long_runs = [word for word in words if len(word) > LONGEST_PACKED_ROW]
        broken_square = any(len(re.findall("[0-9]", word)) > 0.75 * len(word) for word in long_runs)
        numbers = sum(bool(re.fullmatch(r"[-+]?[0-9.,]+|[._*?]", word)) for word in words)
        yield Gap(stranger, broken_square or numbers >= max(3, len(words) - 1))


def parse_line(line: str) -> Iterator[Row | Packed | Gap]:
    if _PLAIN_ROW.fullmatch(line):  # large files are nearly all of these two kinds, which need no guessing
        yield Row(line.split())
        return
    if _PLAIN_SQUARE.fullmatch(line) and isqrt(len(line)) ** 2 == len(line):
        yield Packed(line)
        return
    if not line.isascii():
        line = unicodedata.normalize("NFKC", line).translate(_LOOKALIKES)
    text = _COMMENT.sub("", line.lower())
    if _RULE.fullmatch(text) or (text != line.lower() and not text.strip(' \t"')):
        return
    if not re.search(r"[\[\]{}]|^\s*\(", text):
        yield from _classify(text)
        return
    for piece in re.split(r"[\[\]{}();]", text):  # nested lists: each bracket ends a row
        if piece := piece.strip(" \t,"):
            yield from _classify(piece)


def squares_column(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Of a table with our columns `square` and `canonical`, keeps the first: the second is no more squares."""
    for number, line in lines:
        if "canonical" in line and {"square", "canonical"} <= set(header := re.split('"?[\t,;]"?', line.strip('" '))):
            for number, line in lines:
                fields = re.split("[\t,;]", line)
                yield number, fields[header.index("square")] if len(fields) >= len(header) else line
        else:
            yield number, line
