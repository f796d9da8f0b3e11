"""Parses each line into items, without looking at the lines around it."""

import csv
import re
from itertools import chain, pairwise
from math import isqrt

from .cells import (
    BLANK,
    GREEK_PAIR,
    HOLE,
    LETTERS,
    MAX_PACKED_ROW,
    PAIR_SEPARATOR,
    TABLE_RULE,
    are_packed_rows,
    is_packed_row,
    is_packed_square,
    normalize_unicode,
    parse_cell,
    split_words,
)
from .heuristics import is_nearly_a_packed_square
from .items import BadLine, Comment, EmptyLine, Item, PackedSquare, Row, Title

_COMMENT = re.compile(r"(?i)(#(?!n/a|[a-z/0]+[!?])|//|<!--).*|^\s*%.*")  # #N/A and #REF! are bad cells
_COMMENTED_OUT = re.compile(r"\s*(#|//|<!--|%[a-z]?)+ ")  # with a space after it, the marker is deliberate
_RESULT_NUMBER = re.compile(r"^\s*[#%]([0-9]+) *(?:[=:]|(?= [0-9a-zA-Z.]{16}))")  # as in %1 =, which is not a comment
_BRACKETS = re.compile(r"[\[\]{}]|^\s*\(")
_INDEX = re.compile(r"(?<=\w)\[[0-9]*(, ?[0-9]*)?\]")  # as in S[1]
_LABEL = re.compile(r"\s*+(\[[0-9]+,?\]|[^:=\[{(]{1,30}[:=]|[0-9]+[.)](?= ))(.+)")
_WRAPPED = re.compile(r"(?i)\s*(columns? [0-9]+ (through|and|to) [0-9]+:?\s*$|\[,(?!1\])[0-9]+\])")  # by MATLAB or R
_COLUMN_NUMBERS = re.compile(r"(\s*\[,[0-9]+\])+\s*")  # R's header
_TUPLE = r"[(\[{<]\s*+([0-9]++|[a-zA-Z])(?=[,;\s])\s*+[,;]?\s*+([0-9]++|[a-zA-Z])\s*+[)\]}>]"
_TUPLES = re.compile(rf"{_TUPLE}(?:[\s,;|\"]*{_TUPLE}){{2,}}")
_SHORT_PAIR = re.compile(r"([0-9]{1,2}),([0-9]{1,2})|([a-zA-Z])-?([0-9]{1,2})|([A-Z])-?([a-z])")
_NUMBER_LIKE = re.compile(r"[-+]?[0-9.,]+(\^\S*|[eE]\+[0-9]+)?|[._*?]")
_AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")  # 1.000 may be one or a thousand
_SIMPLE_ROW = re.compile(r" *+[0-9]{1,9}+(?: ++[0-9]{1,9}+)++ *+")
_SUM_SIGNS = ("=", "->", "=>", "→", ":", "sum", "total")  # between a row and its sum


def _count_numbers(words: list[str]) -> int:
    return sum(bool(_NUMBER_LIKE.fullmatch(word)) for word in words)


def _fields(text: str) -> list[str]:
    """Splits a line into fields. The separator is a tab, semicolon, bar or comma, in that priority, or else a space."""
    unquoted = re.sub('"[^"]*"', "", text)
    if not (separator := next((each for each in "\t;|," if each in unquoted), None)):
        return [word for field in text.replace('="', '"').split() if (word := field.strip("'\""))]
    text = text.strip().strip("|") if separator == "|" else text
    fields = [field.strip(" '=\"|") for field in next(csv.reader([text], delimiter=separator))]
    if separator == "|":
        fields = [cell for field in fields for cell in _cells_between_bars(field)]
    is_pasted = sum(map(bool, fields)) == 1 and len(max(fields).split()) > 1  # a whole row in one field
    return _fields(max(fields)) if is_pasted else fields


def _cells_between_bars(field: str) -> list[str]:
    """Bars may stand only between groups of cells, and Markdown may set a cell in bold."""
    words = (field := re.sub(r"^\*\*(.+)\*\*$", r"\1", field)).split()
    return words if parse_cell(field) is None and None not in map(parse_cell, words) else [field]


