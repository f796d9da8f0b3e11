"""Finds the header of a table in text, and reads the rows under it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, zip_longest
from typing import Any, NamedTuple

import pyarrow as pa

from ...errors import InputError
from .cells import HOLE, TABLE_RULE, is_packed_square
from .diagnostics import ReadLog
from .heuristics import is_nearly_a_packed_square
from .items import BadLine, Comment, PackedSquare, Row, Title
from .lines import parse_line
from .tables import CHUNK_ROWS, Chunk, are_one_square, raw_square, square_columns
from .text import Text
from .values import is_square_string

_DELIMITERS = "\t;,|"
_MAX_SEARCHED = 1000  # lines

Records = Iterator[tuple[int, list[str]]]  # each row's first line, and its fields


class Header(NamedTuple):
    lineno: int
    delimiter: str
    names: list[str]
    column: str | None  # the name of the squares' column, or None for the default
    is_table: bool = False  # the rows under it were seen to be those of a table


def _records(name: str, lines: Iterable[str], first: int, delimiter: str, **dialect: Any) -> Records:
    reader, lineno = csv.reader(lines, delimiter=delimiter, **dialect), first
    try:
        for fields in reader:
            yield lineno, fields
            lineno = first + reader.line_num
    except csv.Error as error:
        cause = error if "limit" in str(error) else "a quote opens here, and does not close its field: correct it"
        raise InputError(f"{name}, line {lineno}: {cause}") from None


def _stripped(fields: list[str]) -> list[str]:
    return [field.strip("\ufeff ") for field in fields]


def _has_content(fields: list[str]) -> bool:
    return bool(text := "".join(fields).strip()) and not TABLE_RULE.fullmatch(text)


def _is_data(fields: list[str]) -> bool:
    """Returns whether a line is a square or a row of one, so that no header may follow it."""
    items = parse_line(0, "\t".join(fields).replace("\n", " "))
    rows = [item for item in items if isinstance(item, Row) and not item.fallback and sum(map(bool, item.cells)) > 2]
    return bool(rows) or any(isinstance(item, PackedSquare | BadLine) for item in items)


def _cells(fields: list[str], columns: list[int]) -> list[str]:
    return [(k < len(fields) and fields[k]) or HOLE for k in columns]


def _has_a_square(fields: list[str], columns: list[int]) -> bool:
    return len(raw_square("", " ".join(_cells(fields, columns))).cells) > 1


def _lacks_its_square(fields: list[str], names: list[str], columns: list[int]) -> bool:
    """Returns whether a line is a table's row with a blank square, rather than part of a square under a title."""
    fits = len(fields) == len(names) and all(names)
    return fits and not any(fields[k] for k in columns) and not _is_data(fields)


def _only_packed_column(names: list[str], below: list[str]) -> str | None:
    """Returns the column name above the only packed square of the next row, if `names` looks like a header."""
    packed = [name for name, field in zip(names, below, strict=False) if len(field) >= 16 and is_packed_square(field)]
    are_names = len(packed) == 1 < len(names) == len(below) and not any(map(is_nearly_a_packed_square, names))
    return packed[0] if are_names and re.search(r"[^\W\d]", packed[0]) and names.count(packed[0]) == 1 else None


def _header_with(delimiter: str, text: Text, column: str | None) -> Header:
    """Returns the last line before the first square that names its column, or else the widest line."""
    records = _records(text.name, io.StringIO(text.head), 1, delimiter, skipinitialspace=True)
    lines = [(lineno, _stripped(fields)) for lineno, fields in islice(records, _MAX_SEARCHED) if _has_content(fields)]
    header, squares = Header(0, delimiter, [], column), list[int]()
    for index, ((lineno, fields), (_, below)) in enumerate(pairwise([*lines, (0, [])])):
        if squares and (column or len(fields) > 1) and _has_a_square(fields, squares):
            return header._replace(is_table=not are_one_square([_cells(row, squares) for _, row in lines[index:]]))
        if found := square_columns(fields, column):
            header, squares = Header(lineno, delimiter, fields, column), found[0]
        elif not squares:
            if not column and (only := _only_packed_column(fields, below)):
                return Header(lineno, delimiter, fields, only, is_table=True)
            if not column and _is_data(fields):
                break
            header = header._replace(names=max(header.names, fields, key=len))
    blanks = [_lacks_its_square(row, header.names, squares) for lineno, row in lines if lineno > header.lineno > 0]
    return header._replace(is_table=set(blanks) == {True})


