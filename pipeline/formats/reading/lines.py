"""Parses each line into items, without looking at the lines around it.

`parse_lines` is the entry point. It has a fast path for the simple lines that make up large files: rows of digits and
spaces, and packed squares of orders 7 to 12. Every other line goes through `parse_line`.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from math import isqrt

from .cells import (
    AMBIGUOUS_NUMBER,
    BLANK,
    HOLE,
    MAX_PACKED_ROW,
    PAIR_SEPARATOR,
    are_packed_rows,
    as_latin_letter,
    is_nearly_a_packed_square,
    is_packed_row,
    is_packed_square,
    normalize_unicode,
    parse_cell,
    split_words,
)
from .items import Comment, EmptyLine, Fault, Item, PackedSquares, Row, Title, WholeSquare
from .text import Lines

_COMMENT = re.compile(r"(#(?!n/a|[a-z/0]+[!?])|//|<!--).*|^\s*%.*")  # #N/A and #REF! are bad cells
_COMMENTED_OUT = re.compile(r"\s*(#|//|<!--|%[a-z]?)+ ")  # a marker and a space are no typo
_RESULT_NUMBER = re.compile(r"^\s*[#%]([0-9]+) *(?:[=:]|(?= [0-9a-z.]{16}))")  # as in %1 =, which is no comment
_TABLE_RULE = re.compile(r"(?=.*(?:[-=_─]{2}|:-|-:))[-=_─┼\s|:+]*+")  # between the rows of a drawn table
_BRACKETS = re.compile(r"[\[\]{}]|^\s*\(")
_INDEX = re.compile(r"(?<=\w)\[[0-9]*(, ?[0-9]*)?\]")  # as in S[1]
_LABEL = re.compile(r"\s*+(\[[0-9]+,?\]|[^:=\[{(]{1,30}[:=]|[0-9]+[.)](?= ))(.+)")
_NOTE = re.compile(r"(?<=[0-9]) ++\([^()a-z=]*+[a-z=][^()]*+\)\s*+$")  # after a row, as in (d=2)
_WRAPPED = re.compile(r"\s*(columns? [0-9]+ (through|and|to) [0-9]+:?\s*$|\[,(?!1\])[0-9]+\])")  # by MATLAB or R
_COLUMN_NUMBERS = re.compile(r"(\s*\[,[0-9]+\])+\s*")  # R's header
_TUPLE = r"[(\[{<]\s*+([0-9]++|[a-z])(?=[,;\s])\s*+[,;]?\s*+([0-9]++|[a-z])\s*+[)\]}>]"
_TUPLES = re.compile(rf"{_TUPLE}(?:[\s,;|\"]*{_TUPLE}){{2,}}")
_GREEK_PAIR = re.compile(r"\b([0-9]+|[a-z])([α-ω])\b")
_SHORT_PAIR = re.compile(r"([0-9]{1,2}),([0-9]{1,2})|([A-Z])([a-z]|[0-9]{1,2})")
_NUMBER_LIKE = re.compile(r"[-+]?[0-9.,]+(\^\S*|e\+[0-9]+)?|[._*?]")

_SUM_SIGNS = ("=", "->", "=>", "→", ":", "sum", "total")  # between a row and its sum

# The fast path
_SIMPLE_ROW = re.compile(r" *+[0-9]++ ++[0-9][0-9 ]*+")
_LONG_NUMBER = re.compile(r"[0-9]{10}")
_SIMPLE_SQUARE = re.compile(r"[0-7]{49}|[0-8]{64}|[0-9]{81}|[0-9][0-9a]{99}|[0-9][0-9ab]{120,143}")
_SIMPLE_LENGTHS = frozenset(order * order for order in range(7, 13))
_MAX_BUFFERED, _CHUNK_LINES = 40, 2000


def _count_numbers(words: list[str]) -> int:
    return sum(bool(_NUMBER_LIKE.fullmatch(word)) for word in words)


def _fields(text: str) -> list[str]:
    """Splits a line into fields. The separator is a tab, semicolon, bar or comma, in that priority, or else a space."""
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
    return words if parse_cell(field) is None and None not in map(parse_cell, words) else [field]


def with_pairs_joined(line: str) -> str:
    """Returns the line in lower case, with each cell that holds two symbols joined into one word."""
    short = [_SHORT_PAIR.fullmatch(word) for word in line.split()]
    if len(short) >= 3 and all(short):
        pairs = [[part for part in found.groups() if part] for found in short if found]
        symbols = [int(part, 36) - 10 if part.isalpha() else int(part) for pair in pairs for part in pair]
        if len({first for first, _ in pairs}) == len(pairs) and max(symbols) <= len(pairs):
            return " ".join(map(PAIR_SEPARATOR.join, pairs)).lower()
    text = _GREEK_PAIR.sub(lambda found: f"{found[1]}{PAIR_SEPARATOR}{as_latin_letter(found[2])}", line.lower())
    return _TUPLES.sub(lambda found: re.sub(_TUPLE, rf" \1{PAIR_SEPARATOR}\2 ", found[0]), text)


def _unreadable(lineno: int, word: str) -> Fault:
    return Fault(lineno, f"{word[:40]!r} is neither a whole number nor a whole square")


def _title_or_fault(lineno: int, text: str, fields: list[str], bad_word: str) -> Title | Fault:
    """Classifies a line that has a word that is not a cell: a Fault if it resembles a row, or else a Title."""
    filled, words = [field for field in fields if field], split_words(text)
    is_row_like = _count_numbers(filled) >= max(3, len(filled) - 1) or _count_numbers(words) >= max(7, len(words) - 1)
    if is_row_like or re.fullmatch(r"[0-9][.,][0-9]+e\+[1-9][0-9]+", bad_word):
        return _unreadable(lineno, bad_word)
    return Title(lineno, bad_word, text)


def _unlabelled_row(lineno: int, text: str, fields: list[str]) -> Item:
    cells = [parse_cell(field) for field in fields]
    if None in cells:
        return _title_or_fault(lineno, text, fields, fields[cells.index(None)])
    unclear = [field for field in fields if AMBIGUOUS_NUMBER.fullmatch(field)]
    if unclear and not any(re.fullmatch(r"[-+]?(0|[0-9]{4,})\.[0-9]{3}", field) for field in fields):
        return Fault(lineno, f"{unclear[0]!r} may have decimals or thousands: write it without the point")
    return Row(lineno, [cell or BLANK for cell in cells], text) if cells else EmptyLine(lineno)


def _labelled_row(lineno: int, text: str, fields: list[str], fallback: Title | Fault) -> Item:
    """Parses a line as a label followed by a row. Returns `fallback` if it is not that."""
    if (found := _LABEL.fullmatch(text)) and _count_numbers(split_words(found[1])) <= 1:
        [row, *others] = _classify(lineno, found[2], may_have_label=False)
        if isinstance(row, WholeSquare):
            return row
        is_assignment = found[1].endswith("=")
    else:
        row, others, is_assignment = _unlabelled_row(lineno, text, fields[1:]), [], False
        if "\\x" in fields[0]:  # undecodable bytes may be a cell rather than a label
            return fallback
    if not isinstance(row, Row) or others or len(row.cells) < 3 or not any(row.cells):
        return fallback
    if len(row.cells) < 7 or is_assignment:  # safe as a title: a square that loses this row is refused
        fallback = Title(lineno, fields[0], text)
    return row._replace(fallback=fallback)


def _classify(lineno: int, text: str, may_have_label: bool = True) -> list[Item]:
    """Parses text that has no comments or brackets."""
    fields = _fields(text)
    if len(fields) > 4 and fields[-2] in _SUM_SIGNS:
        del fields[-2]
    words = [field for field in fields if field]
    long_words = [word for word in words if (len(word) >= MAX_PACKED_ROW or len(words) == 1) and "e+" not in word]
    if len(fields) == 1 and is_packed_row(fields[0]) and not is_packed_square(fields[0]):
        return [Row(lineno, list(fields[0]), text)]
    broken = [word for word in long_words if not is_packed_square(word) and is_nearly_a_packed_square(word)]
    if broken and not (
        may_have_label and _LABEL.fullmatch(text) and is_packed_square(split_words(text.replace(":", " "))[-1])
    ):
        return [_unreadable(lineno, broken[0])]
    if squares := [word for word in long_words if is_packed_square(word)]:
        return [WholeSquare(lineno, word) for word in squares]
    if len(words) > 1 and are_packed_rows(words):
        return [Row(lineno, list(word), word, is_beside=index > 0) for index, word in enumerate(words)]
    item = _unlabelled_row(lineno, text, fields)
    if may_have_label and isinstance(item, Title | Fault) and (len(fields) > 3 or _LABEL.fullmatch(text)):
        return [_labelled_row(lineno, text, fields, item)]
    return [item]


def _in_brackets(lineno: int, text: str) -> list[Item]:
    """Parses a line in which each bracket ends a row.

    It ignores the text around the rows, as in array(…, dtype=int8).
    """
    items: list[Item] = []
    for before, piece in re.findall(r"([\[\]{}();][\[\]{}();,\s]*+|^)([^\[\]{}();]*)", text):
        piece = piece.strip(" \t,")
        if len(piece) <= 2 and piece.isalnum():  # the number of a square or a column, not a packed row
            items.append(Row(lineno, [piece], piece))
            continue
        for item in _classify(lineno, piece, may_have_label=False) if piece else []:
            if isinstance(item, Row) and items and re.fullmatch(r"[\])]\s+[\[(]\s*", before):
                item = item._replace(is_beside=True)
            items.append(item)
    data = [index for index, item in enumerate(items) if _is_data(item)]
    return items[data[0] : data[-1] + 1] if data else items[:1]


def _is_data(item: Item) -> bool:
    return len(item.cells) > 1 if isinstance(item, Row) else not isinstance(item, Title)


def _hides_a_square(line: str, items: list[Item]) -> bool:
    """Returns whether a line has a flat or a packed square, perhaps with a typo, that its items lack."""
    words = split_words(line.replace("#", " ").replace("%", " "))
    numbers, read = _count_numbers(words), sum(len(getattr(item, "cells", "")) for item in items)
    if numbers >= max(8, len(words) - 2, read + 2) and numbers + 1 - isqrt(numbers + 1) ** 2 <= 3:
        return True
    parts = re.split(r"[^0-9a-z.]", line.strip())
    joined = (
        f"{left} {right}" for left, right in pairwise(parts) if len(left + right) >= (8 if len(parts) == 2 else 15)
    )
    is_cut = any(isqrt(len(word)) ** 2 == len(word) > read and is_nearly_a_packed_square(word) for word in joined)
    is_whole = any(len(part) > max(read, MAX_PACKED_ROW) and is_packed_square(part) for part in parts)
    return (is_whole or (is_cut and not are_packed_rows(words))) and "e+" not in line


def _parse_text(lineno: int, text: str) -> list[Item]:
    """Parses a line without its comment."""
    if _TABLE_RULE.fullmatch(text):
        return [Comment(lineno, "")]
    text = _NOTE.sub("", _INDEX.sub("", text))
    label = _LABEL.fullmatch(text)
    if label and label[1].startswith("[") and not _BRACKETS.search(label[2]) and label[2].strip():
        return _classify(lineno, f"{label[1].strip('[,]')}: {label[2]}")
    return _in_brackets(lineno, text) if _BRACKETS.search(text) else _classify(lineno, text)


def _parse_normalized_line(lineno: int, line: str) -> list[Item]:
    lowered = _RESULT_NUMBER.sub(r"result \1 =", with_pairs_joined(line))
    words = split_words(lowered)
    if len(words) > 3 and words.count("#") > 1 and 0 < _count_numbers(words) == len(words) - words.count("#"):
        return [Fault(lineno, "# may start a comment or be an empty cell: for a cell, give `empty='#'`")]
    text = _COMMENT.sub("", lowered)
    if _WRAPPED.match(text):
        return [Fault(lineno, "a wide square is wrapped here: print it with each row on one line")]
    if _COLUMN_NUMBERS.fullmatch(text):
        return [Title(lineno, words[0], text)]
    is_comment = text != lowered and not text.strip(' \t"')
    items: list[Item] = [Comment(lineno, lowered)] if is_comment else _parse_text(lineno, text)
    is_on_purpose = _COMMENTED_OUT.match(lowered) or (is_comment and is_packed_square(lowered.strip(" #%/")))
    if not is_on_purpose and _hides_a_square(lowered, items):
        return [Fault(lineno, "this line is nearly a square: correct it or remove it")]
    return items


def parse_line(lineno: int, line: str, empty: str | None) -> list[Item]:
    """Parses any line. `empty` is the user's symbol for an empty cell."""
    line = line if line.isascii() else normalize_unicode(line)
    try:
        return _parse_normalized_line(lineno, line if empty is None else with_holes(line, empty))
    except csv.Error:
        return [Fault(lineno, f"a field exceeds the limit of {csv.field_size_limit():,} characters")]


