"""Finds the header of a table in a text file, and reads the rows under it."""

import csv
from collections.abc import Iterator
from itertools import islice, pairwise, tee, zip_longest
from typing import NamedTuple

import pyarrow as pa

from ...errors import InputError
from .cells import is_packed_square
from .doubts import IgnoredLines
from .items import Comment, Title
from .lines import parse_line
from .tables import CHUNK_ROWS, Chunk, are_one_square, distinct_names, no_column, raw_square, square_columns
from .text import Text


class Header(NamedTuple):
    lineno: int
    delimiter: str
    names: list[str]
    column: str | None  # that of the squares, or None for the default


def _split(line: str, delimiter: str) -> list[str]:
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip("\ufeff ") for field in fields]


def _has_squares(header: Header, columns: list[str], lines: list[str]) -> bool:
    """Returns whether a line is a header, and not a title such as "Square, 1" or the labels of one square."""
    rows = (fields for line in lines if len(fields := _split(line, header.delimiter)) >= len(header.names) > 1)
    records = [dict(zip(header.names, fields, strict=False)) for fields in rows]
    if len(columns) > 1:
        return not are_one_square(records, columns)
    return any(len(raw_square("", record[columns[0]], None).cells) > 1 for record in records)


def find_header(text: Text, column: str | None, is_needed: bool) -> Header | None:
    """Looks for a header before the first square. Any name will do for the only column that holds a packed square."""
    lines, widest = text.head.split("\n"), list[str]()
    for lineno, (line, below) in enumerate(pairwise([*lines, ""]), 1):
        delimiter = max("\t;,", key=line.count)
        names, fields = _split(line, delimiter), _split(below, delimiter)
        header, widest = Header(lineno, delimiter, names, column), max(widest, names, key=len)
        if (squares := square_columns(names, column)) and not line.startswith("#"):
            return header if is_needed or _has_squares(header, squares[0], lines[lineno:]) else None
        items = parse_line(lineno, line, None)
        if any(len(getattr(item, "cells", "")) > 2 for item in items):
            break
        own = [name for name, field in zip(names, fields, strict=False) if len(field) >= 16 and is_packed_square(field)]
        is_title = items and isinstance(items[0], Title)
        if is_title and not column and len(own) == 1 < len(names) == len(fields) and own[0]:
            return header._replace(column=own[0])
    if is_needed:
        raise no_column(text.name, widest, column)
    return None


def _is_no_row(fields: list[str], header: Header) -> bool:
    """Returns whether a line is empty, a note, a row of totals, or the header again."""
    filled = [field.strip("\ufeff ") for field in fields if field.strip()]
    if len(filled) == 1:
        return any(isinstance(item, Title | Comment) for item in parse_line(0, filled[0], None)[:1])
    is_total = filled and filled[0].lower() in ("total", "sum") and not any(map(is_packed_square, filled))
    return is_total or filled in ([], list(filter(None, header.names)))


def _check_quotes(where: str, lines: list[str], delimiter: str) -> None:
    """Refuses a record that spans these lines only because of a stray quote, which would hide the rows after it."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"{where}: a quote opens here, and is not closed: close it or remove it") from None


def _records(text: Text, header: Header, ignored: IgnoredLines) -> Iterator[tuple[str, list[str]]]:
    """Yields the location and the fields of each row."""
    for lineno in range(1, header.lineno):
        ignored.note(lineno)
    lines, copies = tee(f"{line}\n" for _, line in islice(text.lines(), header.lineno, None))
    reader, lineno = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True), header.lineno + 1
    last = len(header.names) - 1
    try:
        for fields in reader:
            where, own_lines = f"{text.name}, line {lineno}", header.lineno + reader.line_num + 1 - lineno
            if own_lines > 1:
                _check_quotes(where, list(islice(copies, own_lines)), header.delimiter)
            else:
                next(copies)
            if _is_no_row(fields, header):
                ignored.skip(lineno, sum(map(len, fields)), is_listed=any(fields))
            else:
                if any(fields[last + 1 :]):  # a last column may have the delimiter in its text
                    fields[last:] = [header.delimiter.join(fields[last:])]
                ignored.found_a_square()
                yield where, fields
            lineno += own_lines
    except csv.Error as error:
        raise InputError(f"{text.name}, line {lineno}: {error}") from None


def text_chunks(text: Text, header: Header, ignored: IgnoredLines) -> Iterator[Chunk]:
    """Yields the rows under a header, with every field as text. A margin, with neither name nor value, is dropped."""
    records, kept = _records(text, header, ignored), None
    while chunk := list(islice(records, CHUNK_ROWS)):
        columns = list(zip_longest(header.names, *(fields for _, fields in chunk), fillvalue=""))
        kept = kept or {index: name for index, name in enumerate(distinct_names(header.names)) if any(columns[index])}
        yield Chunk([where for where, _ in chunk], pa.table({name: columns[index][1:] for index, name in kept.items()}))
