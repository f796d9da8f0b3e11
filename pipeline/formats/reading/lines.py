"""Says what one line holds, as far as that shows without its neighbours.

Takes the plain lines that large files are made of by a short way, and hands every other line to `lines`.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from math import isqrt

from .cells import (
    BLANK,
    HOLE,
    MAX_PACKED_ROW,
    PAIRED,
    THOUSANDS_OR_DECIMALS,
    are_packed_rows,
    as_latin_letter,
    cell_of,
    in_plain_characters,
    is_nearly_a_packed_square,
    is_packed_row,
    is_packed_square,
)
from .items import Fault, Gap, Item, Remark, Row, Title, Whole, Wholes
from .text import Lines

_COMMENT = re.compile(r"(#(?!n/a|[a-z/0]+[!?])|//).*|^\s*%.*")  # but a spreadsheet's #N/A or #REF! is a bad cell
_RULE = re.compile(r"[\s|:+]*[-=_─]{2}[-=_─┼\s|:+]*")  # between the rows of a drawn table
_BRACKETS = re.compile(r"[\[\]{}]|^\s*\(")
_INDEX = re.compile(r"(?<=\w)\[[0-9]*(, ?[0-9]*)?\]")  # as in S[1]
_LABEL = re.compile(r"\s*(\[[0-9]+,?\]|[^:=\[{(]{1,30}[:=]|[0-9]+[.)](?= ))(.+)")
_NOTE = re.compile(r"(?<=[0-9]) +\([^()]*[a-z=][^()]*\)\s*$")  # after a row, as in (d=2)
_WRAPPED = re.compile(r"\s*(columns? [0-9]+ (through|and|to) [0-9]+:?\s*$|\[,(?!1\])[0-9]+\])")
_COLUMN_NUMBERS = re.compile(r"(\s*\[,[0-9]+\])+\s*")
_TUPLE = r"[(\[{<]\s*([0-9]+|[a-z])\s*[,; ]\s*([0-9]+|[a-z])\s*[)\]}>]"
_TUPLES = re.compile(rf"{_TUPLE}(?:[\s,;|\"]*{_TUPLE}){{2,}}")
_GREEK_PAIR = re.compile(r"\b([0-9]+|[a-z])([α-ω])\b")
_SHORT_PAIR = re.compile(r"([0-9]{1,2}),([0-9]{1,2})|([A-Z])([a-z]|[0-9]{1,2})")
_NUMBER_LIKE = re.compile(r"[-+]?[0-9.,]+(\^\S*|e\+[0-9]+)?|[._*?]")


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\s,;|\"'\[\]{}()]+", text)


def numbers_in(words: list[str]) -> int:
    return sum(bool(_NUMBER_LIKE.fullmatch(word)) for word in words)


def _fields(text: str) -> list[str]:
    for separator in "\t;|,":
        if separator in re.sub('"[^"]*"', "", text):
            text = text.strip().strip("|") if separator == "|" else text
            fields = [field.strip(" '=\"") for field in next(csv.reader([text], delimiter=separator))]
            if separator == "|":  # bars may stand only between groups of cells, and Markdown may set a cell in bold
                fields = [re.sub(r"^\*\*(.+)\*\*$", r"\1", field) for field in fields]
                fields = [part for field in fields for part in _cells_between_bars(field)]
            if sum(map(bool, fields)) != 1:
                return fields
            return _fields(max(fields)) if len(max(fields).split()) > 1 else fields  # a row pasted into one field
    return [word for field in text.replace('="', '"').split() if (word := field.strip("'\""))]


def _cells_between_bars(field: str) -> list[str]:
    words = field.split()
    return words if cell_of(field) is None and None not in map(cell_of, words) else [field]


def _with_pairs_joined(line: str) -> str:
    """Turns each cell that holds two symbols into one word, and lowers the case."""
    short = [_SHORT_PAIR.fullmatch(word) for word in line.split()]
    if len(short) >= 3 and all(short):
        pairs = [[part for part in found.groups() if part] for found in short if found]
        symbols = [int(part, 36) - 10 if part.isalpha() else int(part) for pair in pairs for part in pair]
        if len({first for first, _ in pairs}) == len(pairs) and max(symbols) <= len(pairs):
            return " ".join(map(PAIRED.join, pairs)).lower()
    text = _GREEK_PAIR.sub(lambda found: f"{found[1]}{PAIRED}{as_latin_letter(found[2])}", line.lower())
    return _TUPLES.sub(lambda found: re.sub(_TUPLE, rf" \1{PAIRED}\2 ", found[0]), text)


def _unreadable(number: int, word: str) -> Fault:
    return Fault(number, f"{word[:40]!r} is neither a whole number nor a whole square")


def _no_row(number: int, text: str, fields: list[str], stranger: str) -> Title | Fault:
    filled, words = [field for field in fields if field], words_of(text)
    is_row_like = numbers_in(filled) >= max(3, len(filled) - 1) or numbers_in(words) >= max(7, len(words) - 1)
    halves = pairwise(re.split(r"[^0-9a-z.]", text))
    is_cut_in_two = any(len(word := f"{left} {right}") >= 16 and _is_misprinted(word) for left, right in halves)
    if is_row_like or is_cut_in_two or re.fullmatch(r"[0-9][.,][0-9]+e\+[1-9][0-9]+", stranger):
        return _unreadable(number, stranger)
    return Title(number, stranger, text)


def _plain_item(number: int, text: str, fields: list[str]) -> Item:
    cells = [cell_of(field) for field in fields]
    if None in cells:
        return _no_row(number, text, fields, fields[cells.index(None)])
    unclear = [field for field in fields if THOUSANDS_OR_DECIMALS.fullmatch(field)]
    if unclear and not any(re.fullmatch(r"[-+]?(0|[0-9]{4,})\.[0-9]{3}", field) for field in fields):
        return Fault(number, f"{unclear[0]!r} may have decimals or thousands: write it without the point")
    return Row(number, [cell or BLANK for cell in cells], text) if cells else Gap(number)


def _labelled_row(number: int, text: str, fields: list[str], otherwise: Title | Fault) -> Item:
    """Takes the line as a label and a row, if it can be that."""
    if (found := _LABEL.fullmatch(text)) and numbers_in(words_of(found[1])) <= 1:
        [row, *others] = _classify(number, found[2], may_have_label=False)
        if isinstance(row, Whole):
            return row
        is_assigned = found[1].endswith("=")
    else:
        row, others, is_assigned = _plain_item(number, text, fields[1:]), [], False
        if "\\x" in fields[0]:  # bytes that did not decode may be a cell
            return otherwise
    if not isinstance(row, Row) or others or len(row.cells) < 3 or not any(row.cells):
        return otherwise
    if len(row.cells) < 7 or is_assigned:  # alone it is no square, and its square would miss it
        otherwise = Title(number, fields[0], text)
    return row._replace(without_peers=otherwise)


def _classify(number: int, text: str, may_have_label: bool = True) -> list[Item]:
    fields = _fields(text)
    words = [field for field in fields if field]
    long_words = [word for word in words if len(word) >= MAX_PACKED_ROW or len(words) == 1]
    if len(fields) == 1 and is_packed_row(fields[0]) and not is_packed_square(fields[0]):
        return [Row(number, list(fields[0]), text)]
    broken = [word for word in long_words if not is_packed_square(word) and is_nearly_a_packed_square(word)]
    if broken and not (
        may_have_label and _LABEL.fullmatch(text) and is_packed_square(words_of(text.replace(":", " "))[-1])
    ):
        return [_unreadable(number, broken[0])]
    if squares := [word for word in long_words if is_packed_square(word)]:
        return [Whole(number, word) for word in squares]
    if len(words) > 1 and are_packed_rows(words):
        return [Row(number, list(word), word, is_beside=place > 0) for place, word in enumerate(words)]
    item = _plain_item(number, text, fields)
    if may_have_label and isinstance(item, Title | Fault) and (len(fields) > 3 or _LABEL.fullmatch(text)):
        return [_labelled_row(number, text, fields, item)]
    return [item]


def _in_brackets(number: int, text: str) -> list[Item]:
    """Each bracket ends a row. The words around such rows, as in array(…, dtype=int8), are nothing."""
    items: list[Item] = []
    for before, piece in re.findall(r"([\[\]{}();][\[\]{}();,\s]*|^)([^\[\]{}();]+)", text):
        piece = piece.strip(" \t,")
        if len(piece) <= 2 and piece.isalnum():  # it numbers a square or a column, and is no packed row
            items.append(Row(number, [piece], piece))
            continue
        for item in _classify(number, piece, may_have_label=False) if piece else []:
            if isinstance(item, Row) and items and re.fullmatch(r"[\])]\s+[\[(]\s*", before):
                item = item._replace(is_beside=True)
            items.append(item)
    data = [place for place, item in enumerate(items) if _is_data(item)]
    return items[data[0] : data[-1] + 1] if data else items[:1]


def _is_data(item: Item) -> bool:
    return len(item.cells) > 1 if isinstance(item, Row) else not isinstance(item, Title)


def _cuts_a_list(kept: str, comment: str) -> bool:
    """Whether a comment sign stands where a cell or a bracket of a list on this line should."""
    numbers = numbers_in(words_of(comment))
    closes_more = len(re.findall(r"[\]}]", comment)) > len(re.findall(r"[\[{]", comment))
    return closes_more and (numbers >= 3 if _BRACKETS.search(kept) else numbers >= 9 and isqrt(numbers) ** 2 == numbers)


def _is_misprinted(line: str) -> bool:
    """Whether one wrong character, such as a blank or a #, has cut a packed square in two."""
    line = line.strip().lower()
    strangers = re.findall(r"[^0-9a-z.]", line)
    is_whole = len(line) >= 9 and isqrt(len(line)) ** 2 == len(line)
    return is_whole and not are_packed_rows(line.split()) and len(strangers) == 1 and is_nearly_a_packed_square(line)


