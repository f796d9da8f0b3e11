"""What a job answers, and the totals that it works that out from."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Self

import pyarrow as pa

from ..display.amounts import share_in_words
from ..display.answers import Answer, WithRows
from ..errors import InputError

if TYPE_CHECKING:
    from .job import Job

MAX_ROWS_IN_MEMORY = 10_000_000  # rows


@dataclass(frozen=True)
class Rows:
    """The way to a run's table."""

    job: "Job"
    size: int
    read: Callable[[], Iterator[pa.Table]] | None = None  # None if the rows were let go
    folder: str | None = None

    def pieces(self) -> Iterator[pa.Table]:
        if self.read is None:
            raise InputError("these rows were not kept: give a folder as `out`")
        return self.read()


@dataclass
class Totals:
    """The sums over what a run has done."""

    rows: Rows
    tally: Counter[str]
    complete: bool
    fraction_done: float
    front: Counter[str] = field(default_factory=Counter)  # the tally and the "units" that are done without a gap
    units: int = 0  # in the whole plan, if that is a fixed one


@dataclass(frozen=True, repr=False)
class Result(Answer, WithRows):
    """The answer of a job. Its fields are its JSON keys, and its rows are those of the run's table."""

    complete: bool
    fraction_done: float

    @abstractmethod
    def findings(self) -> Iterator[str]:
        """Yields the lines that say what the job found."""

    def flaws(self) -> list[str]:
        """Lists what shows, from the run's sums alone, that the run is wrong."""
        return []

    def checks(self) -> Iterator[str]:
        """Yields the lines that describe the check that the run carries, if it has one."""
        yield from ()

    def with_rows(self, rows: Rows) -> Self:
        object.__setattr__(self, "_rows", rows)  # no field, since the same result is equal wherever it is kept
        return self

    @property
    def table(self) -> Rows:
        rows: Rows = vars(self)["_rows"]
        return rows

    def lines(self) -> Iterator[str]:
        if not self.complete:
            yield f"Unfinished: {share_in_words(self.fraction_done)} done."
        yield from self.findings()

    def __len__(self) -> int:
        return self.table.size

    def __bool__(self) -> bool:
        return True  # an answer with no rows is still an answer

    def to_arrow(self) -> pa.Table:
        """Gives the run's rows as an Arrow table, up to 10 million of them."""
        if len(self) > MAX_ROWS_IN_MEMORY:
            raise InputError(f"{len(self):,} rows are too many to hold in memory: query the Parquet files in `out`")
        return pa.concat_tables([self.table.job.schema().empty_table(), *self.table.pieces()])

    def _repr_html_(self) -> str:
        words = f"<pre>{escape(str(self))}</pre>"
        if self.table.read is None or len(self) == 0:
            return words
        return words + self._preview(next(self.table.pieces()))
