"""The rows that are still to be put together, with a way to look ahead."""

from collections.abc import Iterator

from .items import Gap, Item, Row, Title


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
