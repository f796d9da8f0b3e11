"""Layouts: the ways in which rows can form squares.

A layout is a function of the lookahead, its first row and `forced`. It consumes nothing, and returns a Candidate if it
fits the next rows, a BadLine if they are a broken instance of it, or else None. `forced` means that the user named the
layout, so the heuristics are skipped.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import chain, groupby, islice, pairwise, takewhile
from math import isqrt
from typing import Any, NamedTuple

from magicseeds.core.squares.sums import magic_constant

from ...display.amounts import pluralize
from .cells import BLANK, HOLE, PAIR_SEPARATOR, Rows, as_rows, is_latin, split_words
from .heuristics import are_a_latin_rectangle, are_consecutive, is_plausible, majority, mostly_plausible, sum_of
from .items import BadLine, EmptyLine, Item, Lookahead, Row, Title

MAX_ORDER = 2001
_MAX_SMALL_ORDER = 40  # of squares that are side by side, are written as triples, or have blank fields as holes


class Confidence(IntEnum):
    """How well a layout fits. The highest wins, and a tie makes the file ambiguous."""

    LAST_RESORT = 1
    POSSIBLE = 2
    LIKELY = 3  # the squares are plausible, but the usual layout comes first
    PLAUSIBLE = 4
    SUMMED = 5  # the cells beside them are their sums
    CERTAIN = 6


class Candidate(NamedTuple):
    """One way to read the next rows."""

    squares: list[Rows]
    used: int  # the number of items that it consumes
    confidence: Confidence | None = None  # if None, it depends on whether the squares are plausible
    has_header: bool = False  # the first of those items is a header

    def rank(self) -> Confidence:
        return self.confidence or (Confidence.PLAUSIBLE if mostly_plausible(self.squares) else Confidence.POSSIBLE)


Layout = Callable[[Lookahead, Row, bool], Candidate | BadLine | None]


def _trimmed(cells: list[str]) -> list[str]:
    filled = [index for index, cell in enumerate(cells) if cell != BLANK]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _has_holes(rows: list[list[str]]) -> bool:
    """Returns whether the rows are one partial square with blank holes, rather than a full one with blank margins."""
    cells = {cell for row in rows for cell in row}
    has_index = len(rows[0]) == len(rows) + 1 and are_consecutive([row[0] for row in rows])
    if cells & {HOLE, "-1"} or any(len(row) != len(rows) + has_index for row in rows):
        return False
    inner = [trimmed for row in rows if (trimmed := _trimmed(row))]
    return len(inner) < 3 or any(len(row) != len(inner) + has_index or BLANK in row for row in inner)


def _has_labels(rows: list[list[str]]) -> bool:
    """Returns whether the first row is a header, rather than a row that starts with a hole and then is consecutive."""
    if rows[0][0] != BLANK or not are_consecutive(rows[0][1:]):
        return False
    has_index = are_consecutive([row[0] for row in rows[1:]])
    return (has_index and is_plausible([row[1:] for row in rows[1:]])) or not is_plausible(rows)


def _resolve_blanks(rows: Iterator[Row]) -> Iterator[Item]:
    head = list(islice(rows, _MAX_SMALL_ORDER + 2))
    if any(BLANK in row.cells for row in head) and _has_holes(cells := [row.cells for row in head]):
        cells[0] = cells[0][1:] if _has_labels(cells) else cells[0]
        yield from (row._replace(cells=[cell or HOLE for cell in new]) for row, new in zip(head, cells, strict=True))
        return
    for row in chain(head, rows):
        row = row._replace(cells=_trimmed(row.cells)) if BLANK in row.cells else row
        yield row if row.cells else EmptyLine(row.lineno)


def resolve_blank_fields(items: Iterable[Item]) -> Iterator[Item]:
    """Yields the items, with the blank fields of each paragraph turned into holes or trimmed as margins."""
    groups: Any = groupby(items, type)
    return chain.from_iterable(_resolve_blanks(same) if item_type is Row else same for item_type, same in groups)


def _ragged(rows: list[Row]) -> BadLine | None:
    """Returns a BadLine if the rows differ in length, or if only some have a label."""
    first = rows[0]
    for row in rows:
        if len(row.cells) != len(first.cells):
            if any(re.search(r"(^|[,;\t])\s*([,;\t]|$)", each.text) for each in rows):
                advice = "write . in each empty cell, and leave no cell of a full square blank"
                return BadLine(row.lineno, f"the blank fields make the size of the square ambiguous; {advice}")
            sizes = f"{len(row.cells)} cells in the row, but {len(first.cells)} in line {first.lineno}"
            return BadLine(row.lineno, f"{sizes}, where its square starts")
        has_label = row.fallback is not None
        if has_label != (first.fallback is not None) and (has_label or not first.is_assignment()):
            return BadLine(row.lineno, f"only one of this row and line {first.lineno} has a label")
    return None


def _too_few_rows(ahead: Lookahead, rows: list[Row], used: int) -> BadLine:
    size = f"the square has {pluralize(len(rows), 'row')} of {len(rows[0].cells)} cells"
    match ahead.peek_nonempty(used), ahead.header:
        case BadLine() as error, _:
            return error
        case _, Title(lineno, word, text) if lineno + 1 == rows[0].lineno and len(split_words(text)) > len(rows) > 1:
            return BadLine(lineno, f"{word[:40]!r} is not a symbol, and without this line {size}")
        case Title(lineno, word), _:
            return BadLine(rows[0].lineno, f"{size} before line {lineno}, where {word[:40]!r} is not a symbol")
        case after, _:
            end = f"line {after.lineno}" if after else "the end of the file"
            return BadLine(rows[0].lineno, f"{size} before {end}")


def stacked_rows(ahead: Lookahead, first: Row, forced: bool) -> Candidate | BadLine:
    """Reads n rows of n cells. This is the usual layout, so its BadLine is the one reported when no layout fits."""
    if (order := len(first.cells)) > MAX_ORDER:
        return BadLine(first.lineno, f"{order} cells exceed the limit of order {MAX_ORDER}")
    rows, used = ahead.rows(order)
    if error := _ragged(rows):
        return error
    if len(rows) < order:
        return _too_few_rows(ahead, rows, used)
    if rows[-1].lineno > first.lineno and any(row.is_beside for row in rows):
        return BadLine(first.lineno, "squares stand side by side here, with something else between them in some line")
    after = ahead.peek(used) if used > order else None
    if isinstance(after, Row) or (isinstance(after, Title) and len(split_words(after.text)) == order):
        gap = next(item for index in reversed(range(used)) if isinstance(item := ahead.peek(index), EmptyLine))
        return BadLine(gap.lineno, "the square before this empty line lacks a row")
    return Candidate([[row.cells for row in rows]], used)


def _has_a_header(ahead: Lookahead, *widths: int) -> bool:
    return ahead.header is not None and len(split_words(ahead.header.text)) in widths


def _without_an_index(ahead: Lookahead, rows: list[Row], forced: bool) -> Candidate | None:
    """Reads n rows that each have a label and n cells. Labels are consecutive, or a Cayley table's symbols."""
    if not rows or len(rows[0].cells) != len(rows) + 1 or _ragged(rows):
        return None
    cells = [row.cells for row in rows]
    labels, square = [row[0] for row in cells], [row[1:] for row in cells]
    are_symbols = len(set(labels) - {HOLE}) == len(rows) and set(labels) in (set(square[0]), set(square[-1]))
    if not (forced or (are_symbols and (len(rows) > 3 or is_latin(square))) or are_consecutive(labels, any_start=True)):
        return None
    if is_plausible(square):
        return Candidate([square], len(rows), Confidence.LIKELY)
    is_marked = _has_a_header(ahead, max(len(rows), 3), len(rows) + 1) and not are_a_latin_rectangle(cells)
    return Candidate([square], len(rows), Confidence.POSSIBLE) if forced or is_marked else None


