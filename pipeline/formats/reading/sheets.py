"""Settles what a spreadsheet's blank fields are: the empty cells of a partial square, or only its margins."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from .cells import BLANK, HOLE
from .evidence import counts_up, makes_sense
from .items import Gap, Item, Row

_WIDEST = 40  # blank fields are empty cells only in a partial seed, and seeds are small


def _trimmed(cells: list[str]) -> list[str]:
    filled = [place for place, cell in enumerate(cells) if cell != BLANK]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _has_holes(rows: list[list[str]]) -> bool:
    """Whether these rows are one partial square with blank fields, and not a full one with blank margins."""
    cells = {cell for row in rows for cell in row}
    has_index = len(rows[0]) == len(rows) + 1 and counts_up([row[0] for row in rows])
    if cells & {HOLE, "-1"} or any(len(row) != len(rows) + has_index for row in rows):
        return False
    inner = [trimmed for row in rows if (trimmed := _trimmed(row))]
    return len(inner) < 3 or any(len(row) != len(inner) + has_index or BLANK in row for row in inner)


def _has_labels(rows: list[list[str]]) -> bool:
    """A partial square whose first cell is empty may have a first row that counts up, too."""
    if rows[0][0] != BLANK or not counts_up(rows[0][1:]):
        return False
    has_index = counts_up([row[0] for row in rows[1:]])
    return (has_index and makes_sense([row[1:] for row in rows[1:]])) or not makes_sense(rows)


def _settled(rows: Iterable[Row]) -> Iterator[Item]:
    rows = iter(rows)
    head = list(islice(rows, _WIDEST + 2))
    if any(BLANK in row.cells for row in head) and _has_holes([row.cells for row in head]):
        header = head[0].cells
        if _has_labels([row.cells for row in head]):
            head[0] = head[0]._replace(cells=header[1:])
        yield from (row._replace(cells=[cell or HOLE for cell in row.cells]) for row in head)
        return
    for row in chain(head, rows):
        if BLANK not in row.cells:
            yield row
        else:
            yield row._replace(cells=cells) if (cells := _trimmed(row.cells)) else Gap(row.number)


def without_margins(items: Iterable[Item]) -> Iterator[Item]:
    for sort, run in groupby(items, type):
        same: Any = run
        yield from _settled(same) if sort is Row else same