def with_holes(line: str, empty: str) -> str:
    """Replaces the user's symbol for an empty cell with HOLE. A single character is also replaced in packed words."""
    symbol = re.escape(normalize_unicode(empty))
    packed = re.sub(symbol, HOLE, line.strip(), flags=re.IGNORECASE).lower()
    if len(empty) == 1 and len(packed) > 2 and (is_packed_row(packed) or is_packed_square(packed)):
        return packed
    return re.sub(rf"(?<![^\s,;|\"'\[{{(]){symbol}(?![^\s,;|\"'\]}})])", HOLE, line, flags=re.IGNORECASE)


def _latin_cells(rows: list[str]) -> list[str] | None:
    """Returns the cells of the rows if they are so clearly one Latin square that no other layout fits, or else None."""
    order, cells = len(rows), [row.split() for row in rows]
    if order < 4 or set(map(len, cells)) != {order}:
        return None
    flat = list(chain.from_iterable(cells))
    are_distinct = len(set(flat)) == len(set(cells[0])) == len(set(cells[1])) == len(set(flat[::order])) == order
    return flat if are_distinct and len(max(cells[0], key=len)) <= 2 else None


def _rows(first_lineno: int, rows: list[str]) -> Iterator[Item]:
    """Yields the items of lines that match _SIMPLE_ROW."""
    for lineno, row in enumerate(rows, first_lineno):
        cells = row.split()
        if _LONG_NUMBER.search(row) or are_packed_rows(cells):
            yield from parse_line(lineno, row, None)
        else:
            yield Row(lineno, cells, row)


