"""Records how a file is read, and detects **ambiguous** input, so that a file is refused rather than misread.

Input is ambiguous if ignored text looks like squares, or if a guess at where squares end gives implausible ones.
"""

from itertools import groupby, pairwise, takewhile
from math import isqrt

from ...errors import InputError
from .cells import parse_cell, split_words
from .heuristics import is_plausible, majority
from .items import BadLine, Comment, Lookahead, Row, Title
from .text import UNDECODED

MAX_IGNORED_LINES, MAX_IGNORED_CHARACTERS = 50_000, 2_000_000  # between two squares
_MAX_LISTED = 8  # line numbers in the summary
_MAX_SIMILAR = 2  # consecutive ignored lines of one shape; more are probably the rows of a square
_MAX_SAMPLED, _MAX_SAMPLED_ORDER = 8, 40  # limits on the squares that `ambiguous_rows` tests
_UNDECODED = "its bytes are not UTF-8, and may be a square: give the file's `encoding`, or save it as UTF-8"
_SINGLE_NUMBERS = "a column of single numbers starts here: if they are rows, put spaces between their cells"
_UNKNOWN_WORDS = "this line and the next ones look like rows, but have words that are not symbols"


def _max_consecutive_cells(words: list[str]) -> int:
    groups = groupby(words, lambda word: parse_cell(word) is not None)
    return max((len(list(group)) for are_cells, group in groups if are_cells), default=0)


def _why_suspicious(one: Title | Row, other: Title | Row, is_garbled: bool) -> str | None:
    """Returns an error message if two ignored lines may be two rows of one square."""
    if isinstance(one, Row) or isinstance(other, Row):
        are_alike = isinstance(one, Row) and isinstance(other, Row) and one.is_one_word() == other.is_one_word()
        return _SINGLE_NUMBERS if are_alike else None
    above, below = split_words(one.text), split_words(other.text)
    if is_garbled:
        return _UNDECODED if len(one.text) == len(other.text) or len(above) == len(below) > 2 else None
    moved = len(set(above) & set(below)) - sum(map(str.__eq__, above, below))
    are_alike = moved >= max(2, len(above) - 2) or _max_consecutive_cells(above) == _max_consecutive_cells(below) >= 3
    return _UNKNOWN_WORDS if are_alike else None


class ReadLog:
    """Records how a file was read: its formats, and the lines that were ignored, which may really be a square."""

    def __init__(self, name: str, container: str | None, is_legacy: bool) -> None:
        self._name, self.is_legacy, self._count, self._listed = name, is_legacy, 0, list[int]()
        self._last_lineno = self._lines_in_gap = self._characters_in_gap = 0
        self._similar: list[Title | Row] = []
        self.formats = dict.fromkeys(filter(None, [container]))  # an ordered set
        self.error: InputError | None = None  # to raise if the whole file has no square
        self.has_squares, self.hint = False, ""  # the hint says why the file may seem to hold no square

    def list_ignored(self, *linenos: int) -> None:
        new = [lineno for lineno in linenos if lineno != self._last_lineno]
        self._count, self._listed = self._count + len(new), [*self._listed, *new][:_MAX_LISTED]
        self._last_lineno = new[-1] if new else self._last_lineno

    def skip(self, lineno: int, characters: int, is_listed: bool = True) -> None:
        """Records a line that holds no square. Raises InputError if the gap since the last square is too long."""
        if is_listed:
            self.list_ignored(lineno)
        self._lines_in_gap, self._characters_in_gap = self._lines_in_gap + 1, self._characters_in_gap + characters
        if self._lines_in_gap > MAX_IGNORED_LINES or self._characters_in_gap > MAX_IGNORED_CHARACTERS:
            limit = f"{MAX_IGNORED_LINES:,} lines or {MAX_IGNORED_CHARACTERS:,} characters"
            raise InputError(f"{self._name}, line {lineno}: the text without a square exceeds the limit of {limit}")

    def found_a_square(self) -> None:
        self._lines_in_gap = self._characters_in_gap = 0
        self._similar, self.has_squares = [], True

    def add_comment(self, comment: Comment) -> None:
        self.skip(comment.lineno, len(comment.text), is_listed=bool(comment.text))
        if not (self.has_squares or "comment" in self.hint) and _max_consecutive_cells(split_words(comment.text)) >= 3:
            self.hint = f" (line {comment.lineno} was read as a comment)"

    def add_title(self, item: Title | Row) -> BadLine | None:
        """Records a title or a heading. Returns a BadLine if it may be a square, alone or with the lines before it."""
        self.skip(item.lineno, len(item.text))
        if isinstance(item, Title) and not self.hint:
            self.hint = f" (line {item.lineno} was read as a title, since {item.bad_word[:40]!r} is not a symbol)"
        is_garbled = not item.text.isascii() and (self.is_legacy or bool(UNDECODED.search(item.text)))
        if is_garbled and len(item.text) >= 32 and 4 <= len(set(item.text)) <= isqrt(len(item.text)) + 3:  # n symbols
            return BadLine(item.lineno, _UNDECODED)
        before = self._similar[-1] if self._similar else item
        cause = _why_suspicious(before, item, is_garbled) if before.text != item.text else None
        self._similar = [*self._similar[: _MAX_SIMILAR + 1], item] if cause else [item]
        limit = _MAX_SIMILAR + any(len(line.text.strip()) < 3 for line in self._similar)  # a count, an order and an id
        return BadLine(self._similar[0].lineno, cause) if cause and len(self._similar) == limit + 1 else None

    def summary(self) -> str:
        more = f" and {self._count - len(self._listed):,} more" if self._count > len(self._listed) else ""
        lines = f"line{'s' * (self._count > 1)} {', '.join(map(str, self._listed))}{more}"
        return f"; ignored text in {lines}" if self._count else ""


def ambiguous_rows(ahead: Lookahead, first: Row) -> BadLine | None:
    """Returns a BadLine if nothing separates the next squares, and splitting by width gives mostly implausible ones.

    Such rows are some other table, such as a list of cells, or squares that are laid out in another way.
    """
    if (order := len(first.cells)) == 1:
        return BadLine(first.lineno, f"{first.cells[0]} is a single number: for a square, put spaces between its cells")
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
    return BadLine(first.lineno, f"cut into squares of order {order}, these rows are neither Latin nor magic: {advice}")
