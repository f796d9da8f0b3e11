"""The base classes of all that the API returns. They provide text, JSON, tables and the display in notebooks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import fields
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pyarrow as pa

from .amounts import pluralize
from .tables import html_table

if TYPE_CHECKING:
    import pandas as pd

ROWS_SHOWN, LINES_SHOWN = 5, 60  # in a notebook
Item = TypeVar("Item")


def printable(rows: pa.Table) -> pa.Table:
    """Returns a table whose times in nanoseconds are text, since Python's own types cannot hold them."""
    fields = (field.with_type(pa.string()) if field.type == pa.timestamp("ns") else field for field in rows.schema)
    return rows.cast(pa.schema(fields))


class Answer(ABC):
    """The base of the dataclasses that the API returns. Only the API's own names lack a leading underscore."""

    _in_repr: ClassVar[tuple[str, ...]]  # the attributes that `repr` shows

    @abstractmethod
    def _lines(self) -> Iterator[str]:
        """Yields the text that the command line prints."""

    def to_json(self) -> dict[str, Any]:
        """Returns the value that `--json` prints."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in values.items()}

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._in_repr)})"

    def _repr_html_(self) -> str:
        lines = str(self).splitlines()
        if len(lines) > LINES_SHOWN:
            return f"<pre>{escape(repr(self))}</pre>"
        return "<pre>" + escape("\n".join(lines)) + "</pre>"


class WithRows(ABC):
    """A mixin for results that have a table of rows."""

    @abstractmethod
    def __len__(self) -> int:
        """Returns the number of rows."""

    @abstractmethod
    def to_arrow(self) -> pa.Table:
        """Returns all the rows as an Arrow table."""

    def to_pandas(self) -> "pd.DataFrame":
        """Returns all the rows as a pandas data frame. It needs pandas, which the extra [notebook] installs."""
        return self.to_arrow().to_pandas()

    def _preview(self, first_rows: pa.Table) -> str:
        shown = first_rows.slice(0, ROWS_SHOWN)
        table = html_table(shown.column_names, (list(row.values()) for row in printable(shown).to_pylist()))
        return f"{table}<p>{shown.num_rows} of {pluralize(len(self), 'row')}</p>"


class AnswerList(list[Item], WithRows):
    """A list with one result for each input square, which also converts to a table."""

    @abstractmethod
    def _row(self, item: Item) -> dict[str, Any]:
        """Returns an item's row of the table."""

    def to_arrow(self) -> pa.Table:
        """Returns a table with a row for each square."""
        return pa.Table.from_pylist([self._row(item) for item in self])

    def __repr__(self) -> str:
        if len(self) <= 3:
            return super().__repr__()
        return f"[{self[0]!r}, ... and {pluralize(len(self) - 1, 'more', 'more')}]"

    def _repr_html_(self) -> str:
        return self._preview(pa.Table.from_pylist([self._row(item) for item in self[:ROWS_SHOWN]]))
