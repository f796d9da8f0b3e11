"""The ways in which rows make squares. Each looks at the rows ahead, and offers a reading of them if it has one.

With `forced`, the user has named the layout, so it needs no evidence.

Settles what a spreadsheet's blank fields are: the empty cells of a partial square, or only its margins.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import chain, groupby, islice, pairwise, takewhile
from math import isqrt
from typing import Any, NamedTuple

from .cells import BLANK, HOLE, PAIRED, Rows, are_a_latin_rectangle, counts_up, folded, makes_sense, mostly_make_sense
from .items import Ahead, Fault, Gap, Item, Row, Title, Whole, Wholes
from .lines import words_of

MAX_ORDER = 2001
_MAX_BESIDE = 40  # the order of squares that stand side by side


class Strength(IntEnum):
    """The strongest reading wins. Two of one strength make the file ambiguous."""

    LAST_RESORT = 0
    POSSIBLE = 1
    LIKELY = 2
    SENSIBLE = 3  # the squares are Latin or magic
    CERTAIN = 4


class Offer(NamedTuple):
    squares: list[Rows]
    used: int  # items
    strength: Strength | None = None  # None leaves it to the sense that its squares make
    header_lines: int = 0  # at its start

    def judged(self) -> Strength:
        if self.strength is not None:
            return self.strength
        return Strength.SENSIBLE if mostly_make_sense(self.squares) else Strength.POSSIBLE


Layout = Callable[[Ahead, Row, bool], Offer | Fault | None]


def _ragged(rows: list[Row]) -> Fault | None:
    first = rows[0]
    for row in rows:
        if len(row.cells) != len(first.cells):
            if any(re.search(r"(^|[,;\t])\s*([,;\t]|$)", each.text) for each in rows):
                advice = "write . in each empty cell, and leave no cell of a full square blank"
                return Fault(row.number, f"the blank fields leave the size of the square open; {advice}")
            sizes = f"{len(row.cells)} cells in the row, but {len(first.cells)} in line {first.number}"
            return Fault(row.number, f"{sizes}, where its square starts")
        has_label = row.without_peers is not None
        if has_label != (first.without_peers is not None) and (has_label or not first.is_assigned()):
            return Fault(row.number, f"only one of this row and line {first.number} has a label")
    return None


def _cut_short(ahead: Ahead, rows: list[Row], used: int) -> Fault:
    after = ahead.past_gaps(used)
    if isinstance(after, Fault):
        return after
    reason = "the end of the file"
    if isinstance(after, Title):
        reason = f"line {after.number}, where {after.stranger[:40]!r} is no symbol"
    elif isinstance(after, Whole | Wholes):
        reason = f"the next square, in line {after.number}"
    if isinstance(ahead.header, Title):
        reason += ahead.header.as_a_note()
    return Fault(rows[0].number, f"the square has {len(rows)} rows of {len(rows[0].cells)} cells before {reason}")


def one_below_another(ahead: Ahead, first: Row, forced: bool) -> Offer | Fault:
    """n rows of n cells. It alone says why it fails, since it is what most files mean."""
    order = len(first.cells)
    if order > MAX_ORDER:
        return Fault(first.number, f"{order} cells, past the limit of order {MAX_ORDER}")
    rows, used = ahead.rows(order)
    if fault := _ragged(rows):
        return fault
    if len(rows) < order:
        return _cut_short(ahead, rows, used)
    if used > order and isinstance(ahead.item(used), Row):
        gap = next(item for place in reversed(range(used)) if isinstance(item := ahead.item(place), Gap))
        return Fault(gap.number, "the square before this empty line lacks a row")
    return Offer([[row.cells for row in rows]], used)


def _has_a_header(ahead: Ahead, width: int, has_index: bool = True) -> bool:
    header = ahead.header
    names = 0 if header is None else len(header.cells if isinstance(header, Row) else words_of(header.text))
    return names >= 3 and names in (width, width - has_index)


def _without_an_index(ahead: Ahead, rows: list[Row], forced: bool) -> Offer | None:
    """n rows, each with its number before its n cells."""
    cells = [row.cells for row in rows]
    if _ragged(rows) or not (forced or counts_up([row[0] for row in cells], from_anywhere=True)):
        return None
    square = [row[1:] for row in cells]
    if makes_sense(square):
        return Offer([square], len(rows), Strength.LIKELY)
    is_marked = forced or (_has_a_header(ahead, len(cells[0])) and not are_a_latin_rectangle(cells))
    return Offer([square], len(rows), Strength.POSSIBLE) if is_marked else None


def labelled(ahead: Ahead, first: Row, forced: bool) -> Offer | None:
    """A square whose rows or columns are numbered, as data frames and spreadsheets number them."""
    width = len(first.cells)
    if not 3 <= width <= MAX_ORDER or not (forced or first.cells[0].isalnum() or first.cells[0] == HOLE):
        return None
    rows = ahead.paragraph(width + 2)
    is_reduced = len(rows) >= width and counts_up([row.cells[0] for row in rows[:width]])
    if len(rows) >= width and (forced or not (is_reduced and counts_up(first.cells))):  # a header with a corner
        offer = _without_an_index(ahead, rows[1:width], forced and len(rows) == width)
        if offer and len(offer.squares[0][0]) == width - 1:
            return offer._replace(used=width, header_lines=1)
    if len(rows) == width:
        return None
    if len(rows) >= width - 1 and (offer := _without_an_index(ahead, rows[: width - 1], forced and len(rows) < width)):
        return offer
    if len(rows) > width and (forced or counts_up(first.cells)) and not _ragged(rows[: width + 1]):
        square = [row.cells for row in rows[1 : width + 1]]
        has_letters = first.cells[0] == "a" and not square[0][0].isalpha()
        if has_letters or (len(rows) == width + 1 and makes_sense(square)):
            return Offer([square], width + 1, Strength.CERTAIN, header_lines=1)
        if forced or (not makes_sense([first.cells, *square[:-1]]) and makes_sense(square)):
            return Offer([square], width + 1, Strength.SENSIBLE, header_lines=1)
    return None


def one_on_each_line(ahead: Ahead, first: Row, forced: bool) -> Offer | None:
    """A square of any numbers on each line, perhaps after an id."""
    width = len(first.cells)
    order, has_id = isqrt(width), width - isqrt(width) ** 2
    if has_id > 1 or BLANK in first.cells or order < (2 if forced else 3):
        return None
    offer = Offer([folded(first.cells)], 1, Strength.CERTAIN)
    if forced or width == ahead.flat_width:
        return offer
    rows, used = ahead.rows(min(width, 100) + 1)
    rows = next(list(run) for _, run in groupby(rows, lambda row: len(row.cells)))
    cells, has_header = [row.cells for row in rows], _has_a_header(ahead, width, has_id == 1)
    if has_id and not all(row[0].isdigit() for row in cells):
        return None
    if has_id and not all(int(above[0]) < int(below[0]) for above, below in pairwise(cells)):
        return None
    if mostly_make_sense([folded(row) for row in cells[:5]], full=True):
        return offer._replace(strength=Strength.SENSIBLE)
    if (
        first.without_peers
        or ahead.flat_width
        or (has_id and not has_header)
        or are_a_latin_rectangle([row[has_id:] for row in cells])
    ):
        return None
    if len(rows) == used > width and rows[1].number > first.number:
        return offer._replace(strength=Strength.POSSIBLE)
    is_all = len(rows) == len(ahead.rows(len(rows) + 1)[0]) and not isinstance(ahead.past_gaps(used), Fault)
    is_few = len(rows) < width if has_header else len(rows) <= width // 2 and ahead.past_gaps(used) is None
    return offer._replace(strength=Strength.LAST_RESORT) if is_all and is_few else None


def _groups_of(row: Row) -> list[list[str]]:
    """Cuts a row at its widest gaps, its bars or its blank fields."""
    if BLANK in row.cells:
        return [list(cells) for is_filled, cells in groupby(row.cells, bool) if is_filled]
    spans = [word.span() for word in re.finditer(r"[^\s,;|]+", row.text.replace("|", "    ").expandtabs())]
    if len(spans) != len(row.cells):
        return [row.cells]
    steps = [right[1] - left[1] for left, right in pairwise(spans)]
    gaps = [right[0] - left[1] for left, right in pairwise(spans)]
    wide = [place + 1 for place, gap in enumerate(gaps) if gap > min(gaps) and steps[place] > min(steps)]
    return [row.cells[start:end] for start, end in pairwise([0, *wide, len(row.cells)])]


def _in_groups_beside(ahead: Ahead, first: Row) -> Offer | None:
    """Each row has brackets of its own, as Sage prints a list, or is a word of its own."""
    order, rows = len(first.cells), ahead.paragraph(_MAX_BESIDE**2)
    lines = [list(line) for _, line in groupby(rows, lambda row: row.number)][:order]
    if len(lines) < order or any(len(line) != len(lines[0]) or _ragged([first, *line]) for line in lines):
        return None
    squares: list[Rows] = [[row.cells for row in column] for column in zip(*lines, strict=True)]
    has_commas_last = not lines[-1][1].is_beside
    return Offer(squares, order * len(squares), Strength.CERTAIN if has_commas_last else None)


def side_by_side(ahead: Ahead, first: Row, forced: bool) -> Offer | None:
    if isinstance(second := ahead.item(1), Row) and second.is_beside:
        return None if first.is_beside or len(first.cells) < 2 else _in_groups_beside(ahead, first)
    if not (forced or BLANK in first.cells or re.search(r"\S(  |.*\|)|\S \S+\t", first.text)):
        return None
    rows = ahead.paragraph(_MAX_BESIDE + 1)
    order, lines = len(rows), [[cell for cell in row.cells if cell != BLANK] for row in rows]
    width = len(lines[0])
    if not (2 if forced else 3) <= order < width or width % order or any(len(line) != width for line in lines):
        return None
    squares: list[Rows] = [[line[start : start + order] for line in lines] for start in range(0, width, order)]
    if mostly_make_sense(squares):
        return Offer(squares, order, Strength.LIKELY)
    has_gaps = all(len(group) == order for row in rows for group in _groups_of(row))
    return Offer(squares, order, Strength.LAST_RESORT) if forced or has_gaps else None


def triples(ahead: Ahead, first: Row, forced: bool) -> Offer | Fault | None:
    """Each cell as its row, its column and its symbol, in the sequence of the rows."""
    if len(first.cells) != 3:
        return None
    rows, _ = ahead.rows(_MAX_BESIDE + 1)
    lines = [
        row.cells[1] for row in takewhile(lambda row: len(row.cells) == 3 and row.cells[0] == first.cells[0], rows)
    ]
    if not counts_up(lines) or first.cells[0] not in ("0", "1"):
        return None
    rows, used = ahead.rows(len(lines) ** 2)
    if _ragged(rows) or [row.cells[:2] for row in rows] != [[row, column] for row in lines for column in lines]:
        return Fault(first.number, "these look like triples of row, column and symbol, but some cell is out of place")
    return Offer([folded([row.cells[2] for row in rows])], used, Strength.CERTAIN)


def two_digits_a_cell(ahead: Ahead, first: Row, forced: bool) -> Offer | Fault | None:
    """A pair written as 00 11 22, which could as well be numbers. So only the user can choose it."""
    offer = one_below_another(ahead, first, forced) if forced else None
    if not isinstance(offer, Offer):
        return offer
    split = [[PAIRED.join(cell) if len(cell) == 2 else cell for cell in row] for row in offer.squares[0]]
    return offer._replace(squares=[split])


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