def _under_a_header(rows: list[Row], forced: bool) -> Candidate | None:
    """Reads the numbers or letters of n columns, and n rows under them."""
    header, width = rows[0].cells, len(rows[0].cells)
    if not (forced or are_consecutive(header)) or _ragged(rows[: width + 1]):
        return None
    square = [row.cells for row in rows[1 : width + 1]]
    if (header[0].isalpha() and not square[0][0].isalpha()) or (len(rows) == width + 1 and is_plausible(square)):
        return Candidate([square], width + 1, Confidence.CERTAIN, has_header=True)
    is_better = not is_plausible([header, *square[:-1]]) and is_plausible(square)
    return Candidate([square], width + 1, Confidence.PLAUSIBLE, has_header=True) if forced or is_better else None


def labelled(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a square with labels for its rows or columns, as data frames and spreadsheets write it."""
    if not 3 <= (width := len(first.cells)) <= MAX_ORDER:
        return None
    rows = ahead.paragraph(width + 2)
    is_reduced = are_consecutive(first.cells) and are_consecutive([row.cells[0] for row in rows[:width]])
    may_have_corner = len(rows) >= width and (forced or not is_reduced)
    if may_have_corner and (found := _without_an_index(ahead, rows[1:width], forced and len(rows) == width)):
        return found._replace(used=width, has_header=True)
    if len(rows) == width:
        return None
    found = _without_an_index(ahead, rows[: width - 1], forced and len(rows) < width)
    return found or (_under_a_header(rows, forced) if len(rows) > width else None)


def _confidence_in_flat(ahead: Lookahead, width: int, has_id: bool) -> Confidence | None:
    """Judges whether the next rows of this width are flat squares, rather than the rows of a larger square."""
    rows, used = ahead.rows(min(width, 100) + 1)
    rows = list(takewhile(lambda row: len(row.cells) == width, rows))
    cells = [row.cells for row in rows]
    ids = [int(row[0]) if row[0].isdigit() else -1 for row in cells]
    if has_id and not all(above < below for above, below in pairwise([-1, *ids])):
        return None
    if mostly_plausible([as_rows(row) for row in cells[:5]], full=True):
        return Confidence.PLAUSIBLE
    if has_id or rows[0].fallback or ahead.flat_width or are_a_latin_rectangle(cells):
        return None
    if len(rows) == used > width and rows[1].lineno > rows[0].lineno:
        return Confidence.POSSIBLE
    is_few = len(rows) < width if _has_a_header(ahead, width) else len(rows) <= width // 2
    return Confidence.LAST_RESORT if is_few and ahead.peek_nonempty(ahead.rows(len(rows))[1]) is None else None


def one_per_line(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a flat square of any numbers, which may follow an id."""
    width = len(first.cells)
    order, ids = isqrt(width), width - isqrt(width) ** 2
    if ids > 1 or BLANK in first.cells or order < (2 if forced else 3):
        return None
    is_known = forced or width == ahead.flat_width
    confidence = Confidence.CERTAIN if is_known else _confidence_in_flat(ahead, width, ids == 1)
    return None if confidence is None else Candidate([as_rows(first.cells)], 1, confidence)


def _grouped_side_by_side(ahead: Lookahead, first: Row, is_marked: bool) -> Candidate | None:
    """Reads squares side by side whose rows are packed, or are each in brackets as Sage prints them."""
    order, rows = len(first.cells), ahead.paragraph(_MAX_SMALL_ORDER**2)
    lines = [list(line) for _, line in groupby(rows, lambda row: row.lineno)][:order]
    if not 2 <= order == len(lines) or any(len(line) != len(lines[0]) or _ragged([first, *line]) for line in lines):
        return None
    squares: list[Rows] = [[row.cells for row in column] for column in zip(*lines, strict=True)]
    if is_marked:
        return Candidate(squares, order * len(squares), None if lines[-1][1].is_beside else Confidence.CERTAIN)
    # With commas between them, they are usually rows of one square.
    return Candidate(squares, order * len(squares), Confidence.LIKELY) if mostly_plausible(squares) else None


def side_by_side(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads several squares that share their lines, with a wider gap, a bar or a blank field between them."""
    if isinstance(second := ahead.peek(1), Row) and second.lineno == first.lineno:
        return None if first.is_beside else _grouped_side_by_side(ahead, first, forced or second.is_beside)
    if not (forced or BLANK in first.cells or re.search(r"\S  |\S\s*+\||\S \S++\t", first.text)):
        return None
    lines = [list(filter(None, row.cells)) for row in ahead.paragraph(_MAX_SMALL_ORDER + 1)]
    order, width = len(lines), len(lines[0])
    if not (2 if forced else 3) <= order < width or width % order or set(map(len, lines)) != {width}:
        return None
    squares: list[Rows] = [[line[start : start + order] for line in lines] for start in range(0, width, order)]
    if forced or mostly_plausible(squares):
        return Candidate(squares, order, Confidence.LIKELY)
    groups = re.split(r"\s{3,}|\||[,;\t]{2}", first.text.strip(" \t,;|"))
    return Candidate(squares, order, Confidence.LAST_RESORT) if len(groups) == len(squares) else None


def _are_sums(totals: list[str], lines: Rows) -> bool:
    """Returns whether some numbers are the sums of a square's lines, or what those should be. A few may be wrong."""
    target = str(magic_constant(len(lines)))
    fit = [total != "0" and total in (target, sum_of(line)) for total, line in zip(totals, lines, strict=False)]
    may_fit_by_chance = len(lines) == 3 and majority([total in chain(*lines) for total in totals[:3]])
    return all(fit) if may_fit_by_chance else majority(fit)


def _sums_layout(ahead: Lookahead, order: int, start: int) -> Candidate | None:
    """Reads a square of this order with its sums, taking each row from the index `start`."""
    rows, used = ahead.rows(order + 1 if order <= MAX_ORDER else 0)
    if not 3 <= order <= len(rows) or _ragged(rows[:order]):
        return None
    square, has_row_sums = [row.cells[start : start + order] for row in rows[:order]], len(rows[0].cells) > order
    if has_row_sums and not _are_sums([row.cells[start - 1] for row in rows], square):
        return None
    under, columns = [cell for row in rows[order:] for cell in row.cells if cell != HOLE], [*zip(*square, strict=True)]
    if order <= len(under) <= order + 2 and (_are_sums(under, columns) or _are_sums(under[-order - 1 :][1:], columns)):
        return Candidate([square], used, Confidence.SUMMED)
    return Candidate([square], ahead.rows(order)[1], Confidence.SUMMED) if has_row_sums else None


def with_sums(ahead: Lookahead, first: Row, forced: bool) -> Candidate | None:
    """Reads a square that has the sums of its rows on either side, those of its columns under it, or both."""
    width = len(first.cells)
    return _sums_layout(ahead, width - 1, 0) or _sums_layout(ahead, width - 1, 1) or _sums_layout(ahead, width, 0)


def triples(ahead: Lookahead, first: Row, forced: bool) -> Candidate | BadLine | None:
    """Reads a row, a column and a symbol for each cell, in row-major order. An orthogonal array has more symbols."""
    if len(first.cells) < 3 or first.cells[0] != first.cells[1] or first.cells[0] not in ("0", "1"):
        return None
    rows, _ = ahead.rows(_MAX_SMALL_ORDER + 1)
    lines = [row.cells[1] for row in takewhile(lambda row: row.cells[1:] and row.cells[0] == first.cells[0], rows)]
    if not are_consecutive(lines):
        return None
    rows, used = ahead.rows(len(lines) ** 2)
    if _ragged(rows) or [row.cells[:2] for row in rows] != [[row, column] for row in lines for column in lines]:
        cause = "these look like triples of row, column and symbol, but some cell is out of place"
        return BadLine(first.lineno, cause) if len(first.cells) == 3 else None
    squares: list[Rows] = [as_rows(list(cells)) for cells in zip(*(row.cells[2:] for row in rows), strict=True)]
    return Candidate(squares, used, Confidence.CERTAIN)


def digit_pairs(ahead: Lookahead, first: Row, forced: bool) -> Candidate | BadLine | None:
    """Reads a pair of squares written as 00 11 22. Those could also be numbers, so this applies only if forced."""
    candidate = stacked_rows(ahead, first, forced) if forced else None
    if not isinstance(candidate, Candidate):
        return candidate
    split = [[PAIR_SEPARATOR.join(cell) if len(cell) == 2 else cell for cell in row] for row in candidate.squares[0]]
    return candidate._replace(squares=[split])