def _items_of(number: int, line: str) -> list[Item]:
    if _is_misprinted(line):
        return [_unreadable(number, line)]
    lowered = _with_pairs_joined(line)
    words = words_of(lowered)
    if len(words) > 3 and words.count("#") > 1 and 0 < numbers_in(words) == len(words) - words.count("#"):
        return [Fault(number, "# may start a comment or be an empty cell: for a cell, give `empty='#'`")]
    text = _COMMENT.sub("", lowered)
    if _cuts_a_list(text, lowered[len(text) :]):
        return [Fault(number, "a comment sign stands inside a list")]
    if text != lowered and (not text.strip(' \t"') or (text.isdigit() and len(words) >= 8)):
        return [Remark(number, lowered)]
    if _RULE.fullmatch(text):
        return []
    if _WRAPPED.match(text):
        return [Fault(number, "a wide square is wrapped here: print it with each row on one line")]
    if _COLUMN_NUMBERS.fullmatch(text):
        return [Title(number, words[0], text)]
    text = _NOTE.sub("", _INDEX.sub("", text))
    label = _LABEL.fullmatch(text)
    if label and label[1].startswith("[") and not _BRACKETS.search(label[2]) and label[2].strip():
        return _classify(number, f"{label[1].strip('[,]')}: {label[2]}")
    items = _in_brackets(number, text) if _BRACKETS.search(text) else _classify(number, text)
    is_lost = "#" in lowered and not any(
        isinstance(item, Whole) or len(getattr(item, "cells", "")) > 2 for item in items
    )
    if is_lost and _holds_a_square(_classify(number, lowered.replace("#", "0", 1))):
        return [Fault(number, "a comment sign stands inside a square")]
    return items


