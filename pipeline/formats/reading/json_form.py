"""Finds the squares in JSON, wherever they are nested."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from math import isqrt
from typing import Any

from .cells import (
    HOLE,
    PAIRED,
    cell_of,
    folded,
    is_nearly_a_packed_square,
    is_packed_square,
    makes_sense,
    mostly_make_sense,
    unpaired,
)
from .items import Written
from .text import HEAD

MAX_CHARACTERS = 100_000_000  # characters; unlike the other forms, it is read whole
_SIGN = re.compile(r'[\s\[]*\{\s*"|\s*\[[\s\[]*\n\s*(-?[0-9.]+|null|"\w*")\s*,?\s*\n')
_NO_SQUARES = ("canonical", "columns")  # in our own output
_BETWEEN_VALUES = re.compile(r"\s*")


def looks_like_json(head: str) -> bool:
    """Short lists need not count, since they are read as rows in brackets."""
    return _SIGN.match(head) is not None or (head.startswith("[") and len(head) == HEAD and "\n" not in head)


def values_in(text: str) -> list[Any]:
    """There may be several, as in JSON Lines. It raises ValueError for what is not JSON."""
    decoder, values, place = json.JSONDecoder(parse_int=str, parse_float=str), [], 0
    while (place := _BETWEEN_VALUES.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        value, place = decoder.raw_decode(text, place)
        values.append(value)
    return values


def _cell(value: Any, empty: str | None) -> str | None:
    if value is None or value == "" or value == empty:
        return HOLE
    if isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value):
        return cell_of(PAIRED.join(value).lower())
    return cell_of(value.lower()) if isinstance(value, str) else None


def _row(value: Any, empty: str | None) -> list[str] | None:
    """Gives a list's cells, if most of its items are cells. What is none stays as it is written."""
    if not isinstance(value, list) or not value or (len(value) == 2 and isinstance(value[0], list)):
        return None
    cells = [_cell(item, empty) for item in value]
    return None if 2 * cells.count(None) >= len(cells) else [cell or "!" for cell in cells]


def _is_flat_square(cells: list[str]) -> bool:
    return len(cells) >= 9 and isqrt(len(cells)) ** 2 == len(cells)


def _square(where: str, rows: list[list[str]]) -> Iterator[Written]:
    cells = list(chain(*rows))
    if any(len(row) != len(rows) for row in rows):
        yield Written(
            where, "", f"{len(rows)} rows of {' or '.join(sorted({str(len(row)) for row in rows}))} cells are no square"
        )
    elif "!" in cells or (squares := unpaired(cells)) is None:
        yield Written(where, "", "a cell of the square is no whole number")
    else:
        yield from (Written(where, own) for own in squares)


def _from_rows(where: str, rows: list[list[str]]) -> Iterator[Written]:
    squares = [folded(row) for row in rows if _is_flat_square(row)]
    if len(squares) == len(rows) and mostly_make_sense(squares, full=True):
        if len(rows) == len(rows[0]) and all(len(row) == len(rows) for row in rows) and makes_sense(rows):
            yield Written(where, "", "this can be one square or a square in each list: nest each square's rows")
        for place, square in enumerate(squares):
            yield from _square(f"{where}[{place}]", square)
    elif len(rows) > 2 or len(rows) == len(rows[0]) or len(rows[0]) > 2:
        yield from _square(where, rows)


def squares_in(value: Any, where: str, empty: str | None) -> Iterator[Written]:
    if isinstance(value, dict):
        for key in (key for key in value if key not in _NO_SQUARES):
            yield from squares_in(value[key], f"{where}.{key[:40]}", empty)
    elif isinstance(value, str) and len(value) >= 9:
        if is_packed_square(value.lower()):
            yield Written(where, value.lower())
        elif len(value) >= 15 and "square" in where.rpartition(".")[2] and is_nearly_a_packed_square(value.lower()):
            yield Written(where, "", f"{value[:40]!r} is no whole square")
    elif isinstance(value, list) and value:
        rows = [row for item in value if (row := _row(item, empty))]
        if len(rows) == len(value):
            yield from _from_rows(where, rows)
        elif 2 * len(rows) > len(value) > 2:
            yield Written(where, "", "some row of the square holds what is no whole number")
        elif (cells := _row(value, empty)) and _is_flat_square(cells):
            if "square" in where.rpartition(".")[2] or mostly_make_sense([folded(cells)], full=True):
                yield from _square(where, folded(cells))
        else:
            for place, item in enumerate(value):
                yield from squares_in(item, f"{where}[{place}]", empty)
