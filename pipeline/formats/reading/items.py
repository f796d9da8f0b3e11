"""The reader's intermediate types: the items that lines are parsed into, and the raw squares built from them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple


class Title(NamedTuple):
    """Text that cannot be a row or a square. It is allowed between squares, but not inside one."""

    lineno: int
    bad_word: str  # the first word that is not a cell
    text: str


class Comment(NamedTuple):
    """A comment, the text beside a packed square, or a rule, which has no text. It may stand inside a square."""

    lineno: int
    text: str


class EmptyLine(NamedTuple):
    """A line with no content."""

    lineno: int


class BadLine(NamedTuple):
    """A parse error, as a value: text that seems to be meant as a row or a square, but is not a valid one."""

    lineno: int
    cause: str


class PackedSquare(NamedTuple):
    """A square in one word, which needs no layout."""

    lineno: int
    cells: str | list[str]


class Row(NamedTuple):
    """A sequence of cells. A layout decides whether it is one row of a square, a flat square or something else."""

    lineno: int
    cells: list[str]
    text: str
    fallback: Title | BadLine | None = None  # if it has a label: the item to use if its neighbours have none
    is_beside: bool = False  # it follows another row on the same line, with only spaces between

    def is_one_word(self) -> bool:
        """Returns whether the row is a single cell or is packed."""
        return len(self.cells) == 1 or self.text.strip(" \t\"'") == "".join(self.cells)

    def is_assignment(self) -> bool:
        """Returns whether the label is like `A =`, which may start a square whose other rows have no label."""
        return isinstance(self.fallback, Title) and "=" in self.fallback.text


Item = Title | Comment | EmptyLine | BadLine | PackedSquare | Row


class RawSquare(NamedTuple):
    """A square whose cells are still text. If `error` is set, the square could not be read, and that says why."""

    location: str  # for messages: the file and the first line
    cells: str | list[str] = ""  # row by row; a string is a packed square
    error: str | None = None
    is_renamed: bool = False  # its symbols were letters or words, and are now numbers from 0


class Lookahead:
    """A stream of items with a buffer, so that layouts can peek at items without consuming them."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._source, self._buffer = items, list[Item]()
        self.header: Title | Row | None = None  # the title or heading just before the next item, if any
        self.flat_width = 0  # the number of cells in the previous line if it was a flat square, or else 0

    def peek(self, index: int) -> Item | None:
        """Returns the item at this offset from the current position, or None past the end."""
        while len(self._buffer) <= index:
            if (item := next(self._source, None)) is None:
                return None
            self._buffer.append(item)
        return self._buffer[index]

    def peek_nonempty(self, index: int) -> Item | None:
        """Returns the first item at or after this offset that is not an empty line."""
        while isinstance(item := self.peek(index), EmptyLine):
            index += 1
        return item

    def drop(self, count: int) -> None:
        del self._buffer[:count]

    def paragraph(self, limit: int) -> list[Row]:
        """Returns up to `limit` rows, stopping at the first item that is not a row."""
        self.peek(limit - 1)
        rows: Any = takewhile(lambda item: type(item) is Row, self._buffer[:limit])
        return list(rows)

    def rows(self, limit: int) -> tuple[list[Row], int]:
        """Returns up to `limit` rows, skipping empty lines, and the number of items that they span."""
        rows = self.paragraph(limit)
        index = used = len(rows)
        while len(rows) < limit and isinstance(item := self.peek(index), Row | EmptyLine):
            index += 1
            if isinstance(item, Row):
                rows.append(item)
                used = index
        return rows, used
