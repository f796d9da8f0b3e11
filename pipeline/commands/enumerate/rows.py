"""The base class of the jobs whose rows are squares with properties, whether those are seeds or magic squares."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from magicseeds.core.squares.board import batch_size
from magicseeds.core.steps import Steps, as_part

from ...formats.columns import split_by_order
from ...job.base import Job, Piece, Plan, as_flags
from ...job.mixins import CostModel, Validator
from .conditions import columns_in, matching
from .results import SeedsResult

NOTICE_SECONDS = 600  # a longer listing warns of its cost
_BATCH_SECONDS, _BATCH_ROWS = 0.1, 16_384


@dataclass(frozen=True)
class SquaresJob(Job[SeedsResult], CostModel, Validator):
    """A job that produces squares, adds a column for each property, and keeps the rows that meet `where`."""

    order: int | None
    properties: tuple[str, ...] = ()
    where: str | None = None

    @abstractmethod
    def base_columns(self) -> tuple[str, ...]:
        """Returns the names of the columns that the rows have before properties are added."""

    @abstractmethod
    def base_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        """Yields a unit's rows with only the base columns, and None as a heartbeat."""

    @abstractmethod
    def field_of(self, name: str) -> pa.Field:
        """Returns the Arrow field of a column that is not the user's."""

    @abstractmethod
    def with_properties(self, rows: pa.Table, squares: np.ndarray, names: list[str]) -> Steps[pa.Table]:
        """Adds those of these columns that the rows lack."""

    @abstractmethod
    def seconds_per_row(self, order: int) -> float:
        """Returns the rough time for one square's properties. It defines stored blocks, so never retune it."""

    def sample_size(self) -> int | None:
        """Returns the number of rows before the condition and the limit, if they are a random sample."""
        return None

    def row_fraction(self, piece: pa.Table) -> float:
        """Returns the fraction of its unit that one row of this piece is, or 0 if that is unknown."""
        return 0.0

    def condition(self) -> str | None:
        """Returns the whole condition on the rows."""
        return self.where

    def added_columns(self) -> list[str]:
        named = [*self.properties, *columns_in(self.where)]
        return [name for name in dict.fromkeys(named) if name not in self.base_columns()]

    def own_columns(self) -> tuple[str, ...]:
        """Returns the names of all columns but the user's own."""
        return (*self.base_columns(), *self.added_columns())

    def describe_columns(self) -> str:
        return as_flags(with_=",".join(self.properties), where=self.where)

    def schema(self) -> pa.Schema:
        return pa.schema(map(self.field_of, self.own_columns()))

    def plan_of(self, name: str, count_blocks: Callable[[], int]) -> Plan:
        """Returns the plan. With a limit it is open, since there may be too many blocks to count."""
        if self.row_limit():
            return Plan(name, limit=self.row_limit())
        blocks = count_blocks()
        return Plan(name, blocks, blocks)

    def annotated(self, rows: pa.Table, squares: np.ndarray) -> Steps[pa.Table]:
        """Filters rows and adds their properties. Those that the condition does not need are computed last."""
        if self.where and (condition := self.condition()):
            rows = yield from self.with_properties(rows, squares, columns_in(condition))
            kept = matching(rows, condition)
            rows, squares = rows.filter(kept), squares[kept]
        rows = yield from self.with_properties(rows, squares, self.schema().names)
        return pa.table([rows[name] for name in self.schema().names], schema=self.schema())

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        for piece in self.base_rows(unit, source):
            if piece is None or not (self.added_columns() or self.where):
                yield None if piece is None else pa.table(piece.columns, schema=self.schema())
                continue
            done, per_row = 0, self.row_fraction(piece)
            for rows, squares in split_by_order(piece):
                order = squares.shape[1]
                size = int(min(1 + _BATCH_SECONDS / self.seconds_per_row(order), _BATCH_ROWS, batch_size(order)))
                for first in range(0, len(squares), size):
                    batch = rows.slice(first, size)
                    steps = self.annotated(batch, squares[first : first + size])
                    yield (yield from as_part(steps, done * per_row, batch.num_rows * per_row))
                    done += batch.num_rows


class ListingSize(SquaresJob):
    """The rough size of a job that searches for its squares or draws them, and may stop at a limit."""

    @abstractmethod
    def candidates(self) -> int:
        """Estimates the number of rows before the condition and the limit."""

    def estimated_rows(self) -> int:
        rows = self.candidates()
        return min(rows, self.row_limit() or rows)

    def fraction_searched(self) -> float:
        """Estimates the fraction of the search that the limit needs. With a condition, that may be all of it."""
        limit = self.row_limit()
        return 1 if self.where or not limit else min(limit / max(self.candidates(), 1), 1)