def _holds_a_square(items: list[Item]) -> bool:
    rows = (item for item in items if isinstance(item, Row) and item.without_peers is None)
    return any(isinstance(item, Whole) for item in items) or any(len(row.cells) >= 9 for row in rows)


def items_in(number: int, line: str, empty: str | None) -> list[Item]:
    """`empty` is the user's symbol for an empty cell."""
    line = line if line.isascii() else in_plain_characters(line)
    try:
        return _items_of(number, line if empty is None else _with_holes(line, empty))
    except csv.Error:
        return [Fault(number, f"a field is past the limit of {csv.field_size_limit():,} characters")]


def _with_holes(line: str, empty: str) -> str:
    """A symbol of one character may stand inside a packed word too."""
    symbol = re.escape(in_plain_characters(empty))
    packed = re.sub(symbol, HOLE, line.strip(), flags=re.IGNORECASE).lower()
    if len(empty) == 1 and len(packed) > 2 and (is_packed_row(packed) or is_packed_square(packed)):
        return packed
    return re.sub(rf"(?<![^\s,;|\"'\[{{(]){symbol}(?![^\s,;|\"'\]}})])", HOLE, line, flags=re.IGNORECASE)


_PLAIN_ROW = re.compile(r" *+[0-9]++ ++[0-9][0-9 ]*+")
_LONG_NUMBER = re.compile(r"[0-9]{10}")
_PLAIN_SQUARE = re.compile(r"[0-7]{49}|[0-8]{64}|[0-9]{81}|[0-9][0-9a]{99}|[0-9][0-9ab]{120,143}")
_PLAIN_SIZES = frozenset(order * order for order in range(7, 13))
_MAX_HELD, _LINES_AT_ONCE = 40, 2000


