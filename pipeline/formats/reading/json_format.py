"""Finds the squares in a JSON document, at any depth."""

import json
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ...errors import InputError
from .cells import HOLE, PAIR_SEPARATOR, as_rows, is_flat_size, is_latin, is_packed_square, parse_cell
from .heuristics import is_nearly_a_packed_square, majority, mostly_plausible
from .items import RawSquare
from .text import Text

MAX_CHARACTERS = 100_000_000  # unlike the other formats, JSON is read into memory whole
MAX_MEMORY = 10**9  # in bytes, for the parsed values
_BYTES_FOR = {"[": 180, "{": 200, '"': 30, ",": 10}  # roughly, the memory that each such character becomes
# Detects JSON in the head of a file. Short lists are left to the line parser.
SIGNATURE = re.compile(r'[\s\[]*\{\s*"|\s*\[[\s\[]*\n\s*(-?[0-9.]+|null|"\w*")\s*,?\s*\n|\[.{16384}')
_IGNORED_KEYS = ("canonical", "columns")  # in our own output, these hold properties of the squares
_WHITESPACE = re.compile(r"\s*")


def read_whole(text: Text) -> str:
    whole = text.head + text.rest.read(MAX_CHARACTERS)
    if len(whole) > MAX_CHARACTERS or sum(size * whole.count(mark) for mark, size in _BYTES_FOR.items()) > MAX_MEMORY:
        limit = f"{MAX_CHARACTERS:,} characters and {MAX_MEMORY // 10**9} GB of memory"
        raise InputError(f"{text.name} exceeds the limit for JSON of {limit}: write a square on each line instead")
    return whole


def parse_values(text: str) -> list[Any]:
    """Returns the JSON values in the text, of which JSON Lines has several. Raises ValueError for invalid JSON."""
    decoder, values, index = json.JSONDecoder(parse_int=sys.intern, parse_float=sys.intern, parse_constant=str), [], 0
    while (index := _WHITESPACE.match(text, index).end()) < len(text):  # type: ignore[union-attr]
        value, index = decoder.raw_decode(text, index)
        values.append(value)
    return values


def _cell(value: Any, empty: str | None) -> str:
    if isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value):
        return PAIR_SEPARATOR.join(value)
    return HOLE if value in (None, "", empty) else value if isinstance(value, str) else type(value).__name__


def _is_row(cells: list[str]) -> bool:
    return majority([parse_cell(cell) is not None for cell in cells])


def _from_rows(location: str, rows: list[list[str]]) -> Iterator[RawSquare]:
    flat, widths = [as_rows(row) for row in rows if is_flat_size(len(row))], sorted(set(map(len, rows)))
    if len(flat) == len(rows) and not is_latin(rows) and mostly_plausible(flat, full=True):
        yield from (RawSquare(f"{location}[{index}]", row) for index, row in enumerate(rows))
    elif widths == [len(rows)]:
        yield RawSquare(location, list(chain(*rows)))
    elif max(len(rows), widths[-1]) > 2:
        yield RawSquare(location, error=f"{len(rows)} rows of {' or '.join(map(str, widths))} cells are not a square")


def _from_list(location: str, items: list[Any], empty: str | None, is_named: bool) -> Iterator[RawSquare]:
    lists = (item if type(item) is list and not (len(item) == 2 and type(item[0]) is list) else [] for item in items)
    rows, cells = [[_cell(value, empty) for value in row] for row in lists], [_cell(item, empty) for item in items]
    if majority(list(map(_is_row, rows))) or (len(rows) > 2 and is_latin(rows)):
        yield from _from_rows(location, rows)
    elif is_flat_size(len(cells)) and _is_row(cells):
        if is_named or mostly_plausible([as_rows(cells)], full=True):
            yield RawSquare(location, cells)
    else:
        for index, item in enumerate(items):
            yield from find_squares(item, f"{location}[{index}]", empty)


def find_squares(value: Any, location: str, empty: str | None) -> Iterator[RawSquare]:
    """Yields the squares in a value. `location` is its path, for messages."""
    is_named = "square" in location.rpartition(".")[2]  # by the last key
    if isinstance(value, dict):
        for key in (key for key in value if key not in _IGNORED_KEYS):
            yield from find_squares(value[key], f"{location}.{repr(key[:40])[1:-1]}", empty)
    elif isinstance(value, str) and len(value) >= 9:
        if is_packed_square(value):
            yield RawSquare(location, value)
        elif len(value) >= 15 and is_named and is_nearly_a_packed_square(value):
            yield RawSquare(location, error=f"{value[:40]!r} is not a complete square")
    elif isinstance(value, list) and value:
        yield from _from_list(location, value, empty, is_named)