def _with_pairs_joined(line: str) -> str:
    """Returns the line with each cell that holds two symbols joined into one word."""
    words = line.split() if re.search("[0-9],[0-9]", line) else split_words(line)
    pairs = [list(filter(None, found.groups())) for word in words if (found := _SHORT_PAIR.fullmatch(word))]
    is_a_row = len(words) == len(pairs) == len({first for first, _ in pairs}) >= 3
    if is_a_row and max(LETTERS[part] if part in LETTERS else int(part) for part in chain(*pairs)) <= len(pairs):
        return " ".join(map(PAIR_SEPARATOR.join, pairs))
    text = GREEK_PAIR.sub(rf"\1{PAIR_SEPARATOR}\2", line)
    return _TUPLES.sub(lambda found: re.sub(_TUPLE, rf" \1{PAIR_SEPARATOR}\2 ", found[0]), text)


def _unreadable(lineno: int, word: str) -> BadLine:
    return BadLine(lineno, f"{word[:40]!r} is neither a whole number nor a whole square")


def _title_or_bad_line(lineno: int, text: str, fields: list[str], bad_word: str) -> Title | BadLine:
    """Classifies a line that has a word that is not a cell: a BadLine if it resembles a row, or else a Title."""
    filled, words = [field for field in fields if field], split_words(text)
    is_row_like = _count_numbers(filled) >= max(3, len(filled) - 1) or _count_numbers(words) >= max(7, len(words) - 1)
    if is_row_like or re.fullmatch(r"[0-9][.,][0-9]+[eE]\+[1-9][0-9]+", bad_word):
        return _unreadable(lineno, bad_word)
    return Title(lineno, bad_word, text)


def _unlabelled_row(lineno: int, text: str, fields: list[str]) -> Item:
    cells = [parse_cell(field) for field in fields]
    if None in cells:
        return _title_or_bad_line(lineno, text, fields, fields[cells.index(None)])
    unclear = [field for field in fields if _AMBIGUOUS_NUMBER.fullmatch(field)]
    if unclear and not any(re.fullmatch(r"[-+]?(0|[0-9]{4,})\.[0-9]{3}", field) for field in fields):
        return BadLine(lineno, f"{unclear[0]!r} may have decimals or thousands: write it without the point")
    return Row(lineno, [cell or BLANK for cell in cells], text) if cells else EmptyLine(lineno)


def _labelled_row(lineno: int, text: str, fields: list[str], fallback: Title | BadLine) -> list[Item]:
    """Parses a line as a label followed by a row. Returns `fallback` if it is not that."""
    label = _LABEL.fullmatch(text)
    if label and _count_numbers(split_words(label[1])) <= 1:
        items, is_assignment = _classify(lineno, label[2], may_have_label=False), label[1].endswith("=")
    else:
        items, is_assignment = [_unlabelled_row(lineno, text, fields[1:])] if len(fields) > 3 else [], False
    match items:
        case [PackedSquare(), *_]:
            return [*items, Comment(lineno, text)]
        case [Row(cells=cells) as row] if len(cells) >= 3 and any(cells):
            is_safe_as_title = len(cells) < 7 or is_assignment  # a square that loses this row is refused
            return [row._replace(fallback=Title(lineno, fields[0], text) if is_safe_as_title else fallback)]
    return [fallback]


def _packed_items(lineno: int, words: list[str]) -> list[Item]:
    """Returns the packed squares or rows among a line's words, or a BadLine if one has a typo."""
    long_words = [word for word in words if len(word) >= MAX_PACKED_ROW or len(words) == 1]
    squares = list(filter(is_packed_square, long_words))
    for word in long_words:
        if word not in squares and "e+" not in word.lower() and is_nearly_a_packed_square(word):
            return [_unreadable(lineno, word)]
    if len(words) > 1 and not squares and are_packed_rows(words):
        return [Row(lineno, list(word), word, is_beside=index > 0) for index, word in enumerate(words)]
    beside = [Comment(lineno, " ".join(words))] if 0 < len(squares) < len(words) else []
    return [*(PackedSquare(lineno, word) for word in squares), *beside]


def _classify(lineno: int, text: str, may_have_label: bool = True) -> list[Item]:
    """Parses text that has no comments or brackets."""
    fields = _fields(text)
    if len(fields) > 4 and fields[-2].lower() in _SUM_SIGNS:
        del fields[-2]
    if len(fields) == 1 and is_packed_row(fields[0]) and not is_packed_square(fields[0]):
        return [Row(lineno, list(fields[0]), text)]
    items = _packed_items(lineno, list(filter(None, fields))) or [_unlabelled_row(lineno, text, fields)]
    if may_have_label and isinstance(items[0], Title | BadLine):
        return _labelled_row(lineno, text, fields, items[0])
    return items


