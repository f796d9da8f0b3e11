"""Puts rows together into squares. Whatever does not make a square is an error that names its line."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple

from ..errors import InputError
from .lines import BLANK, HOLE, Gap, Packed, Row, parse_line, squares_column
from .text import numbered_lines

MAX_ORDER = 2001
_WIDEST_SHEET = 40  # blank fields are empty cells only in a partial seed, and seeds are small


class _Line(NamedTuple):
    number: int
    cells: list[str]


class Written(NamedTuple):
    """A square as it is written."""

    where: str  # its file and first line
    cells: str | list[str]


def _trimmed(cells: list[str]) -> list[str]:
    filled = [place for place, cell in enumerate(cells) if cell != BLANK]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _counts_up(labels: list[str]) -> bool:
    names = [[str(first + k) for k in range(len(labels))] for first in (0, 1)]
    return labels in [*names, [chr(ord("a") + k) for k in range(len(labels))]]


def _without_labels(lines: list[_Line]) -> list[_Line]:
    """Drops the header and index that a spreadsheet or a data frame adds to one full square."""
    header, body = lines[0].cells, lines[1:]
    if len(body) < 3 or any(len(line.cells) != len(header) or BLANK in line.cells for line in body):
        return lines
    if header[0] == BLANK and _counts_up(header[1:]) and _counts_up([line.cells[0] for line in body]):
        return [_Line(number, cells[1:]) for number, cells in body]
    repeats_a_column = any(label == cell for line in body for label, cell in zip(header, line.cells, strict=True))
    is_header = (header[0] == "a" and not body[0].cells[0].isalpha()) or (header[0] == "0" and repeats_a_column)
    return body if len(body) == len(header) and _counts_up(header) and is_header else lines


def _is_sheet_with_holes(lines: list[_Line]) -> bool:
    """Whether these lines are one partial square with blank fields, and not a full one with blank margins."""
    cells = {cell for line in lines for cell in line.cells}
    if BLANK not in cells or cells & {HOLE, "-1"} or any(len(line.cells) != len(lines) for line in lines):
        return False
    inner = [row for line in lines if (row := _trimmed(line.cells))]
    return len(inner) < 3 or any(len(row) != len(inner) or BLANK in row for row in inner)


def _events(source: str) -> Iterator[tuple[int, Row | Packed | Gap]]:
    return ((number, event) for number, line in squares_column(numbered_lines(source)) for event in parse_line(line))


class _Assembler:
    def __init__(self, source: str) -> None:
        self.source = "standard input" if source == "-" else source
        self.rows: list[_Line] = []
        self.gap: int | None = None  # an empty line inside the square in hand, or inside the one just before
        self.has_blanks = False
        self.hint = ""  # a title that may be a mistyped row

    def where(self, number: int) -> str:
        return f"{self.source}, line {number}"

    def add_run(self, lines: Iterator[_Line]) -> Iterator[Written]:
        """Takes consecutive rows."""
        head = list(islice(lines, _WIDEST_SHEET + 2))
        if not self.rows and _is_sheet_with_holes(head := _without_labels(head)):
            yield Written(self.where(head[0].number), [cell for line in head for cell in line.cells])
            return
        for number, cells in chain(head, lines):
            self.has_blanks = BLANK in cells or (self.has_blanks and bool(self.rows))
            if cells := _trimmed(cells):
                yield from self._add_row(_Line(number, cells))
            elif not self.rows:
                self.gap = None

    def _add_row(self, line: _Line) -> Iterator[Written]:
        if self.gap and not self.rows:
            raise InputError(f"{self.where(self.gap)}: the square before this empty line lacks a row")
        if len(self.rows) == 1 and self.rows[0].cells == [str(len(line.cells))]:
            self.rows, self.gap = [], None  # the line before only gave the order
        if len(line.cells) > MAX_ORDER:
            raise InputError(f"{self.where(line.number)}: {len(line.cells)} cells, past the limit of order {MAX_ORDER}")
        if self.rows and (len(line.cells) != len(self.rows[0].cells) or len(line.cells) == 1):
            if self.has_blanks:
                raise InputError(
                    f"{self.where(line.number)}: the blank fields leave the size of the square open; "
                    "write . in each empty cell, and leave no cell of a full square blank"
                )
            if len(line.cells) == len(self.rows[0].cells):
                raise InputError(f"{self.where(line.number)}: {line.cells[0]!r} is neither a row nor a whole square")
            raise InputError(
                f"{self.where(line.number)}: {len(line.cells)} cells in the row, but "
                f"{len(self.rows[0].cells)} in line {self.rows[0].number}, where its square starts"
            )
        self.rows.append(line)
        if len(self.rows) == len(line.cells) > 1:
            yield self.take()

    def take(self) -> Written:
        rows, self.rows, self.hint = self.rows, [], ""
        return Written(self.where(rows[0].number), [cell for row in rows for cell in row.cells])

    def check_ended(self, reason: str) -> None:
        if self.rows:
            raise InputError(
                f"{self.where(self.rows[0].number)}: the square has {len(self.rows)} rows of "
                f"{len(self.rows[0].cells)} cells before {reason}{self.hint}"
            )

    def add_other(self, events: Iterable[tuple[int, Row | Packed | Gap]]) -> Iterator[Written]:
        for number, event in events:
            if isinstance(event, Packed):
                self.check_ended(f"the next square, in line {number}")
                yield Written(self.where(number), event.cells)
            elif isinstance(event, Gap) and event.stranger:
                word = repr(event.stranger[:40])
                if event.looks_like_data:
                    raise InputError(f"{self.where(number)}: {word} is neither a whole number nor a whole square")
                self.hint, self.gap = "", None
                self.check_ended(f"line {number}, where {word} is no symbol")
                self.hint = f" (line {number} was read as a title, since {word} is no symbol)"
            else:
                self.gap = number if self.rows else None


def read_squares(source: str) -> Iterator[Written]:
    assembler, found = _Assembler(source), False
    for are_rows, events in groupby(_events(source), lambda numbered: isinstance(numbered[1], Row)):
        if are_rows:
            squares = assembler.add_run(_Line(number, row.cells) for number, row in events if isinstance(row, Row))
        else:
            squares = assembler.add_other(events)
        for square in squares:
            found = True
            yield square
    if not found and [len(row.cells) for row in assembler.rows] == [1]:
        yield assembler.take()
    elif not found or assembler.rows:
        assembler.check_ended("the end of the file")
        raise InputError(f"{assembler.source} holds no square{assembler.hint}")
