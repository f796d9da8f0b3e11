"""Takes the plain lines that large files are made of by a short way, and hands every other line to `lines`."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from .cells import are_packed_rows
from .items import Gap, Item, Row, Whole, Wholes
from .lines import items_in
from .text import Lines

_PLAIN_ROW = re.compile(r" *+[0-9]++ ++[0-9][0-9 ]*+")
_LONG_NUMBER = re.compile(r"[0-9]{10}")
_PLAIN_SQUARE = re.compile(r"[0-7]{49}|[0-8]{64}|[0-9]{81}|[0-9][0-9a]{99}|[0-9][0-9ab]{120,143}")
_PLAIN_SIZES = frozenset(order * order for order in range(7, 13))
_MOST_HELD, _LINES_AT_ONCE = 40, 2000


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
            if len(held) == _MOST_HELD:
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
