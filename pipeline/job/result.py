"""The base class of a job's result."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa

from ..display.amounts import format_percent, pluralize
from ..display.answers import Answer, WithRows
from ..errors import InputError
from ..formats.columns import stacked
from .base import RunTable

MAX_ROWS_IN_MEMORY = 10_000_000

AnyResult = TypeVar("AnyResult", bound="Result")


class Checked(NamedTuple):
    """How many `files` of a run were checked for damage. In `footers_only` of them, bad rows would not have shown."""

    files: int
    footers_only: int

    @property
    def every_byte(self) -> bool:
        return self.footers_only == 0

    def to_json(self) -> dict[str, Any]:
        return {"every_byte": self.every_byte, **self._asdict()}

    def __str__(self) -> str:
        if self.every_byte:
            return f"Checked every byte of {pluralize(self.files, 'file')}."
        return (
            f"Checked only the footers of {self.footers_only:,} of {pluralize(self.files, 'file')}, so their rows may "
            "be damaged: `verify` checks every byte."
        )


@dataclass(frozen=True, repr=False)
class Result(Answer, WithRows):
    """The result of a job. Its fields are its JSON keys, and its rows are those of the run's table.

    Attributes:
        complete: Whether the whole job is done.
        fraction_done: How much of it is done, from 0 to 1.
    """

    complete: bool
    fraction_done: float

    @abstractmethod
    def _findings(self) -> Iterator[str]:
        """Yields the lines that say what the job found."""

    def _flaws(self) -> list[str]:
        """Returns the errors that the run's sums alone reveal."""
        return []

    def _checks(self) -> Iterator[str]:
        """Yields the lines that describe the run's built-in cross-check, if it has one."""
        yield from ()

    def _with_table(self, table: RunTable) -> Self:
        vars(self)["_table"] = table  # not a field, so that equality ignores where the rows are
        return self

    def _with_checked(self, checked: Checked) -> Self:
        vars(self)["_checked"] = checked  # not a field, so that a run's status equals its job's result
        return self

    @property
    def _table(self) -> RunTable:
        table: RunTable = vars(self)["_table"]
        return table

    @property
    def checked(self) -> Checked | None:
        """How much of the run `status` or `report` checked for damage. It is None in any other result."""
        return vars(self).get("_checked")

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | ({"checked": self.checked.to_json()} if self.checked else {})

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.checked}" if self.checked else super().__str__()

    @property
    def _is_finished(self) -> bool:
        """Whether the run has no work left. A job whose `complete` says more than that overrides this."""
        return self.complete

    def _lines(self) -> Iterator[str]:
        if not self._is_finished:
            yield f"Unfinished: {format_percent(self.fraction_done)} done."
        yield from self._findings()

    def _limit_note(self) -> str:
        return ", stopped at the limit" if len(self) == self._table.job.row_limit() else ""

    def __len__(self) -> int:
        return self._table.size

    def __bool__(self) -> bool:
        return True  # even with no rows, although `len` is then 0

    def to_arrow(self) -> pa.Table:
        """Returns the run's rows as an Arrow table, up to 10 million of them."""
        if len(self) > MAX_ROWS_IN_MEMORY:
            raise InputError(f"{len(self):,} rows are too many to hold in memory: query the Parquet files in `out`")
        return pa.concat_tables([self._table.job.schema().empty_table(), *self._table.pieces()])

    def to_numpy(self) -> np.ndarray:
        """Returns the squares in the shape (k, n, n). Widen them before arithmetic: seeds are int8, others int16."""
        if "square" not in (rows := self.to_arrow()).column_names:
            raise InputError("this result holds no squares")
        return stacked(rows["square"], getattr(self, "order", None))

    def _repr_html_(self) -> str:
        summary = f"<pre>{escape(str(self))}</pre>"
        if self._table.read is None or len(self) == 0:
            return summary
        return summary + self._preview(next(self._table.pieces()))
