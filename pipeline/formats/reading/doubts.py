"""Finds the signs that a reading is not what the file means, so that the file is refused rather than misread.

A reading is **doubtful** if it passes over text that looks like squares, or if it has to guess where squares end and
then finds nothing plausible.
"""

import re
from itertools import groupby, pairwise, takewhile
from math import isqrt

from ...errors import InputError
from .cells import is_plausible, majority, parse_cell, split_words
from .items import Comment, Fault, Lookahead, Row, Title

MAX_IGNORED_LINES, MAX_IGNORED_CHARACTERS = 50_000, 2_000_000  # between two squares
_MAX_LISTED = 8  # line numbers in the summary
_MAX_SIMILAR = 2  # consecutive ignored lines of one shape; more are probably the rows of a square
_MAX_SAMPLED, _MAX_SAMPLED_ORDER = 8, 40  # of the squares that are cut from one block of rows
_BYTES = re.compile(r"\\x[0-9a-f]{2}|.")
_UNDECODED = "its bytes are not UTF-8 or UTF-16 text, and may be a square: save the file as UTF-8"
_SINGLE_NUMBERS = "a column of single numbers starts here: if they are rows, put spaces between their cells"
_UNKNOWN_WORDS = "this line and the next ones look like rows, but have words that are not symbols"


def _max_consecutive_cells(words: list[str]) -> int:
    groups = groupby(words, lambda word: parse_cell(word) is not None)
    return max((len(list(group)) for are_cells, group in groups if are_cells), default=0)


def _doubt_about_lines(one: Title | Row, other: Title | Row) -> str | None:
    """Returns the cause for doubt if two ignored lines may be two rows of one square."""
    if isinstance(one, Row) or isinstance(other, Row):
        are_alike = isinstance(one, Row) and isinstance(other, Row) and one.is_one_word() == other.is_one_word()
        return _SINGLE_NUMBERS if are_alike else None
    if "\\x" in one.text:
        return _UNDECODED if len(_BYTES.findall(one.text)) == len(_BYTES.findall(other.text)) else None
    above, below = split_words(one.text), split_words(other.text)
    moved = len(set(above) & set(below)) - sum(map(str.__eq__, above, below))
    are_alike = moved >= max(2, len(above) - 2) or _max_consecutive_cells(above) == _max_consecutive_cells(below) >= 3
    return _UNKNOWN_WORDS if are_alike else None


class IgnoredLines:
    """Records the titles, headings and comments of a file, and detects those that may really be a square."""

    def __init__(self, name: str) -> None:
        self._name, self.count, self._listed = name, 0, list[int]()
        self._last_lineno = self._lines_in_gap = self._characters_in_gap = 0
        self._similar: list[Title | Row] = []
        self.first_row_in_a_comment = 0

    def note(self, lineno: int) -> None:
        if lineno != self._last_lineno:
            self.count, self._last_lineno = self.count + 1, lineno
            self._listed = [*self._listed, lineno][:_MAX_LISTED]

    def skip(self, lineno: int, characters: int, is_listed: bool = True) -> None:
        """Records a line that holds no square. Raises InputError if the gap since the last square is too long."""
        if is_listed:
            self.note(lineno)
        self._lines_in_gap, self._characters_in_gap = self._lines_in_gap + 1, self._characters_in_gap + characters
        if self._lines_in_gap > MAX_IGNORED_LINES or self._characters_in_gap > MAX_IGNORED_CHARACTERS:
            limit = f"{MAX_IGNORED_LINES:,} lines or {MAX_IGNORED_CHARACTERS:,} characters"
            raise InputError(f"{self._name}, line {lineno}: the text without a square exceeds the limit of {limit}")

    def found_a_square(self) -> None:
        self._lines_in_gap = self._characters_in_gap = 0
        self._similar = []

    def add_comment(self, comment: Comment) -> None:
        self.skip(comment.lineno, len(comment.text), is_listed=bool(comment.text))
        if not self.first_row_in_a_comment and _max_consecutive_cells(split_words(comment.text)) >= 3:
            self.first_row_in_a_comment = comment.lineno

    def add(self, item: Title | Row) -> Fault | None:
        """Records a title or a heading. Returns a Fault if it may be a square, alone or with the lines before it."""
        self.skip(item.lineno, len(item.text))
        units = _BYTES.findall(item.text) if "\\x" in item.text else []
        if len(units) >= 32 and 4 <= len(set(units)) <= isqrt(len(units)) + 2:  # about n symbols in n² places
            return Fault(item.lineno, _UNDECODED)
        before = self._similar[-1] if self._similar else item
        cause = _doubt_about_lines(before, item) if before.text != item.text else None
        self._similar = [*self._similar[: _MAX_SIMILAR + 1], item] if cause else [item]
        limit = _MAX_SIMILAR + any(len(line.text.strip()) < 3 for line in self._similar)  # a count, an order and an id
        return Fault(self._similar[0].lineno, cause) if cause and len(self._similar) == limit + 1 else None

    def describe(self) -> str:
        more = f" and {self.count - len(self._listed):,} more" if self.count > len(self._listed) else ""
        return f"line{'s' if self.count > 1 else ''} {', '.join(map(str, self._listed))}{more}"


def doubt_about_rows(ahead: Lookahead, first: Row) -> Fault | None:
    """Returns a Fault if only their width says where the next squares end, and most of them are then implausible.

    Such rows are some other table, such as a list of cells, or squares that are laid out in another way.
    """
    if (order := len(first.cells)) == 1:
        return Fault(first.lineno, f"{first.cells[0]} is a single number: for a square, put spaces between its cells")
    rows, _ = ahead.rows(order + 1)
    gaps = [below.lineno - above.lineno for above, below in pairwise(rows)]
    if len(rows) <= order or gaps[-1] > min(gaps) or is_plausible([row.cells for row in rows[:order]]):
        return None
    rows, _ = ahead.rows(min(order, _MAX_SAMPLED_ORDER) * _MAX_SAMPLED)
    cells = list(takewhile(lambda row: len(row) == order, (row.cells for row in rows)))
    squares = [cells[start : start + order] for start in range(0, len(cells) - order + 1, order)]
    if len(squares) < 2 or not majority([not is_plausible(square) for square in squares]):
        return None
    advice = "if that is right, give `input_format='rows'`, and otherwise write each square as n lines of n cells"
    return Fault(first.lineno, f"cut into squares of order {order}, these rows are neither Latin nor magic: {advice}")
