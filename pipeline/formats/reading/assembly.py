"""Puts a file's rows together into squares. Where two layouts fit equally well, it refuses.

Keeps account of the lines that are passed over, and makes sure that together they are no square either.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from math import isqrt

from .cells import Rows, cell_of, counts_up, unpaired
from .items import Ahead, Fault, Gap, Item, ManyWritten, Remark, Row, Title, Whole, Wholes, Written
from .layouts import Layout, Offer, one_below_another, one_on_each_line
from .lines import words_of

_MAX_NAMED = 8
_MAX_ALIKE = 2  # lines in a row; more would be the rows of a square
_BYTES = re.compile(r"\\x[0-9a-f]{2}|.")
_UNDECODED = "its bytes are not UTF-8 or UTF-16 text, and may be a square: save the file as UTF-8"


def _longest_run_of_cells(words: list[str]) -> int:
    runs = groupby(words, lambda word: cell_of(word) is not None)
    return max((len(list(run)) for are_cells, run in runs if are_cells), default=0)


class PassedOver:
    def __init__(self) -> None:
        self.count, self._named = 0, list[int]()
        self._last_number = 0
        self._likeness: object = None
        self._alike: list[Title | Row] = []
        self._first_with: dict[int, int] = {}  # a number of words, nearly all of them cells -> the first such line
        self.first_row_in_a_comment = 0

    def note(self, number: int) -> None:
        if number != self._last_number:
            self.count, self._last_number = self.count + 1, number
            self._named = [*self._named, number][:_MAX_NAMED]

    def take_back(self) -> None:
        """The last line was a square after all."""
        self.count -= 1
        self._named = self._named[: self.count]

    def _note_cells(self, number: int, words: list[str]) -> None:
        cells = sum(cell_of(word) is not None for word in words)
        if len(words) - 1 <= cells and 8 <= len(words) <= 10_000:
            self._first_with.setdefault(len(words), number)

    def add_remark(self, remark: Remark) -> None:
        words = words_of(remark.text)
        self.note(remark.number)
        self._note_cells(remark.number, words)
        if _longest_run_of_cells(words) >= 3:
            self.first_row_in_a_comment = self.first_row_in_a_comment or remark.number

    def add(self, item: Title | Row) -> Fault | None:
        """Takes a title or a heading."""
        self.note(item.number)
        words, cause = words_of(item.text), "this line and the next ones look like rows, but hold what is no symbol"
        self._note_cells(item.number, words)
        likeness: object = sorted(words) if len(set(words)) == len(words) >= 3 else None
        if isinstance(item, Row):
            likeness, cause = len(item.cells), "a column of single numbers starts here, which is no square"
        elif "\\x" in item.text:
            units = _BYTES.findall(item.text)
            likeness, cause = f"{len(units)} bytes", _UNDECODED
            if len(units) >= 32 and 4 <= len(set(units)) <= isqrt(len(units)) + 2:
                return Fault(item.number, cause)
        elif (run := _longest_run_of_cells(words)) >= 3:
            likeness = f"{run} cells"
        if likeness is None or likeness != self._likeness or item.text == self._alike[-1].text:
            self._likeness, self._alike = likeness, []
        self._alike.append(item)
        most = _MAX_ALIKE + isinstance(item, Row)
        return Fault(self._alike[0].number, cause) if len(self._alike) == most + 1 else None

    def end_run(self) -> None:
        self._likeness = None

    def like_a_flat_square(self, width: int) -> int | None:
        """Finds a line that would be such a square but for one character."""
        return self._first_with.pop(width, None) or self._first_with.pop(width - 1, None)

    def in_words(self) -> str:
        more = f" and {self.count - len(self._named):,} more" if self.count > len(self._named) else ""
        return f"line{'s' if self.count > 1 else ''} {', '.join(map(str, self._named))}{more}"


_MAX_NUMBER_OF_A_SQUARE = 7  # digits


def _is_heading(row: Row, after: Item | None) -> bool:
    """Whether a row only numbers the square after it, gives its size, or numbers its columns."""
    cells, width = row.cells, len(after.cells) if isinstance(after, Row) else 0
    if isinstance(after, Whole) and isinstance(after.cells, list):
        width = isqrt(len(after.cells))
    if row.is_one_word():
        is_among_rows = (
            isinstance(after, Row) and after.is_one_word() and abs(len(row.text.strip()) - width) <= 1 < len(cells)
        )
        is_number = len(cells) == 1 or (width > 0 and "".join(cells).isdigit() and width != len(cells))
        return is_number and not is_among_rows and len("".join(cells)) <= _MAX_NUMBER_OF_A_SQUARE
    if width in (0, len(cells)):
        return False
    gives_the_size = len(cells) <= 3 and cells[:2] == [str(width)] * 2
    has_an_index = isinstance(after, Row) and width == len(cells) + 1 and after.cells[0] in ("0", "1", "a")
    return gives_the_size or (has_an_index and counts_up(cells))


class Assembly:
    def __init__(self, name: str, items: Iterable[Item], layouts: Mapping[str, Layout], forced: bool) -> None:
        self.name, self._layouts, self._forced = name, layouts, forced
        self.passed_over = PassedOver()
        self.forms: dict[str, None] = {}  # those met, in their sequence
        self._ahead = Ahead(self._without_remarks(items))
        self._order = 0  # of the last square that was laid out in rows
        self._flat_widths: set[int] = set()
        self._lone_cell: Row | None = None

    def _without_remarks(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if type(item) is Remark:
                self.passed_over.add_remark(item)
            else:
                yield item

    def _where(self, number: int) -> str:
        return f"{self.name}, line {number}"

    def _bad(self, fault: Fault) -> Written:
        return Written(self._where(fault.number), "", fault.cause)

    def _written(self, number: int, rows: Rows) -> Iterator[Written]:
        squares = unpaired([cell for row in rows for cell in row])
        if squares is None:
            yield self._bad(Fault(number, "only some cells of the square hold a pair"))
            return
        if len(squares) > 1:
            self.forms["pairs"] = None
        for cells in squares:
            yield Written(self._where(number), cells)

    def _best_offer(self, first: Row) -> tuple[str, Offer] | Fault:
        offers: dict[str, Offer] = {}
        fault = Fault(first.number, f"the rows from here are not laid out as {next(iter(self._layouts))}")
        for form, layout in self._layouts.items():
            answer = layout(self._ahead, first, self._forced)
            if isinstance(answer, Offer):
                offers[form] = answer
            elif answer is not None and layout is one_below_another:
                fault = answer
            elif answer is not None:
                return answer
        if len(offers) < 2:
            return offers.popitem() if offers else fault
        strengths = {form: offer.judged() for form, offer in offers.items()}
        best, second = sorted(offers, key=lambda form: -strengths[form])[:2]
        if strengths[best] > strengths[second]:
            return best, offers[best]
        choices = (f"order {len(offers[form].squares[0])} with `input_format='{form}'`" for form in (best, second))
        return Fault(first.number, f"this can be read in two ways: choose {' or '.join(choices)}")

    def _skip_a_bad_square(self, first: Row | Fault) -> None:
        """Only `skip_bad` goes on after this. The square ends with its paragraph, or where the last one would."""
        ahead, used = self._ahead, 1
        order = self._order or (len(first.cells) if isinstance(first, Row) else 0)
        while not ahead.flat_width and isinstance(ahead.item(used), Row | Fault) and used <= order:
            used += 1
        ahead.drop(min(used, max(order, 1)) if isinstance(ahead.item(used), Row) else used)

    def _is_title_after_all(self, row: Row) -> bool:
        """A label before some cells makes a row only beside other such rows."""
        width = len(row.cells)
        near = (self._ahead.past_gaps(1), self._ahead.item(2))
        if not isinstance(near[0], Whole | Wholes) and any(
            isinstance(other, Row) and other.without_peers and len(other.cells) == width for other in near
        ):
            return False
        if isinstance(near[0], Row) and len(near[0].cells) == width:
            return not row.is_assigned() or len(self._ahead.paragraph(width + 1)) > width
        return one_on_each_line(self._ahead, row, False) is None

    def _from_rows(self, first: Row) -> Iterator[Written]:
        ahead, found = self._ahead, self._best_offer(first)
        if isinstance(found, Fault):
            self._skip_a_bad_square(first)
            yield self._bad(found)
            return
        form, offer = found
        is_flat = self._layouts[form] is one_on_each_line
        ahead.flat_width, self._order = (len(first.cells), 0) if is_flat else (0, len(offer.squares[0]))
        self._flat_widths.add(ahead.flat_width)
        ahead.drop(offer.used)
        only_numbers_the_columns = is_flat and not self.forms and counts_up(first.cells)
        if offer.header_lines or only_numbers_the_columns:
            self.passed_over.note(first.number)
        if not only_numbers_the_columns:
            self.forms[form] = None
            for rows in offer.squares:
                yield from self._written(first.number, rows)

    def _pass_over(self, item: Title | Row) -> Iterator[Written]:
        if self._ahead.header is None:
            self.passed_over.end_run()
        self._ahead.drop(1)
        self._ahead.header = item
        if isinstance(item, Row) and len(item.cells) == 1:
            self._lone_cell = item
        if fault := self.passed_over.add(item):
            yield self._bad(fault)

    def _is_a_number_after_all(self, whole: Whole) -> bool:
        """A number such as 1001 before some rows is no square of order 2."""
        after = self._ahead.past_gaps(1)
        has_rows = not after.is_one_word() if isinstance(after, Row) else isinstance(getattr(after, "cells", ""), list)
        return has_rows and "".join(whole.cells).isdigit()

    def _from_item(self, item: Item) -> Iterator[Written]:
        """Takes the item that is first ahead, and as many others as belong to it."""
        if isinstance(item, Whole) and self._is_a_number_after_all(item):
            item = Row(item.number, ["".join(item.cells)], "")
        if isinstance(item, Row) and item.without_peers and self._is_title_after_all(item):
            item = item.without_peers
        if isinstance(item, Title) or (isinstance(item, Row) and _is_heading(item, self._ahead.past_gaps(1))):
            yield from self._pass_over(item)
            return
        if isinstance(item, Whole):
            yield self._whole(item)
        elif isinstance(item, Row):
            yield from self._from_rows(item)
        elif isinstance(item, Fault):
            self._skip_a_bad_square(item)
            yield self._bad(item)
        self._ahead.header = None

    def _whole(self, whole: Whole) -> Written:
        is_packed = isinstance(whole.cells, str)
        self._ahead.drop(1)
        self._ahead.header, self._order = None, 0 if is_packed else isqrt(len(whole.cells))
        self.forms["lines" if is_packed else "rows"] = None
        return Written(self._where(whole.number), whole.cells)

    def _wholes(self, wholes: Wholes) -> ManyWritten:
        self._ahead.drop(1)
        self._ahead.header, self._order, self.forms["lines"] = None, 0, None
        numbers = range(wholes.number, wholes.number + len(wholes.squares))
        return ManyWritten(list(map(self._where, numbers)), wholes.squares)

    def squares(self) -> Iterator[Written | ManyWritten]:
        while (item := self._ahead.item(0)) is not None:
            if type(item) is Gap:
                self._ahead.drop(1)
            elif type(item) is Whole and len(item.cells) > 4:
                yield self._whole(item)
            elif type(item) is Wholes:
                yield self._wholes(item)
            else:
                yield from self._from_item(item)
        yield from self._at_the_end()

    def _at_the_end(self) -> Iterator[Written]:
        for width in self._flat_widths - {0}:
            if number := self.passed_over.like_a_flat_square(width):
                yield self._bad(Fault(number, "this line is nearly a square like the others: mend it or remove it"))
        if not self.forms and self._lone_cell is not None and self._ahead.header is self._lone_cell:
            self.forms["rows"] = None
            self.passed_over.take_back()
            yield Written(self._where(self._lone_cell.number), self._lone_cell.cells)

    def why_no_square(self) -> str:
        if number := self.passed_over.first_row_in_a_comment:
            return f" (line {number} was read as a comment)"
        if isinstance(title := self._ahead.header, Title):
            return title.as_a_note()
        return ""
