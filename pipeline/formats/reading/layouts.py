"""Layouts: the ways in which rows can form squares.

A layout is a function of the lookahead, its first row and `forced`. It consumes nothing, and returns a Candidate if it
fits the next rows, a Fault if they are a broken instance of it, or else None. `forced` means that the user named the
layout, so it needs no evidence.

Before any layout sees the rows, `resolve_blank_fields` decides whether a spreadsheet's blank fields are holes or
margins.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import chain, groupby, islice, pairwise, takewhile
from math import isqrt
from typing import Any, NamedTuple

from magicseeds.core.squares.sums import magic_constant

from ...display.amounts import pluralize
from .cells import (
    BLANK,
    HOLE,
    PAIR_SEPARATOR,
    Rows,
    are_a_latin_rectangle,
    as_rows,
    counts_up,
    is_plausible,
    majority,
    mostly_plausible,
    split_words,
    sum_of,
)
from .items import EmptyLine, Fault, Item, Lookahead, PackedSquares, Row, Title, WholeSquare

MAX_ORDER = 2001
_MAX_SMALL_ORDER = 40  # of squares that are side by side or written as triples
_MAX_PARTIAL_ORDER = 40  # blank fields are holes only in a partial seed, and seeds are small


class Confidence(IntEnum):
    """How well a layout fits. The highest wins, and a tie makes the file ambiguous."""

    LAST_RESORT = 0
    POSSIBLE = 1
    LIKELY = 2
    PLAUSIBLE = 3  # the squares are Latin or magic
    SUMMED = 4  # the cells beside them are their sums
    CERTAIN = 5


class Candidate(NamedTuple):
    """One way to read the next rows."""

    squares: list[Rows]
    used: int  # the number of items that it consumes
    confidence: Confidence | None = None  # if None, it depends on whether the squares are plausible
    has_header: bool = False  # the first of those items is a header

    def rank(self) -> Confidence:
        if self.confidence is not None:
            return self.confidence
        return Confidence.PLAUSIBLE if mostly_plausible(self.squares) else Confidence.POSSIBLE


Layout = Callable[[Lookahead, Row, bool], Candidate | Fault | None]


def _trimmed(cells: list[str]) -> list[str]:
    filled = [index for index, cell in enumerate(cells) if cell != BLANK]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _has_holes(rows: list[list[str]]) -> bool:
    """Returns whether the rows are one partial square with blank holes, rather than a full one with blank margins."""
    cells = {cell for row in rows for cell in row}
    has_index = len(rows[0]) == len(rows) + 1 and counts_up([row[0] for row in rows])
    if cells & {HOLE, "-1"} or any(len(row) != len(rows) + has_index for row in rows):
        return False
    inner = [trimmed for row in rows if (trimmed := _trimmed(row))]
    return len(inner) < 3 or any(len(row) != len(inner) + has_index or BLANK in row for row in inner)


def _has_labels(rows: list[list[str]]) -> bool:
    """Returns whether the first row is a header, rather than a row that starts with a hole and then counts up."""
    if rows[0][0] != BLANK or not counts_up(rows[0][1:]):
        return False
    has_index = counts_up([row[0] for row in rows[1:]])
    return (has_index and is_plausible([row[1:] for row in rows[1:]])) or not is_plausible(rows)


def _resolve_blanks(rows: Iterable[Row]) -> Iterator[Item]:
    rows = iter(rows)
    head = list(islice(rows, _MAX_PARTIAL_ORDER + 2))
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
            yield row._replace(cells=cells) if (cells := _trimmed(row.cells)) else EmptyLine(row.lineno)


def resolve_blank_fields(items: Iterable[Item]) -> Iterator[Item]:
    """Yields the items, with the blank fields of each paragraph turned into holes or trimmed as margins."""
    for item_type, group in groupby(items, type):
        same: Any = group
        yield from _resolve_blanks(same) if item_type is Row else same


def _ragged(rows: list[Row]) -> Fault | None:
    """Returns a Fault if the rows differ in length, or if only some have a label."""
    first = rows[0]
    for row in rows:
        if len(row.cells) != len(first.cells):
            if any(re.search(r"(^|[,;\t])\s*([,;\t]|$)", each.text) for each in rows):
                advice = "write . in each empty cell, and leave no cell of a full square blank"
                return Fault(row.lineno, f"the blank fields make the size of the square ambiguous; {advice}")
            sizes = f"{len(row.cells)} cells in the row, but {len(first.cells)} in line {first.lineno}"
            return Fault(row.lineno, f"{sizes}, where its square starts")
        has_label = row.fallback is not None
        if has_label != (first.fallback is not None) and (has_label or not first.is_assignment()):
            return Fault(row.lineno, f"only one of this row and line {first.lineno} has a label")
    return None


def _too_few_rows(ahead: Lookahead, rows: list[Row], used: int) -> Fault:
    after = ahead.peek_nonempty(used)
    if isinstance(after, Fault):
        return after
    reason = "the end of the file"
    if isinstance(after, Title):
        reason = f"line {after.lineno}, where {after.bad_word[:40]!r} is not a symbol"
    elif isinstance(after, WholeSquare | PackedSquares):
        reason = f"the next square, in line {after.lineno}"
    size = f"the square has {pluralize(len(rows), 'row')} of {len(rows[0].cells)} cells"
    if not isinstance(title := ahead.header, Title):
        return Fault(rows[0].lineno, f"{size} before {reason}")
    if title.lineno + 1 == rows[0].lineno and len(rows) + 1 == len(rows[0].cells) == len(split_words(title.text)):
        return Fault(title.lineno, f"{title.bad_word[:40]!r} is not a symbol, and without this line {size}")
    return Fault(rows[0].lineno, f"{size} before {reason}{title.explanation()}")


def one_below_another(ahead: Lookahead, first: Row, forced: bool) -> Candidate | Fault:
    """Reads n rows of n cells. This is the usual layout, so its Fault is the one reported when no layout fits."""
    order = len(first.cells)
    if order > MAX_ORDER:
        return Fault(first.lineno, f"{order} cells exceed the limit of order {MAX_ORDER}")
    rows, used = ahead.rows(order)
    if fault := _ragged(rows):
        return fault
    if len(rows) < order:
        return _too_few_rows(ahead, rows, used)
    if rows[-1].lineno > first.lineno and any(row.is_beside for row in rows):
        return Fault(first.lineno, "squares stand side by side here, with something else between them in some line")
    if used > order and isinstance(ahead.peek(used), Row):
        gap = next(item for index in reversed(range(used)) if isinstance(item := ahead.peek(index), EmptyLine))
        return Fault(gap.lineno, "the square before this empty line lacks a row")
    return Candidate([[row.cells for row in rows]], used)


def _has_a_header(ahead: Lookahead, width: int, has_index: bool = True) -> bool:
    header = ahead.header
    names = 0 if header is None else len(header.cells if isinstance(header, Row) else split_words(header.text))
    return names >= 3 and names in (width, width - has_index)


def _without_an_index(ahead: Lookahead, rows: list[Row], forced: bool) -> Candidate | None:
    """Reads n rows that each have a row number followed by n cells."""
    cells = [row.cells for row in rows]
    if _ragged(rows) or not (forced or counts_up([row[0] for row in cells], any_start=True)):
        return None
    square = [row[1:] for row in cells]
    if is_plausible(square):
        return Candidate([square], len(rows), Confidence.LIKELY)
    is_marked = forced or (_has_a_header(ahead, len(cells[0])) and not are_a_latin_rectangle(cells))
    return Candidate([square], len(rows), Confidence.POSSIBLE) if is_marked else None


def labelled(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a square with numbered rows or columns, as data frames and spreadsheets write it."""
    width = len(first.cells)
    if not 3 <= width <= MAX_ORDER or not (forced or first.cells[0].isalnum() or first.cells[0] == HOLE):
        return None
    rows = ahead.paragraph(width + 2)
    is_reduced = len(rows) >= width and counts_up([row.cells[0] for row in rows[:width]])
    if len(rows) >= width and (forced or not (is_reduced and counts_up(first.cells))):  # a header with a corner
        candidate = _without_an_index(ahead, rows[1:width], forced and len(rows) == width)
        if candidate and len(candidate.squares[0][0]) == width - 1:
            return candidate._replace(used=width, has_header=True)
    if len(rows) == width:
        return None
    if len(rows) >= width - 1 and (
        candidate := _without_an_index(ahead, rows[: width - 1], forced and len(rows) < width)
    ):
        return candidate
    if len(rows) > width and (forced or counts_up(first.cells)) and not _ragged(rows[: width + 1]):
        square = [row.cells for row in rows[1 : width + 1]]
        has_letters = first.cells[0] == "a" and not square[0][0].isalpha()
        if has_letters or (len(rows) == width + 1 and is_plausible(square)):
            return Candidate([square], width + 1, Confidence.CERTAIN, has_header=True)
        if forced or (not is_plausible([first.cells, *square[:-1]]) and is_plausible(square)):
            return Candidate([square], width + 1, Confidence.PLAUSIBLE, has_header=True)
    return None


