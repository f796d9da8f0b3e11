"""Groups a file's items into squares.

`Assembler` asks every layout for a candidate and takes the best. A tie is an error, since a guess could be wrong.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import isqrt

from .cells import Rows, counts_up, split_pairs
from .doubts import IgnoredLines, doubt_about_rows
from .items import (
    Comment,
    EmptyLine,
    Fault,
    Item,
    Lookahead,
    PackedSquares,
    RawSquare,
    RawSquares,
    Row,
    Title,
    WholeSquare,
    bad_square,
)
from .layouts import Candidate, Layout, one_below_another, one_on_each_line

_MAX_ID_DIGITS = 7  # in the number before a square


def _is_heading(row: Row, after: Item | None) -> bool:
    """Returns whether a row only gives the id, the size or the column numbers of the square after it."""
    cells, width = row.cells, len(after.cells) if isinstance(after, Row) else 0
    if isinstance(after, WholeSquare) and isinstance(after.cells, list):
        width = isqrt(len(after.cells))
    if row.is_one_word():
        is_among_rows = (
            isinstance(after, Row) and after.is_one_word() and abs(len(row.text.strip()) - width) <= 1 < len(cells)
        )
        is_number = len(cells) == 1 or (width > 0 and "".join(cells).isdigit() and width != len(cells))
        return is_number and not is_among_rows and len("".join(cells)) <= _MAX_ID_DIGITS
    if width in (0, len(cells)):
        return False
    gives_the_size = len(cells) <= 3 and cells[:2] == [str(width)] * 2
    has_an_index = isinstance(after, Row) and width == len(cells) + 1 and after.cells[0] in ("0", "1", "a")
    return gives_the_size or (has_an_index and counts_up(cells))


class Assembler:
    """Turns the items of one file into raw squares. If there is just one layout, the user named it."""

    def __init__(self, name: str, items: Iterable[Item], layouts: Mapping[str, Layout], ignored: IgnoredLines) -> None:
        self._name, self._layouts, self._forced, self._ignored = name, layouts, len(layouts) == 1, ignored
        self.forms: dict[str, None] = {}  # the formats seen so far, as an ordered set
        self._ahead = Lookahead(self._without_comments(items))
        self._order = 0  # of the last square that was laid out in rows

    def _without_comments(self, items: Iterable[Item]) -> Iterator[Item]:
        before = None
        for item in items:
            if type(item) is Comment:
                self._ignored.add_comment(item)
                continue
            if type(item) is EmptyLine and type(before) is EmptyLine:  # a single one is common, and cannot add up
                self._ignored.skip(item.lineno, 0, is_listed=False)
            yield (before := item)

    def _where(self, lineno: int) -> str:
        return f"{self._name}, line {lineno}"

    def _bad(self, fault: Fault) -> RawSquare:
        return bad_square(self._where(fault.lineno), fault.cause)

    def _raw_squares(self, lineno: int, rows: Rows) -> Iterator[RawSquare]:
        squares = split_pairs([cell for row in rows for cell in row])
        if squares is None:
            yield self._bad(Fault(lineno, "only some cells of the square hold a pair"))
            return
        if len(squares) > 1:
            self.forms["pairs"] = None
        for cells in squares:
            yield RawSquare(self._where(lineno), cells)

    def _best_candidate(self, first: Row) -> tuple[str, Candidate] | Fault:
        """Returns the name and the candidate of the layout that best fits the next rows, or a Fault."""
        candidates: dict[str, Candidate] = {}
        fault = Fault(first.lineno, f"the rows from here are not laid out as {next(iter(self._layouts))}")
        for form, layout in self._layouts.items():
            answer = layout(self._ahead, first, self._forced)
            if isinstance(answer, Candidate):
                candidates[form] = answer
            elif answer is not None and layout is one_below_another:
                fault = answer
            elif answer is not None:
                return answer
        if len(candidates) < 2:
            return candidates.popitem() if candidates else fault
        confidences = {form: candidate.rank() for form, candidate in candidates.items()}
        best, second = sorted(candidates, key=lambda form: -confidences[form])[:2]
        if confidences[best] > confidences[second]:
            return best, candidates[best]
        choices = (f"order {len(candidates[form].squares[0])} with `input_format='{form}'`" for form in (best, second))
        return Fault(first.lineno, f"this can be read in two ways: choose {' or '.join(choices)}")

    def _skip_a_bad_square(self, first: Row | Fault) -> None:
        """Drops the rest of a bad square, so that `skip_bad` can continue.

        The square is assumed to end with its paragraph, or after as many rows as the previous square had.
        """
        ahead, used = self._ahead, 1
        order = self._order or (len(first.cells) if isinstance(first, Row) else 0)
        while not ahead.flat_width and isinstance(ahead.peek(used), Row | Fault) and used <= order:
            used += 1
        ahead.drop(min(used, max(order, 1)) if isinstance(ahead.peek(used), Row) else used)

    def _needs_fallback(self, row: Row) -> bool:
        """Returns whether a labelled line is not a row after all, because no similar rows are next to it."""
        width = len(row.cells)
        near = (self._ahead.peek_nonempty(1), self._ahead.peek(2))
        if not isinstance(near[0], WholeSquare | PackedSquares) and any(
            isinstance(other, Row) and other.fallback and len(other.cells) == width for other in near
        ):
            return False
        if isinstance(near[0], Row) and len(near[0].cells) == width:
            return not row.is_assignment() or len(self._ahead.paragraph(width + 1)) > width
        return one_on_each_line(self._ahead, row, False) is None

    def _from_rows(self, first: Row) -> Iterator[RawSquare]:
        ahead, found = self._ahead, self._best_candidate(first)
        if not (isinstance(found, Fault) or self._forced) and self._layouts[found[0]] is one_below_another:
            found = doubt_about_rows(ahead, first) or found
        if isinstance(found, Fault):
            self._skip_a_bad_square(first)
            yield self._bad(found)
            return
        form, candidate = found
        is_flat = self._layouts[form] is one_on_each_line
        ahead.flat_width, self._order = (len(first.cells), 0) if is_flat else (0, len(candidate.squares[0]))
        ahead.drop(candidate.used)
        only_numbers_the_columns = is_flat and not self.forms and counts_up(first.cells)
        if candidate.has_header or only_numbers_the_columns:
            self._ignored.note(first.lineno)
        if not only_numbers_the_columns:
            self.forms[form] = None
            for rows in candidate.squares:
                yield from self._raw_squares(first.lineno, rows)

    def _ignore(self, item: Title | Row) -> Iterator[RawSquare]:
        self._ahead.drop(1)
        self._ahead.header = item
        if fault := self._ignored.add(item):
            yield self._bad(fault)

    def _is_id(self, whole: WholeSquare) -> bool:
        """Returns whether a packed square of order 2, such as 1001, is really the id of the rows after it."""
        after = self._ahead.peek_nonempty(1)
        has_rows = not after.is_one_word() if isinstance(after, Row) else isinstance(getattr(after, "cells", ""), list)
        return has_rows and "".join(whole.cells).isdigit()

    def _from_item(self, item: Item) -> Iterator[RawSquare]:
        """Consumes the next item, and any others that belong to the same square."""
        if isinstance(item, WholeSquare) and self._is_id(item):
            item = Row(item.lineno, ["".join(item.cells)], "")
        if isinstance(item, Row) and item.fallback and self._needs_fallback(item):
            item = item.fallback
        after = self._ahead.peek_nonempty(1)
        is_alone = not (self.forms or after or isinstance(self._ahead.header, Row))
        if is_alone and isinstance(item, Row) and len(item.cells) == 1 and len(item.cells[0]) < 3:
            item = WholeSquare(item.lineno, item.cells)  # a square of order 1
        if isinstance(item, Title) or (isinstance(item, Row) and _is_heading(item, after)):
            yield from self._ignore(item)
            return
        if isinstance(item, WholeSquare):
            yield self._take_whole(item)
        elif isinstance(item, Row):
            yield from self._from_rows(item)
        elif isinstance(item, Fault):
            self._skip_a_bad_square(item)
            yield self._bad(item)
        self._ahead.header = None

    def _take_whole(self, whole: WholeSquare) -> RawSquare:
        is_packed = isinstance(whole.cells, str)
        self._ahead.drop(1)
        self._ahead.header, self._order = None, 0 if is_packed else isqrt(len(whole.cells))
        self.forms["lines" if is_packed else "rows"] = None
        return RawSquare(self._where(whole.lineno), whole.cells)

    def _take_packed(self, packed: PackedSquares) -> RawSquares:
        self._ahead.drop(1)
        self._ahead.header, self._order, self.forms["lines"] = None, 0, None
        linenos = range(packed.lineno, packed.lineno + len(packed.squares))
        return RawSquares(list(map(self._where, linenos)), packed.squares)

    def squares(self) -> Iterator[RawSquare | RawSquares]:
        while (item := self._ahead.peek(0)) is not None:
            if type(item) is EmptyLine:
                self._ahead.drop(1)
                continue
            if type(item) is WholeSquare and len(item.cells) > 4:
                yield self._take_whole(item)
            elif type(item) is PackedSquares:
                yield self._take_packed(item)
            else:
                yield from self._from_item(item)
            if self._ahead.header is None:
                self._ignored.found_a_square()

    def why_no_square(self) -> str:
        """Returns a hint to append to the error for a file without squares, or an empty string."""
        if lineno := self._ignored.first_row_in_a_comment:
            return f" (line {lineno} was read as a comment)"
        if isinstance(title := self._ahead.header, Title):
            return title.explanation()
        return ""