def _latin_cells(rows: list[str]) -> list[str] | None:
    """Gives the cells of some rows, if they are so much like one Latin square that no other reading can be meant."""
    order, cells = len(rows), [row.split() for row in rows]
    if order < 4 or set(map(len, cells)) != {order}:
        return None
    flat = list(chain.from_iterable(cells))
    are_distinct = len(set(flat)) == len(set(cells[0])) == len(set(cells[1])) == len(set(flat[::order])) == order
    return flat if are_distinct and len(max(cells[0], key=len)) <= 2 else None


def _rows(first_number: int, rows: list[str]) -> Iterator[Item]:
    for number, row in enumerate(rows, first_number):
        cells = row.split()
        if _LONG_NUMBER.search(row) or are_packed_rows(cells):
            yield from items_in(number, row, None)
        else:
            yield Row(number, cells, row)


def _in_paragraphs(lines: Lines, is_open: bool) -> Iterator[Item]:
    held: list[str] = []
    start, starts_a_paragraph = 0, True
    for number, line in lines:
        if _PLAIN_ROW.fullmatch(line):
            if len(held) == _MAX_HELD:
                yield from _rows(start, held)
                held, starts_a_paragraph = [], False
            start = start if held else number
            held.append(line)
            continue
        if held:
            cells = _latin_cells(held) if is_open and starts_a_paragraph and not line else None
            yield from [Whole(start, cells)] if cells else _rows(start, held)
            held = []
        starts_a_paragraph = not line or line.endswith(":")
        if not line:
            yield Gap(number)
        elif len(line) in _PLAIN_SIZES and _PLAIN_SQUARE.fullmatch(line):
            yield Whole(number, line)
        else:
            yield from items_in(number, line, None)
    yield from _rows(start, held)


def items_of(lines: Lines, empty: str | None, is_open: bool) -> Iterator[Item]:
    """With `is_open` the user has not named a layout, so a paragraph that is plainly a square is taken as one."""
    if empty is not None:
        yield from (item for number, line in lines for item in items_in(number, line, empty))
        return
    while some := list(islice(lines, _LINES_AT_ONCE)):
        (first, square), (last, _), texts = some[0], some[-1], [line for _, line in some]
        are_alike = (
            len(square) in _PLAIN_SIZES and set(map(len, texts)) == {len(square)} and last - first + 1 == len(some)
        )
        if are_alike and all(map(_PLAIN_SQUARE.fullmatch, texts)):
            yield Wholes(first, texts)
        else:
            yield from _in_paragraphs(chain(some, _up_to_a_packed_square(lines)), is_open)


def _up_to_a_packed_square(lines: Lines) -> Lines:
    for numbered in lines:
        yield numbered
        if len(numbered[1]) in _PLAIN_SIZES and _PLAIN_SQUARE.fullmatch(numbered[1]):
            return