def one_on_each_line(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a flat square of any numbers, which may follow an id."""
    width = len(first.cells)
    order, has_id = isqrt(width), width - isqrt(width) ** 2
    if has_id > 1 or BLANK in first.cells or order < (2 if forced else 3):
        return None
    candidate = Candidate([as_rows(first.cells)], 1, Confidence.CERTAIN)
    if forced or width == ahead.flat_width:
        return candidate
    rows, used = ahead.rows(min(width, 100) + 1)
    rows = next(list(group) for _, group in groupby(rows, lambda row: len(row.cells)))
    cells, has_header = [row.cells for row in rows], _has_a_header(ahead, width, has_id == 1)
    if has_id and not all(row[0].isdigit() for row in cells):
        return None
    if has_id and not all(int(above[0]) < int(below[0]) for above, below in pairwise(cells)):
        return None
    if mostly_plausible([as_rows(row) for row in cells[:5]], full=True):
        return candidate._replace(confidence=Confidence.PLAUSIBLE)
    if (
        first.fallback
        or ahead.flat_width
        or (has_id and not has_header)
        or are_a_latin_rectangle([row[has_id:] for row in cells])
    ):
        return None
    if len(rows) == used > width and rows[1].lineno > first.lineno:
        return candidate._replace(confidence=Confidence.POSSIBLE)
    is_all = len(rows) == len(ahead.rows(len(rows) + 1)[0]) and not isinstance(ahead.peek_nonempty(used), Fault)
    is_few = len(rows) < width if has_header else len(rows) <= width // 2 and ahead.peek_nonempty(used) is None
    return candidate._replace(confidence=Confidence.LAST_RESORT) if is_all and is_few else None


def _groups_of(row: Row) -> list[list[str]]:
    """Splits a row at its wider gaps, its bars or its blank fields."""
    if BLANK in row.cells:
        return [list(cells) for is_filled, cells in groupby(row.cells, bool) if is_filled]
    spans = [word.span() for word in re.finditer(r"[^\s,;|]+", row.text.replace("|", "    ").expandtabs())]
    if len(spans) != len(row.cells):
        return [row.cells]
    steps = [right[1] - left[1] for left, right in pairwise(spans)]
    gaps = [right[0] - left[1] for left, right in pairwise(spans)]
    wide = [index + 1 for index, gap in enumerate(gaps) if gap > min(gaps) and steps[index] > min(steps)]
    return [row.cells[start:end] for start, end in pairwise([0, *wide, len(row.cells)])]


def _in_groups_beside(ahead: Lookahead, first: Row) -> Candidate | None:
    """Reads squares side by side whose rows are packed, or are each in brackets as Sage prints them."""
    order, rows = len(first.cells), ahead.paragraph(_MAX_SMALL_ORDER**2)
    lines = [list(line) for _, line in groupby(rows, lambda row: row.lineno)][:order]
    if len(lines) < order or any(len(line) != len(lines[0]) or _ragged([first, *line]) for line in lines):
        return None
    squares: list[Rows] = [[row.cells for row in column] for column in zip(*lines, strict=True)]
    has_commas_last = not lines[-1][1].is_beside
    return Candidate(squares, order * len(squares), Confidence.CERTAIN if has_commas_last else None)


def side_by_side(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads several squares that share their lines."""
    if isinstance(second := ahead.peek(1), Row) and second.lineno == first.lineno:
        found = None if first.is_beside or len(first.cells) < 2 else _in_groups_beside(ahead, first)
        if found and not (forced or second.is_beside):  # with commas between them, they are usually rows of one square
            return found._replace(confidence=Confidence.LIKELY) if mostly_plausible(found.squares) else None
        return found
    if not (forced or BLANK in first.cells or re.search(r"\S  |\S\s*+\||\S \S++\t", first.text)):
        return None
    rows = ahead.paragraph(_MAX_SMALL_ORDER + 1)
    order, lines = len(rows), [[cell for cell in row.cells if cell != BLANK] for row in rows]
    width = len(lines[0])
    if not (2 if forced else 3) <= order < width or width % order or any(len(line) != width for line in lines):
        return None
    squares: list[Rows] = [[line[start : start + order] for line in lines] for start in range(0, width, order)]
    if mostly_plausible(squares):
        return Candidate(squares, order, Confidence.LIKELY)
    has_gaps = all(len(group) == order for row in rows for group in _groups_of(row))
    return Candidate(squares, order, Confidence.LAST_RESORT) if forced or has_gaps else None


def _are_sums(totals: list[str], lines: Rows) -> bool:
    """Returns whether some numbers are the sums of a square's lines, or what those should be. A few may be wrong."""
    target = str(magic_constant(len(lines)))
    fit = [total != "0" and total in (target, sum_of(line)) for total, line in zip(totals, lines, strict=False)]
    may_fit_by_chance = len(lines) == 3 and majority([total in chain(*lines) for total in totals[:3]])
    return all(fit) if may_fit_by_chance else majority(fit)


def with_sums(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a square that has the sums of its rows on either side, those of its columns under it, or both."""
    width = len(first.cells)
    if not 3 <= width <= MAX_ORDER:
        return None
    for order, start in ((width - 1, 0), (width - 1, 1), (width, 0)):  # row sums on the right, the left, or neither
        rows, used = ahead.rows(order + 1)
        if len(rows) < order or order < 3 or (order == width and len(rows) == order) or _ragged(rows[:order]):
            continue
        square = [row.cells[start : start + order] for row in rows[:order]]
        if order < width and not _are_sums([row.cells[start - 1] for row in rows], square):
            continue
        under = [cell for row in rows[order:] for cell in row.cells if cell != HOLE]
        columns = list(zip(*square, strict=True))
        if order <= len(under) <= order + 2 and any(
            _are_sums(each, columns) for each in (under, under[-order - 1 :][1:])
        ):
            return Candidate([square], used, Confidence.SUMMED)
        if order < width:
            return Candidate([square], ahead.rows(order)[1], Confidence.SUMMED)
    return None


def triples(ahead: Lookahead, first: Row, forced: bool) -> Candidate | Fault | None:
    """Reads a row, a column and a symbol for each cell, in row-major order. An orthogonal array has more symbols."""
    if len(first.cells) < 3 or first.cells[0] != first.cells[1] or first.cells[0] not in ("0", "1"):
        return None
    rows, _ = ahead.rows(_MAX_SMALL_ORDER + 1)
    lines = [row.cells[1] for row in takewhile(lambda row: row.cells[1:] and row.cells[0] == first.cells[0], rows)]
    if not counts_up(lines):
        return None
    rows, used = ahead.rows(len(lines) ** 2)
    if _ragged(rows) or [row.cells[:2] for row in rows] != [[row, column] for row in lines for column in lines]:
        cause = "these look like triples of row, column and symbol, but some cell is out of place"
        return Fault(first.lineno, cause) if len(first.cells) == 3 else None
    squares: list[Rows] = [as_rows(list(cells)) for cells in zip(*(row.cells[2:] for row in rows), strict=True)]
    return Candidate(squares, used, Confidence.CERTAIN)


def two_digits_a_cell(ahead: Lookahead, first: Row, forced: bool) -> Candidate | Fault | None:
    """Reads a pair of squares written as 00 11 22. Those could also be numbers, so this applies only if forced."""
    candidate = one_below_another(ahead, first, forced) if forced else None
    if not isinstance(candidate, Candidate):
        return candidate
    split = [[PAIR_SEPARATOR.join(cell) if len(cell) == 2 else cell for cell in row] for row in candidate.squares[0]]
    return candidate._replace(squares=[split])
