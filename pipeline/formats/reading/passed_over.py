"""Keeps account of the lines that are passed over, and makes sure that together they are no square either."""

import re
from itertools import groupby
from math import isqrt

from .cells import cell_of
from .items import Fault, Remark, Row, Title
from .lines import words_of

_MOST_NAMED = 8
_MOST_ALIKE = 2  # lines in a row; more would be the rows of a square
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
            self._named = [*self._named, number][:_MOST_NAMED]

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
        most = _MOST_ALIKE + isinstance(item, Row)
        return Fault(self._alike[0].number, cause) if len(self._alike) == most + 1 else None

    def end_run(self) -> None:
        self._likeness = None

    def like_a_flat_square(self, width: int) -> int | None:
        """Finds a line that would be such a square but for one character."""
        return self._first_with.pop(width, None) or self._first_with.pop(width - 1, None)

    def in_words(self) -> str:
        more = f" and {self.count - len(self._named):,} more" if self.count > len(self._named) else ""
        return f"line{'s' if self.count > 1 else ''} {', '.join(map(str, self._named))}{more}"
