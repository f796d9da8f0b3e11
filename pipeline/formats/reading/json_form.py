"""Finds the squares in a JSON document, at any depth."""

import json
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ...errors import InputError
from .cells import (
    HOLE,
    PAIR_SEPARATOR,
    as_rows,
    is_flat_size,
    is_nearly_a_packed_square,
    is_packed_square,
    is_plausible,
    mostly_plausible,
    parse_cell,
    split_pairs,
)
from .items import RawSquare, bad_square
from .text import HEAD_LENGTH, Text

MAX_CHARACTERS = 100_000_000  # unlike the other formats, JSON is read into memory whole
MAX_MEMORY = 10**9  # in bytes, for the parsed values
_BYTES_FOR = {"[": 180, "{": 200, '"': 30, ",": 10}  # roughly, the memory that each such character becomes
_SIGNATURE = re.compile(r'[\s\[]*\{\s*"|\s*\[[\s\[]*\n\s*(-?[0-9.]+|null|"\w*")\s*,?\s*\n')
_IGNORED_KEYS = ("canonical", "columns")  # in our own output, these hold properties of the squares
_WHITESPACE = re.compile(r"\s*")


def looks_like_json(head: str) -> bool:
    """Returns whether a file with this head should be parsed as JSON. Short lists are left to the line parser."""
    return _SIGNATURE.match(head) is not None or (
        head.startswith("[") and len(head) == HEAD_LENGTH and "\n" not in head
    )


def read_whole(text: Text) -> str:
    whole = text.head + text.rest.read(MAX_CHARACTERS)
    if len(whole) > MAX_CHARACTERS or sum(size * whole.count(mark) for mark, size in _BYTES_FOR.items()) > MAX_MEMORY:
        limit = f"{MAX_CHARACTERS:,} characters and {MAX_MEMORY // 10**9} GB of memory"
        raise InputError(f"{text.name} exceeds the limit for JSON of {limit}: write a square on each line instead")
    return whole


def parse_values(text: str) -> list[Any]:
    """Returns the JSON values in the text, of which JSON Lines has several. Raises ValueError for invalid JSON."""
    decoder, values, index = json.JSONDecoder(parse_int=sys.intern, parse_float=sys.intern), [], 0
    while (index := _WHITESPACE.match(text, index).end()) < len(text):  # type: ignore[union-attr]
        value, index = decoder.raw_decode(text, index)
        values.append(value)
    return values


def _cell(value: Any, empty: str | None) -> str | None:
    if value is None or value == "" or value == empty:
        return HOLE
    if isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value):
        return parse_cell(PAIR_SEPARATOR.join(value).lower())
    return parse_cell(value.lower()) if isinstance(value, str) else None


def _row(value: Any, empty: str | None) -> list[str] | None:
    """Returns the cells of a list, with "!" for each invalid one. Returns None unless most items are cells."""
    if not isinstance(value, list) or not value or (len(value) == 2 and isinstance(value[0], list)):
        return None
    cells = [_cell(item, empty) for item in value]
    return None if 2 * cells.count(None) >= len(cells) else [cell or "!" for cell in cells]


def _is_named_square(where: str) -> bool:
    """Returns whether the last key of a path says that its value is a square."""
    return "square" in where.rpartition(".")[2]


def _square(where: str, rows: list[list[str]]) -> Iterator[RawSquare]:
    cells = list(chain(*rows))
    if any(len(row) != len(rows) for row in rows):
        widths = " or ".join(sorted({str(len(row)) for row in rows}))
        yield bad_square(where, f"{len(rows)} rows of {widths} cells are not a square")
    elif "!" in cells or (squares := split_pairs(cells)) is None:
        yield bad_square(where, "a cell of the square is not a whole number")
    else:
        yield from (RawSquare(where, square) for square in squares)


def _from_rows(where: str, rows: list[list[str]]) -> Iterator[RawSquare]:
    squares = [as_rows(row) for row in rows if is_flat_size(len(row))]
    if len(squares) == len(rows) and mostly_plausible(squares, full=True):
        if all(len(row) == len(rows) for row in rows) and is_plausible(rows):
            yield bad_square(where, "this can be one square or a square in each list: nest each square's rows")
        for index, square in enumerate(squares):
            yield from _square(f"{where}[{index}]", square)
    elif len(rows) > 2 or len(rows) == len(rows[0]) or len(rows[0]) > 2:
        yield from _square(where, rows)


def find_squares(value: Any, where: str, empty: str | None) -> Iterator[RawSquare]:
    """Yields the squares in a value. `where` is its path, for messages."""
    if isinstance(value, dict):
        for key in (key for key in value if key not in _IGNORED_KEYS):
            yield from find_squares(value[key], f"{where}.{key[:40]}", empty)
    elif isinstance(value, str) and len(value) >= 9:
        if is_packed_square(value.lower()):
            yield RawSquare(where, value.lower())
        elif len(value) >= 15 and _is_named_square(where) and is_nearly_a_packed_square(value.lower()):
            yield bad_square(where, f"{value[:40]!r} is not a complete square")
    elif isinstance(value, list) and value:
        rows = [row for item in value if (row := _row(item, empty))]
        if len(rows) == len(value):
            yield from _from_rows(where, rows)
        elif 2 * len(rows) > len(value) > 2:
            yield bad_square(where, "some row of the square has a cell that is not a whole number")
        elif (cells := _row(value, empty)) and is_flat_size(len(cells)):
            if _is_named_square(where) or mostly_plausible([as_rows(cells)], full=True):
                yield from _square(where, as_rows(cells))
        else:
            for index, item in enumerate(value):
                if item:
                    yield from find_squares(item, f"{where}[{index}]", empty)