def _in_brackets(lineno: int, text: str) -> list[Item]:
    """Parses a line in which each bracket ends a row. It ignores the text around the rows, as in array(…)."""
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
    data = [k for k, item in enumerate(items) if (item.cells[1:] if isinstance(item, Row) else type(item) is not Title)]
    return items[data[0] : data[-1] + 1] if data else items[:1]


def _hides_a_square(line: str, items: list[Item]) -> bool:
    """Returns whether a line has a flat or a packed square, perhaps with a typo, that its items lack."""
    words = split_words(line.replace("#", " ").replace("%", " "))
    numbers, read = _count_numbers(words), sum(len(getattr(item, "cells", "")) for item in items)
    if numbers >= max(8, len(words) - 2, read + 2) and numbers + 1 - isqrt(numbers + 1) ** 2 <= 3:
        return True
    parts = re.split(r"[^0-9a-z.]", line.strip())
    shortest = 8 if len(parts) == 2 else MAX_PACKED_ROW
    joined = (f"{left} {right}" for left, right in pairwise(parts) if len(left + right) >= shortest)
    is_cut = any(isqrt(len(word)) ** 2 == len(word) > read and is_nearly_a_packed_square(word) for word in joined)
    is_whole = any(len(part) > max(read, MAX_PACKED_ROW) and is_packed_square(part) for part in parts)
    return (is_whole or (is_cut and not are_packed_rows(words))) and "e+" not in line


def _parse_text(lineno: int, text: str) -> list[Item]:
    """Parses a line without its comment."""
    if TABLE_RULE.fullmatch(text):
        return [Comment(lineno, "")]
    text = _INDEX.sub("", text)
    label = _LABEL.fullmatch(text)
    if label and label[1].startswith("[") and not _BRACKETS.search(label[2]) and label[2].strip():
        return _classify(lineno, f"{label[1].strip('[,]')}: {label[2]}")
    return _in_brackets(lineno, text) if _BRACKETS.search(text) else _classify(lineno, text)


def _parse_normalized_line(lineno: int, line: str) -> list[Item]:
    line = _RESULT_NUMBER.sub(r"result \1 =", _with_pairs_joined(line))
    words, text = split_words(line), _COMMENT.sub("", line)
    if len(words) > 3 and words.count("#") > 1 and 0 < _count_numbers(words) == len(words) - words.count("#"):
        return [BadLine(lineno, "# may start a comment or be an empty cell: for a cell, give `empty='#'`")]
    if _WRAPPED.match(text):
        return [BadLine(lineno, "a wide square is wrapped here: print it with each row on one line")]
    if _COLUMN_NUMBERS.fullmatch(text):
        return [Title(lineno, words[0], text)]
    is_comment = text != line and not text.strip(' \t"')
    items: list[Item] = [Comment(lineno, line)] if is_comment else _parse_text(lineno, text)
    is_deliberate = _COMMENTED_OUT.match(line) or (is_comment and is_packed_square(line.strip(" #%/")))
    if not is_deliberate and _hides_a_square(line.lower(), items):
        return [BadLine(lineno, "this line is nearly a square: correct it or remove it")]
    return items


def parse_line(lineno: int, line: str, empty: str | None = None) -> list[Item]:
    """Parses any line. `empty` is the user's symbol for an empty cell."""
    line = line if line.isascii() else normalize_unicode(line)
    line = line if empty is None else with_holes(line, empty)
    if not line:  # these two cases are only a fast path
        return [EmptyLine(lineno)]
    if _SIMPLE_ROW.fullmatch(line) and not are_packed_rows(cells := line.split()):
        return [Row(lineno, cells, line)]
    try:
        return _parse_normalized_line(lineno, line)
    except csv.Error:
        return [BadLine(lineno, f"a field exceeds the limit of {csv.field_size_limit():,} characters")]


def with_holes(line: str, empty: str) -> str:
    """Replaces the user's symbol for an empty cell with HOLE. A single character is also replaced in packed words."""
    symbol = re.escape(normalize_unicode(empty))
    packed = re.sub(symbol, HOLE, line.strip())
    if len(empty) == 1 and len(packed) > 2 and (is_packed_row(packed) or is_packed_square(packed)):
        return packed
    return re.sub(rf"(?<![^\s,;|\"'\[{{(]){symbol}(?![^\s,;|\"'\]}})])", HOLE, line)
