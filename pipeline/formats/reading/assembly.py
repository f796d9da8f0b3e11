"""Groups a file's items into squares.

`Assembler` asks every layout for a candidate and takes the best. A tie is an error, since a guess could be wrong.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from .cells import PAIR_SEPARATOR, is_latin
from .diagnostics import ReadLog, ambiguous_rows
from .heuristics import are_consecutive
from .items import BadLine, Comment, EmptyLine, Item, Lookahead, PackedSquare, RawSquare, Row, Title
from .layouts import Candidate, Layout, one_per_line, stacked_rows

_MAX_ID_DIGITS = 7  # in the number before a square


def _is_id(row: Row, after: Item | None) -> bool:
    """Returns whether a row of one word is only the number of the square after it."""
    word, width = "".join(row.cells), len(after.cells) if isinstance(after, Row) else 0
    if len(row.cells) == 1:
        return len(word) <= _MAX_ID_DIGITS
    is_among_rows = isinstance(after, Row) and after.is_one_word() and abs(len(row.text.strip()) - width) <= 1
    return word.isdigit() and len(word) <= _MAX_ID_DIGITS and width not in (0, len(word)) and not is_among_rows


def _is_heading(row: Row, after: Item | None) -> bool:
    """Returns whether a row only gives the id, the size or the column labels of the square after it."""
    if row.is_one_word():
        return _is_id(row, after)
    if not isinstance(after, Row) or (width := len(after.cells)) == len(cells := row.cells):
        return False
    are_numbers = are_consecutive(cells) and after.cells[0].lower() in ("0", "1", "a")
    are_labels = width == len(cells) + 1 and (are_numbers or sorted(cells) == sorted(set(after.cells)))
    return are_labels or (len(cells) <= 3 and cells[:2] == [str(width)] * 2)


class Assembler:
    """Turns the items of one file into raw squares. If there is just one layout, the user named it."""

    def __init__(self, file: str, items: Iterable[Item], layouts: Mapping[str, Layout], log: ReadLog) -> None:
        self._file, self._layouts, self._forced, self._log = file, layouts, len(layouts) == 1, log
        self._ahead = Lookahead(self._without_comments(items))
        self._order = 0  # of the last square that was laid out in rows
        self._last: Item | None = None  # the last item of the last square

    def _without_comments(self, items: Iterable[Item]) -> Iterator[Item]:
        before = None
        for item in items:
            if type(item) is Comment:
                self._log.add_comment(item)
                continue
            if type(item) is EmptyLine and type(before) is EmptyLine:  # only repeated ones can make a long gap
                self._log.skip(item.lineno, 0, is_listed=False)
            yield (before := item)

    def _raw(self, lineno: int, cells: str | list[str] = "", error: str | None = None) -> RawSquare:
        return RawSquare(f"{self._file}, line {lineno}", cells, error)

    def _best_candidate(self, first: Row) -> tuple[str, Candidate] | BadLine:
        """Returns the name and the candidate of the layout that best fits the next rows, or a BadLine."""
        candidates: dict[str, Candidate] = {}
        error = BadLine(first.lineno, f"the rows from here are not laid out as {next(iter(self._layouts))}")
        for name, layout in self._layouts.items():
            answer = layout(self._ahead, first, self._forced)
            if isinstance(answer, Candidate):
                candidates[name] = answer
            elif answer is not None and layout is stacked_rows:
                error = answer
            elif answer is not None:
                return answer
        if len(candidates) < 2:
            return candidates.popitem() if candidates else error
        confidences = {name: candidate.rank() for name, candidate in candidates.items()}
        best, second = sorted(candidates, key=lambda name: -confidences[name])[:2]
        if confidences[best] > confidences[second]:
            return best, candidates[best]
        choices = (f"order {len(candidates[name].squares[0])} with `input_format='{name}'`" for name in (best, second))
        return BadLine(first.lineno, f"this can be read in two ways: choose {' or '.join(choices)}")

    def _skip_a_bad_square(self, first: Row | BadLine) -> None:
        """Drops the rest of a bad square for `skip_bad`: to the end of its paragraph, or the last square's height."""
        ahead, used = self._ahead, 1
        order = self._order or (len(first.cells) if isinstance(first, Row) else 0)
        while not ahead.flat_width and isinstance(ahead.peek(used), Row | BadLine) and used <= order:
            used += 1
        ahead.drop(min(used, max(order, 1)) if isinstance(ahead.peek(used), Row) else used)

    def _needs_fallback(self, row: Row) -> bool:
        """Returns whether a labelled line is not a row after all, because no similar rows are next to it."""
        width, last = len(row.cells), self._last
        if isinstance(last, Row) and last.fallback and (last.lineno + 1, len(last.cells)) == (row.lineno, width):
            return False
        near = (self._ahead.peek_nonempty(1), self._ahead.peek(2))
        are_alike = (isinstance(other, Row) and other.fallback and len(other.cells) == width for other in near)
        if any(are_alike) and not isinstance(near[0], PackedSquare):
            return False
        if isinstance(near[0], Row) and len(near[0].cells) == width:
            return not row.is_assignment() or len(self._ahead.paragraph(width + 1)) > width
        return one_per_line(self._ahead, row, False) is None

    def _choose(self, first: Row) -> tuple[str, Candidate] | BadLine:
        """Takes the next n rows if they are Latin, unless one more may belong to them. Otherwise ranks the layouts."""
        if self._forced:
            return self._best_candidate(first)
        rows = self._ahead.paragraph((order := len(first.cells)) + 1)
        is_plain = len(rows) > 2 and rows[1].lineno > first.lineno and not any(row.fallback for row in rows)
        is_complete = len(rows) == order or (rows[-1].cells != first.cells and {*rows[-1].cells} == {*first.cells})
        if is_plain and is_complete and is_latin(square := [row.cells for row in rows[:order]]):
            return "rows", Candidate([square], order)
        found = self._best_candidate(first)
        return (found[0] == "rows" and ambiguous_rows(self._ahead, first)) or found

    def _from_rows(self, first: Row, name: str, candidate: Candidate) -> Iterator[RawSquare]:
        ahead, width, order = self._ahead, len(first.cells), len(candidate.squares[0])
        is_column_header = name == "lines" and not self._log.has_squares and are_consecutive(first.cells)
        ahead.flat_width = width if name == "lines" else 0
        self._take(name, candidate.used, 0 if name == "lines" else order)
        if candidate.has_header or is_column_header or ahead.flat_width > order * order:  # or has an id
            self._log.list_ignored(first.lineno)
        if PAIR_SEPARATOR in first.cells[-1]:
            self._log.formats["pairs"] = None
        if not is_column_header:
            yield from (self._raw(first.lineno, list(chain(*rows))) for rows in candidate.squares)

    def _take(self, name: str, items: int, order: int) -> None:
        self._last, self._order, self._log.formats[name] = self._ahead.peek(items - 1), order, None
        self._ahead.drop(items)

    def _in_context(self, item: Item, after: Item | None) -> Item:
        """Reclassifies an item by its neighbours."""
        if isinstance(item, PackedSquare) and len(item.cells) <= 4 and str(item.cells).isdigit():
            is_id = isinstance(after, Row) and not after.is_one_word()  # as 1001 may be
            return Row(item.lineno, [str(item.cells)], "") if is_id else item
        if not isinstance(item, Row):
            return item
        if item.fallback and not _is_heading(item, after) and self._needs_fallback(item):
            return item.fallback
        is_alone = not (self._log.has_squares or after or isinstance(self._ahead.header, Row))
        has_order_1 = is_alone and len(item.cells) == 1 and len(item.cells[0]) < 3
        return PackedSquare(item.lineno, item.cells) if has_order_1 else item

    def _from_item(self, item: Row | PackedSquare | BadLine) -> Iterator[RawSquare]:
        """Consumes the square, or the bad one, that starts with this item."""
        if isinstance(item, PackedSquare):
            self._take("lines", 1, order=0)
            yield self._raw(item.lineno, item.cells)
        elif isinstance(found := item if isinstance(item, BadLine) else self._choose(item), BadLine):
            self._skip_a_bad_square(item)
            yield self._raw(found.lineno, error=found.cause)
        elif isinstance(item, Row):
            yield from self._from_rows(item, *found)

    def squares(self) -> Iterator[RawSquare]:
        ahead = self._ahead
        while (item := ahead.peek(0)) is not None:
            after = None if isinstance(item, EmptyLine) else ahead.peek_nonempty(1)
            item = self._in_context(item, after)
            if isinstance(item, EmptyLine | Comment):
                ahead.drop(1)
            elif isinstance(item, Title) or (isinstance(item, Row) and _is_heading(item, after)):
                ahead.drop(1)
                ahead.header = item
                if error := self._log.add_title(item):
                    yield self._raw(error.lineno, error=error.cause)
            else:
                yield from self._from_item(item)
                ahead.header = None
                self._log.found_a_square()