def find_header(text: Text, column: str | None) -> Header:
    """Returns the likeliest header. If no line names the squares' column, its `lineno` is 0."""
    headers = (_header_with(delimiter, text, column) for delimiter in _DELIMITERS)
    return max(headers, key=lambda header: (header.is_table, header.lineno > 0, len(header.names)))


def _is_ignorable(fields: list[str], header: Header, squares: list[int]) -> bool:
    """Returns whether a line is empty, a rule, a note, a row of totals, or the header again."""
    field = fields[squares[0]] if squares[0] < len(fields) else ""
    if len(field) >= 16 and "0" in field and is_square_string(field) and field != header.names[squares[0]]:
        return False  # fast path
    filled = list(filter(None, _stripped(fields)))
    items = parse_line(0, " ".join(filled[0].split()))[:1] if len(filled) == 1 else []
    if any(isinstance(item, Title | Comment) for item in items) or (filled and filled[0].lower() in ("total", "sum")):
        return not _has_a_square(fields, squares[:1])
    return filled == list(filter(None, header.names)) or not _has_content(filled)


def _rows(text: Text, header: Header, log: ReadLog) -> Records:
    """Yields the rows as typed. Spaces are padding only if the header has one after each delimiter."""
    first, delimiter, names, column, _ = header
    squares, last = square_columns(names, column)[0], len(names) - 1
    is_padded = set(re.findall(f"{re.escape(delimiter)}(.)", text.head.split("\n")[first - 1])) == {" "}
    lines = (f"{line}\n" for _, line in islice(text.lines(), first - 1, None))
    log.list_ignored(*range(1, first))
    for lineno, fields in _records(text.name, lines, first, delimiter, skipinitialspace=is_padded, strict=True):
        if text.is_garbled(",".join(fields)):
            raise InputError(f"{text.name}, line {lineno}: its encoding is unknown: give it, as in `encoding='cp1251'`")
        if lineno == first or _is_ignorable(fields, header, squares):
            log.skip(lineno, sum(map(len, fields)), is_listed=lineno > first and _has_content(fields))
            continue
        if any(fields[last + 1 :]):
            if sorted(squares) != list(range(last)):  # otherwise only the last column can hold the delimiter
                raise InputError(f"{text.name}, line {lineno}: it has more fields than the header: quote its text")
            fields[last:] = [delimiter.join(fields[last:])]
        log.found_a_square()
        yield lineno, _stripped(fields) if is_padded else fields


def table_chunks(text: Text, header: Header, log: ReadLog) -> Iterator[Chunk]:
    """Yields the rows under a header, with every field as text. A margin, with neither name nor value, is dropped."""
    rows, kept = _rows(text, header, log), list[int]()
    while chunk := list(islice(rows, CHUNK_ROWS)):
        columns = list(zip_longest(header.names, *(fields for _, fields in chunk), fillvalue=""))
        used = [k for k, column in enumerate(columns) if any(column)]
        if late := set(used).difference(kept := kept or used):
            raise InputError(f"{text.name}, line {header.lineno}: give column {min(late) + 1} a name, as it has values")
        table = pa.table([columns[k][1:] for k in kept], [header.names[k] or f"column_{k + 1}" for k in kept])
        yield Chunk([f"{text.name}, line {lineno}" for lineno, _ in chunk], table)
