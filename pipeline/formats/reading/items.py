"""What a line can hold, and what the lines become.

The rows that are still to be put together, with a way to look ahead.
"""

from collections.abc import Iterator
from typing import NamedTuple


class Title(NamedTuple):
    """Words that cannot be a row or a square. They may stand between squares."""

    number: int  # of its line
    stranger: str  # the word that shows it to be no row
    text: str

    def as_a_note(self) -> str:
        """Gives the words that follow a complaint about a missing row."""
        return f" (line {self.number} was read as a title, since {self.stranger[:40]!r} is no symbol)"


class Remark(NamedTuple):
    """A comment. It may stand inside a square too."""

    number: int
    text: str


class Gap(NamedTuple):
    """An empty line."""

    number: int


class Fault(NamedTuple):
    """What may be meant as a row or a square, but is none."""

    number: int
    cause: str


class Whole(NamedTuple):
    """A whole square: a packed one, with one character a cell, or plain rows that need no layout."""

    number: int
    cells: str | list[str]


class Wholes(NamedTuple):
    """Packed squares of one order, on consecutive lines."""

    number: int
    squares: list[str]


class Row(NamedTuple):
    number: int
    cells: list[str]
    text: str
    without_peers: Title | Fault | None = None  # it has a label, and is this unless the other rows have one too
    is_beside: bool = False  # it follows another row on its line, with only blanks between

    def is_one_word(self) -> bool:
        return len(self.cells) == 1 or self.text.strip(" \t\"'") == "".join(self.cells)

    def is_assigned(self) -> bool:
        """Whether its label is such as `A =`, which may begin a square whose other rows have none."""
        return isinstance(self.without_peers, Title) and "=" in self.without_peers.text


Item = Title | Remark | Gap | Fault | Whole | Wholes | Row


class Written(NamedTuple):
    """A square as it is written, or with a `fault` the place of one that cannot be read."""

    where: str  # its file and first line
    cells: str | list[str]
    fault: str | None = None


class ManyWritten(NamedTuple):
    """Packed squares of one order, whose symbols are base-36 digits."""

    wheres: list[str]
    cells: list[str]


class Ahead:
    def __init__(self, items: Iterator[Item]) -> None:
        self._source = items
        self._waiting: list[Item] = []
        self.header: Title | Row | None = None  # what was passed over just before, if anything
        self.flat_width = 0  # the cells on each line, while squares come one to a line

    def item(self, place: int) -> Item | None:
        while len(self._waiting) <= place:
            if (item := next(self._source, None)) is None:
                return None
            self._waiting.append(item)
        return self._waiting[place]

    def past_gaps(self, place: int) -> Item | None:
        """Gives the first item from a place on that is no empty line."""
        while isinstance(item := self.item(place), Gap):
            place += 1
        return item

    def drop(self, count: int) -> None:
        del self._waiting[:count]

    def paragraph(self, most: int) -> list[Row]:
        """Gives the next rows, up to the first line that is no row."""
        self.item(most - 1)
        rows = []
        for item in self._waiting[:most]:
            if type(item) is not Row:
                break
            rows.append(item)
        return rows

    def rows(self, most: int) -> tuple[list[Row], int]:
        """Gives the next rows, past any empty lines, and the number of items up to the last of them."""
        rows = self.paragraph(most)
        place = used = len(rows)
        while len(rows) < most and isinstance(item := self.item(place), Row | Gap):
            place += 1
            if isinstance(item, Row):
                rows.append(item)
                used = place
        return rows, used