def _in_paragraphs(lines: Lines, detect_layout: bool, last_lineno: int) -> Iterator[Item]:
    """Buffers each paragraph of simple rows, and yields it as one square if it clearly is one.

    It returns at the first packed square after `last_lineno`, since more of those may follow.
    """
    buffered: list[str] = []
    start, starts_a_paragraph = 0, True
    for lineno, line in lines:
        if _SIMPLE_ROW.fullmatch(line):
            if len(buffered) == _MAX_BUFFERED:
                yield from _rows(start, buffered)
                buffered, starts_a_paragraph = [], False
            start = start if buffered else lineno
            buffered.append(line)
            continue
        if buffered:
            cells = _latin_cells(buffered) if detect_layout and starts_a_paragraph and not line else None
            yield from [WholeSquare(start, cells)] if cells else _rows(start, buffered)
            buffered = []
        starts_a_paragraph = not line or line.endswith(":")
        if not line:
            yield EmptyLine(lineno)
        elif len(line) in _SIMPLE_LENGTHS and _SIMPLE_SQUARE.fullmatch(line):
            yield WholeSquare(lineno, line)
            if lineno > last_lineno:
                return
        else:
            yield from parse_line(lineno, line, None)
    yield from _rows(start, buffered)


def _chunk(lines: Lines) -> list[tuple[int, str]]:
    """Takes lines while they are as long as packed squares, and then one more."""
    chunk = []
    for numbered in islice(lines, _CHUNK_LINES):
        chunk.append(numbered)
        if len(numbered[1]) not in _SIMPLE_LENGTHS:
            break
    return chunk


def parse_lines(lines: Lines, empty: str | None, detect_layout: bool) -> Iterator[Item]:
    """Yields the items of all the lines.

    `detect_layout` is true if the user has not named a layout. Only then may the fast path take a paragraph as a
    square.
    """
    if empty is not None:
        yield from (item for lineno, line in lines for item in parse_line(lineno, line, empty))
        return
    while chunk := _chunk(lines):
        (first, square), (last, _), texts = chunk[0], chunk[-1], [line for _, line in chunk]
        are_alike = (
            len(square) in _SIMPLE_LENGTHS and set(map(len, texts)) == {len(square)} and last - first + 1 == len(chunk)
        )
        if are_alike and all(map(_SIMPLE_SQUARE.fullmatch, texts)):
            yield PackedSquares(first, texts)
        else:
            yield from _in_paragraphs(chain(chunk, lines), detect_layout, last)
