"""The base class of a job's result, and the totals that a job builds it from."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from ..display.amounts import format_percent
from ..display.answers import Answer, WithRows
from ..errors import InputError
from ..formats.columns import stacked
from ..store.checked import Checked

if TYPE_CHECKING:
    from .job import Job

MAX_ROWS_IN_MEMORY = 10_000_000


@dataclass(frozen=True)
class Rows:
    """A lazy handle to a run's rows."""

    job: "Job"
    size: int
    read: Callable[[], Iterator[pa.Table]] | None = None  # None if the rows were discarded
    folder: str | None = None

    def pieces(self) -> Iterator[pa.Table]:
        if self.read is None:
            raise InputError("these rows were not kept: give a folder as `out`")
        return self.read()


@dataclass
class Totals:
    """The sums over a run's finished units."""

    rows: Rows
    tally: Counter[str]
    complete: bool
    fraction_done: float
    front: Counter[str] = field(default_factory=Counter)  # the tally and number of "units" before the first gap
    units: int = 0  # in the whole plan, or 0 if the plan is open


@dataclass(frozen=True, repr=False)
class Result(Answer, WithRows):
    """The result of a job. Its fields are its JSON keys, and its rows are those of the run's table."""

    complete: bool
    fraction_done: float

    @abstractmethod
    def findings(self) -> Iterator[str]:
        """Yields the lines that say what the job found."""

    def flaws(self) -> list[str]:
        """Returns the errors that the run's sums alone reveal."""
        return []

    def checks(self) -> Iterator[str]:
        """Yields the lines that describe the run's built-in cross-check, if it has one."""
        yield from ()

    def with_rows(self, rows: Rows) -> Self:
        object.__setattr__(self, "_rows", rows)  # not a field, so that equality ignores where the rows are
        return self

    @property
    def table(self) -> Rows:
        rows: Rows = vars(self)["_rows"]
        return rows

    def with_checked(self, checked: Checked) -> Self:
        object.__setattr__(self, "_checked", checked)  # not a field, so that a run's status equals its job's result
        return self

    @property
    def checked(self) -> Checked | None:
        """How much of the run `status` or `report` checked for damage. It is None in any other result."""
        return vars(self).get("_checked")

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | ({"checked": self.checked.to_json()} if self.checked else {})

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.checked}" if self.checked else super().__str__()

    @property
    def is_finished(self) -> bool:
        """Whether the run has no work left. A job whose `complete` says more than that overrides this."""
        return self.complete

    def lines(self) -> Iterator[str]:
        if not self.is_finished:
            yield f"Unfinished: {format_percent(self.fraction_done)} done."
        yield from self.findings()

    def __len__(self) -> int:
        return self.table.size

    def __bool__(self) -> bool:
        return True  # even with no rows, although `len` is then 0

    def to_arrow(self) -> pa.Table:
        """Returns the run's rows as an Arrow table, up to 10 million of them."""
        if len(self) > MAX_ROWS_IN_MEMORY:
            raise InputError(f"{len(self):,} rows are too many to hold in memory: query the Parquet files in `out`")
        return pa.concat_tables([self.table.job.schema().empty_table(), *self.table.pieces()])

    def to_numpy(self) -> np.ndarray:
        """Returns the squares in the shape (k, n, n). Widen them before arithmetic: seeds are int8, others int16."""
        if "square" not in (rows := self.to_arrow()).column_names:
            raise InputError("this result holds no squares")
        return stacked(rows["square"], getattr(self, "order", None))

    def _repr_html_(self) -> str:
        summary = f"<pre>{escape(str(self))}</pre>"
        if self.table.read is None or len(self) == 0:
            return summary
        return summary + self._preview(next(self.table.pieces()))
