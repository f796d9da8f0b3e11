"""The answers about several single squares: a list that is a table too."""

from abc import abstractmethod
from typing import Any, TypeVar

import pyarrow as pa

from ...display.amounts import counted
from ...display.answers import ROWS_SHOWN, WithRows

Item = TypeVar("Item")


class AnswerList(list[Item], WithRows):
    @abstractmethod
    def _row(self, item: Item) -> dict[str, Any]:
        """Gives an item's row of the table."""

    def to_arrow(self) -> pa.Table:
        """Gives a table with a row for each square."""
        return pa.Table.from_pylist([self._row(item) for item in self])

    def __repr__(self) -> str:
        if len(self) <= 3:
            return super().__repr__()
        return f"[{self[0]!r}, ... and {counted(len(self) - 1, 'more', 'more')}]"

    def _repr_html_(self) -> str:
        return self._preview(pa.Table.from_pylist([self._row(item) for item in self[:ROWS_SHOWN]]))
